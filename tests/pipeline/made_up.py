"""Made-up videos, the same for the same seed."""

import json
import random

from tests.standin import video_id

DISHES = ["rye bread", "banana bread", "lemon tart", "apple pie", "pizza dough", "carrot cake", "bagels"]
TOOLS = ["dutch oven", "stand mixer", "pizza stone", "rolling pin", "bench scraper"]
STAPLES = ["brown butter", "sea salt", "sourdough starter", "olive oil", "dark chocolate", "maple syrup"]


def made_up_video(number, seed="crumb", **fields):
    chance = random.Random(f"{seed}{number}")
    dish, tool, staple = chance.choice(DISHES), chance.choice(TOOLS), chance.choice(STAPLES)
    speech = (
        f"Today we bake {dish} with {staple}. The {tool} makes the {dish} easy. "
        f"Good {staple} gives a deep flavour. Let the {dish} rest beside the {tool} for an hour."
    )
    return {
        "id": video_id(f"{seed}{number}"),
        "title": f"{dish.title()} with {staple}, part {number}",
        "description": f"How to bake {dish} at home with a {tool}.",
        "category": "Howto & Style",
        "published_at": f"{2020 + number // 336}-{number // 28 % 12 + 1:02}-{number % 28 + 1:02}T12:00:00Z",
        "language": "en",
        "tags": ["baking", f"{dish} recipe"] if number % 4 else [],
        "transcript": speech if number % 3 == 0 else None,
    } | fields


def made_up_videos(count, seed="crumb", **fields):
    return [made_up_video(number, seed, **fields) for number in range(count)]


def write_videos(path, videos):
    path.write_text("".join(json.dumps(video) + "\n" for video in videos))
    return path


def write_trends(path, top, rising=()):
    lines = ["Category: All categories", "", "TOP", *(f"{query},{100 - n}" for n, query in enumerate(top))]
    path.write_text("\n".join([*lines, "", "RISING", *(f"{query},+150%" for query in rising), ""]))
    return path
