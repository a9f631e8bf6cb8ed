"""Small conversions for the templates."""

import math
import re
from datetime import datetime
from typing import NamedTuple

from jinja2 import Environment

from ..ranking.tag_rules import TAG_BUDGET, budget_used, tag_cost, tag_identity
from ..schema.records import Trend
from ..sources.categories import category_name
from ..workers.review.listing import PAGE_SIZE

_YOUTUBE_ID = re.compile(r"[\w-]{11}", re.ASCII)
_CHART_WIDTH, _CHART_HEIGHT, _CHART_MARGIN = 140, 34, 4
_BREAKOUT = 5000


class Chart(NamedTuple):
    lines: list[str]  # each the `points` of a polyline: the line breaks where the search was not listed
    dots: list[tuple[float, float]]


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def percent(confidence: float) -> int:
    """Rounded down, so that "50% or more" takes exactly the tags that show 50 or more."""
    return math.floor(round(confidence * 100, 6))


def clock(seconds: float) -> str:
    hours, rest = divmod(int(seconds), 3600)
    return f"{hours}:{rest // 60:02}:{rest % 60:02}" if hours else f"{rest // 60}:{rest % 60:02}"


def day(moment: datetime) -> str:
    return f"{moment.day} {moment:%b %Y}"


def local_time(moment: datetime) -> str:
    return f"{moment.astimezone():%a %H:%M %Z}"


def watch_url(video_id: str, seconds: float = 0) -> str | None:
    """None for an id that is not YouTube's."""
    if not _YOUTUBE_ID.fullmatch(video_id):
        return None
    return f"https://www.youtube.com/watch?v={video_id}" + (f"&t={int(seconds)}s" if seconds >= 1 else "")


def around(sentence: str, tag: str) -> tuple[str, str, str]:
    """The sentence before, at and after the tag, so that the template can mark it."""
    words = map(re.escape, re.split(r"[\s-]+", tag))
    found = re.search(r"[\s-]*".join(words), sentence, re.IGNORECASE)
    return (sentence[: found.start()], found[0], sentence[found.end() :]) if found else (sentence, "", "")


def standing_of(trend: Trend) -> str:
    parts = [] if trend.popularity is None else [f"interest {trend.popularity:.0f}"]
    if trend.growth is not None:
        parts.append("breakout" if trend.growth == _BREAKOUT else f"{trend.growth:+,.0f}%")
    return ", ".join(parts)


def chart(points: list[tuple[datetime, float | None]]) -> Chart:
    values = [value for _, value in points if value is not None]
    if not values:
        return Chart([], [])
    low, high = min(0.0, *values), max(1.0, *values)
    last, span = points[-1][0], (points[-1][0] - points[0][0]).total_seconds() or 1
    runs: list[list[tuple[float, float]]] = [[]]
    for moment, value in points:
        if value is None:
            runs.append([])
            continue
        x = (
            _CHART_WIDTH
            - _CHART_MARGIN
            - (last - moment).total_seconds() / span * (_CHART_WIDTH - 2 * _CHART_MARGIN)
        )
        y = _CHART_MARGIN + (high - value) / (high - low) * (_CHART_HEIGHT - 2 * _CHART_MARGIN)
        runs[-1].append((round(x, 1), round(y, 1)))
    lines = [" ".join(f"{x},{y}" for x, y in run) for run in runs if len(run) > 1]
    return Chart(lines, [run[-1] for run in runs if len(run) == 1 or (run and run is runs[-1])])


def install(environment: Environment) -> None:
    filters = (
        around,
        budget_used,
        category_name,
        chart,
        clock,
        counted,
        day,
        local_time,
        percent,
        standing_of,
    )
    environment.filters.update({f.__name__: f for f in (*filters, tag_cost, tag_identity, watch_url)})
    environment.filters["number"] = "{:,}".format
    environment.globals.update(TAG_BUDGET=TAG_BUDGET, PAGE_SIZE=PAGE_SIZE)
