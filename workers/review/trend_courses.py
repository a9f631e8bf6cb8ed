"""The searches that touch a channel's videos, and how each has moved."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, func, select

from ...schema.records import Trend
from ...schema.tables import snapshots, videos
from ..lookup import AnyRow
from ..snapshots import Snapshots

_SHOWN = 8
_LONGEST_COURSE = 30


class Course(NamedTuple):
    query: str
    video_count: int
    latest: Trend | None
    points: list[tuple[datetime, float | None]]  # oldest first; None where the search was not listed


def trend_courses(connection: Connection, channel: AnyRow) -> list[Course]:
    """Those that match the most videos."""
    count = func.count().label("video_count")
    touching = connection.execute(
        select(videos.c.trend, count)
        .where(videos.c.channel_id == channel.id, videos.c.trend.is_not(None))
        .group_by(videos.c.trend)
        .order_by(count.desc(), videos.c.trend)
        .limit(_SHOWN)
    ).all()
    if not touching:
        return []
    listed_in = _current_listings(connection, channel, {row.trend for row in touching})
    lookups = {row.id: row for row, _ in listed_in.values()}
    histories = {key: _history(connection, row) for key, row in lookups.items()}
    courses = []
    for query, video_count in touching:
        if query not in listed_in:
            courses.append(Course(query, video_count, None, []))
            continue
        snapshot, latest = listed_in[query]
        points = [
            (taken_at, _measure(trends.get(query), latest)) for taken_at, trends in histories[snapshot.id]
        ]
        courses.append(Course(query, video_count, latest, points))
    return courses


def _current_listings(
    connection: Connection, channel: AnyRow, queries: set[str]
) -> dict[str, tuple[AnyRow, Trend]]:
    """One lookup for each search: popularity is relative, so figures of two lookups cannot be joined."""
    categories = connection.scalars(
        select(videos.c.category).where(videos.c.channel_id == channel.id).distinct()
    )
    serving = Snapshots(connection)
    ids = {row.id for category in list(categories) for row in serving.serving(channel, category)}
    found: dict[str, tuple[AnyRow, Trend]] = {}
    for row in connection.execute(
        select(snapshots).where(snapshots.c.id.in_(ids)).order_by(snapshots.c.origin, snapshots.c.subject)
    ):
        for trend in row.trends:
            if trend.query in queries:
                found.setdefault(trend.query, (row, trend))
    return found


def _history(connection: Connection, current: AnyRow) -> list[tuple[datetime, dict[str, Trend]]]:
    same_lookup = (
        snapshots.c[name] == getattr(current, name) for name in ("origin", "subject", "region", "language")
    )
    rows = connection.execute(
        select(snapshots.c.taken_at, snapshots.c.trends)
        .where(*same_lookup)
        .order_by(snapshots.c.taken_at.desc())
        .limit(_LONGEST_COURSE)
    ).all()
    return [(row.taken_at, {trend.query: trend for trend in row.trends}) for row in reversed(rows)]


def _measure(trend: Trend | None, latest: Trend) -> float | None:
    """Popularity if the search is a top one now, else growth."""
    if trend is None:
        return None
    return trend.growth if latest.popularity is None else trend.popularity
