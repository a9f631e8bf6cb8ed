"""Dated lists of trends, and which of them serve a video."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta
from typing import NamedTuple

from msgspec.structs import replace
from sqlalchemy import Connection, and_, delete, func, insert, select, update

from ..schema.records import Trend
from ..schema.tables import channels, jobs, snapshots, videos
from ..sources.categories import trends_categories
from ..sources.trend_pool import combine
from .context import now
from .jobs import Kind, of_kind, put, request_for_videos
from .lookup import AnyRow
from .sql import chunks, fingerprint
from .text import storable

# Trends are those of the past 30 days, so a list that is this much older than the others says nothing.
_OUTDATED = timedelta(days=30)
_FRESH = timedelta(hours=20)


class Lookup(NamedTuple):
    origin: str  # "file", "category" or "keyword"
    region: str
    language: str
    subject: str

    def __str__(self) -> str:
        return "|".join(self)

    @classmethod
    def parse(cls, text: str) -> "Lookup":
        return cls(*text.split("|", 3))


def locale_of(channel: AnyRow) -> tuple[str, str]:
    """Region and language. Empty where unknown."""
    language = channel.language or channel.stated_language or channel.usual_language or ""
    return (channel.region or channel.stated_region or "").upper(), main_language(language)


def main_language(code: str) -> str:
    first = code.replace("_", "-").partition("-")[0].lower()
    return first if first.isalpha() else ""


def lookups_for(channel: AnyRow, category: int | None) -> tuple[list[Lookup], list[Lookup]]:
    """Those of the category, the main one first, and those of the channel's topics."""
    locale = locale_of(channel)
    ids = trends_categories(category) if category is not None else ()
    return (
        [Lookup("category", *locale, str(id_)) for id_ in ids],
        [Lookup("keyword", *locale, topic) for topic in channel.topics],
    )


class Snapshots:
    """The newest snapshot of each lookup, without its trends."""

    def __init__(self, connection: Connection) -> None:
        heads = select(*(column for column in snapshots.c if column.name != "trends")).where(
            snapshots.c.current
        )
        self.newest = {
            Lookup(r.origin, r.region, r.language, r.subject): r for r in connection.execute(heads)
        }
        self._imported = defaultdict(list)
        for lookup, row in self.newest.items():
            if lookup.origin == "file":
                self._imported[lookup.subject].append(row)

    def serving(self, channel: AnyRow, category: int | None) -> list[AnyRow]:
        if not self.newest:
            return []
        rows = [self.newest[k] for some in lookups_for(channel, category) for k in some if k in self.newest]
        region, language = locale_of(channel)
        imported = [
            row
            for row in self._imported.get(str(category), ())
            if (not region or row.region in (region, "")) and (not language or row.language in (language, ""))
        ]
        if imported:
            rows.append(
                max(imported, key=lambda r: ((r.region == region) + (r.language == language), r.taken_at))
            )
        latest = max((row.taken_at for row in rows), default=None)
        return [row for row in rows if latest - row.taken_at < _OUTDATED]


def pool_fingerprint(serving: Iterable[AnyRow]) -> tuple[str, ...]:
    return tuple(sorted({row.fingerprint for row in serving}))


def load_pool(connection: Connection, fingerprints: tuple[str, ...]) -> tuple[Trend, ...] | None:
    """None unless all of them are still current."""
    theirs = snapshots.c.current & snapshots.c.fingerprint.in_(fingerprints)
    lists = dict(connection.execute(select(snapshots.c.fingerprint, snapshots.c.trends).where(theirs)).all())
    return combine(lists.values()) if len(lists) == len(fingerprints) else None


def store_snapshots(connection: Connection, found: Mapping[Lookup, Iterable[Trend]]) -> None:
    """Store today's lists, and queue the videos whose pool they change. An empty list replaces nothing."""
    before = Snapshots(connection)
    for lookup, given in found.items():
        if trends := combine([[replace(trend, query=storable(trend.query)) for trend in given]]):
            same = and_(*(snapshots.c[name] == value for name, value in lookup._asdict().items()))
            today = now().replace(hour=0, minute=0, second=0, microsecond=0)
            connection.execute(delete(snapshots).where(same, snapshots.c.taken_at >= today))
            connection.execute(update(snapshots).where(same).values(current=False))
            values = {
                "taken_at": now(),
                "current": True,
                "fingerprint": fingerprint(trends),
                "trends": trends,
            }
            connection.execute(insert(snapshots), lookup._asdict() | values)
    after = Snapshots(connection)

    affected = defaultdict(list)
    for channel, category in _categories(connection, None):
        if pool_fingerprint(before.serving(channel, category)) != pool_fingerprint(
            after.serving(channel, category)
        ):
            affected[category].append(channel.id)
    for category, channel_ids in affected.items():
        for chunk in chunks(channel_ids):
            theirs = videos.c.channel_id.in_(chunk) & (videos.c.category == category)
            request_for_videos(connection, Kind.RANK, theirs)


def _categories(connection: Connection, channel_ids: Sequence[int] | None) -> list[tuple[AnyRow, int | None]]:
    """Each channel that is kept current, with each category that it has videos in."""
    wanted = (
        ~channels.c.paused if channel_ids is None else ~channels.c.paused & channels.c.id.in_(channel_ids)
    )
    rows = {row.id: row for row in connection.execute(select(channels).where(wanted))}
    pairs = select(videos.c.channel_id, videos.c.category).distinct()
    pairs = pairs if channel_ids is None else pairs.where(videos.c.channel_id.in_(channel_ids))
    return [(rows[id_], category) for id_, category in connection.execute(pairs) if id_ in rows]


def request_lookups(connection: Connection, channel_ids: Iterable[int], *, nightly: bool = False) -> None:
    """Main categories and topics go first, so a channel has something while the wider pool is fetched."""
    newest = Snapshots(connection).newest
    # What is left from last night keeps its place, or a long queue would never be served to its end.
    last = connection.scalar(select(func.max(jobs.c.turn)).where(of_kind(Kind.TRENDS), ~jobs.c.failed))
    start = last + 1 if nightly and last is not None else 0
    wanted: dict[Lookup, tuple[int, int]] = {}
    for chunk in chunks(channel_ids):
        for channel, category in _categories(connection, chunk):
            of_category, of_topics = lookups_for(channel, category)
            for turn, lookup in (*enumerate(of_category, start), *((start, lookup) for lookup in of_topics)):
                if nightly or lookup not in newest or now() - newest[lookup].taken_at >= _FRESH:
                    wanted[lookup] = min(wanted.get(lookup, (turn, channel.id)), (turn, channel.id))
    rows = [
        {"kind": Kind.TRENDS, "subject": str(lookup), "channel_id": channel_id, "due_at": now(), "turn": turn}
        for lookup, (turn, channel_id) in wanted.items()
    ]
    put(connection, rows, revive=True)
