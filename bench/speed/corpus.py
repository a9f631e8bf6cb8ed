"""The videos and searches that the benchmarks feed to tagtide."""

import csv
import gzip
import json
import random
from collections import defaultdict
from functools import cached_property
from itertools import cycle, islice

from tagtide.sources.categories import category_id

CATEGORY = 27  # for videos that have none, since the trend branch would skip them


def text_of(video):
    return "\n".join(video.get(field) or "" for field in ("title", "description", "transcript"))


def by_channel(videos):
    channels = defaultdict(list)
    for video in videos:
        channels[video["channel"]].append(video)
    return channels


def evenly(items, count):
    """The middle item of each of `count` equal stretches."""
    count = min(count, len(items))
    return [items[(2 * n + 1) * len(items) // (2 * count)] for n in range(count)]


def write_videos(path, videos):
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(video) + "\n" for video in videos)
    return path


def write_trends(path, top, rising):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["Category: All categories"], [], ["TOP"], *top, [], ["RISING"], *rising])
    return path


class Corpus:
    def __init__(self, folder, scale):
        self.folder, self.scale = folder, scale

    def scaled(self, count):
        return max(2, round(count * self.scale))

    def read(self, name):
        with gzip.open(self.folder / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
            return [json.loads(line) for line in lines]

    def videos(self, name):
        return [
            video | {"category": category_id(video.get("category") or CATEGORY)} for video in self.read(name)
        ]

    @cached_property
    def channels(self):
        """Real channels with transcripts. A smaller scale takes fewer channels, each of them whole."""
        channels = by_channel(self.videos("channels"))
        return [
            video for name in evenly(list(channels), self.scaled(len(channels))) for video in channels[name]
        ]

    @cached_property
    def _pools(self):
        return self.read("trends")

    def searches(self, number):
        """Top and rising searches. Neighbouring numbers give different ones."""
        pool = self._pools[number % len(self._pools)]
        return pool["top"], pool["rising"]

    def long_catalogue(self, count, channels, most_words):
        """There are only a few thousand real transcripts, so each repeat starts at another word."""
        spoken = [
            video for name in ("channels", "ted") for video in self.videos(name) if video.get("transcript")
        ]
        chance = random.Random(0)
        chance.shuffle(spoken)
        for number, video in enumerate(islice(cycle(spoken), count)):
            words = video["transcript"].split()
            start = chance.randrange(len(words))
            yield video | {
                "id": f"video-{number}",
                "channel": f"Channel {number % channels + 1}",
                "category": CATEGORY,
                "transcript": " ".join((words[start:] + words[:start])[:most_words]),
            }
