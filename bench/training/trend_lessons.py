"""Lessons for the trend branch. No search is labelled, so a category's most used tags stand in for them."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tagtide.ranking.arrays import Ints, places
from tagtide.ranking.learned.network import Examples
from tagtide.ranking.learned.remember import remember
from tagtide.ranking.learned.trend_signals import TrendPool
from tagtide.schema.records import Trend, Video

from .corpus import Channel, as_channels, as_video, read_lines


class TrendLesson(NamedTuple):
    trends: tuple[Trend, ...]
    shown: Video
    hidden: tuple[str, ...]
    channel: list[Video]


def trend_channels(data: Path) -> list[Channel]:
    lines = [line for category in read_lines(data / "trends.jsonl.gz") for line in category["videos"]]
    return as_channels([{**line, "tags": line["tags"] + line["hidden"]} for line in lines], "trends")


def trend_lessons(data: Path) -> Iterator[TrendLesson]:
    categories = read_lines(data / "trends.jsonl.gz")
    videos = [as_video(line) for category in categories for line in category["videos"]]
    for category in categories:
        rising = (Trend(query, None, 100) for query, _ in category["rising"])
        trends = (*(Trend(*row) for row in category["top"]), *rising)
        for line in category["videos"]:
            video = as_video(line)
            channel = [other for other in videos if other.channel == video.channel]
            yield TrendLesson(trends, video, tuple(line["hidden"]), channel)


def trend_examples(lesson: TrendLesson, prior: Ints) -> Examples:
    memory = remember(lesson.channel, "")
    reader = memory.reader(lesson.shown)
    pool = TrendPool(lesson.trends, reader, prior)
    hits = places(np.sort(reader.keys(reader.phrases(lesson.hidden))), pool.keys) >= 0
    fit = pool.fit(lesson.shown, memory)
    weights = np.full(fit.new.sum(), 5 / (2 + hits.sum()))
    return Examples.of(fit.signals[fit.new], hits[fit.new], weights)
