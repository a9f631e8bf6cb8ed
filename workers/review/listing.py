"""Lists of channels and videos. Each reads one page of rows, found through an index."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from sqlalchemy import (
    ColumnElement,
    Connection,
    Text,
    func,
    literal,
    or_,
    select,
    tuple_,
    type_coerce,
)

from ...schema.tables import channels, decisions, marks, videos
from ..context import now
from ..lookup import AnyRow
from .decisions import TagState, load_states

PAGE_SIZE = 25
FILTERS = ("all", "open", "untagged", "standing", "new", "approved", "unranked")
ORDERS = ("gain", "newest", "oldest")
_MOST_SEARCH_WORDS = 8


class ListedVideo(NamedTuple):
    id: str
    title: str
    published_at: datetime | None
    ranked: bool
    state: TagState


def last_night(connection: Connection) -> datetime:
    """A day ago, or the start of the last nightly refresh if that is longer ago."""
    day_ago = now() - timedelta(days=1)
    began: datetime | None = connection.scalar(select(marks.c.at).where(marks.c.name == "nightly"))
    return min(began or day_ago, day_ago)


def _containing(columns: list[ColumnElement[Any]], word: str) -> ColumnElement[bool]:
    # The databases fold only ASCII for certain, so other letters are tried in their usual cases.
    forms = {word} if word.isascii() else {word, word.lower(), word.upper(), word.capitalize()}
    return or_(*(column.icontains(form, autoescape=True) for column in columns for form in sorted(forms)))


@dataclass(frozen=True)
class Selection:
    """Some of a channel's videos, in an order."""

    channel_id: int
    show: str = "all"
    order: str = "gain"
    search: str = ""
    trend: str = ""

    def conditions(self, connection: Connection) -> list[ColumnElement[bool]]:
        found = [videos.c.channel_id == self.channel_id, *self._filter(connection)]
        if self.trend:
            found.append(videos.c.trend == self.trend)
        searched: list[ColumnElement[Any]] = [videos.c.title, type_coerce(videos.c.tags, Text)]
        words = self.search.split()[:_MOST_SEARCH_WORDS]
        return found + [_containing(searched, word) | (videos.c.id == self.search) for word in words]

    def _filter(self, connection: Connection) -> list[ColumnElement[bool]]:
        match self.show:
            case "open":
                return [videos.c.gain > 0]
            case "untagged":
                return [~videos.c.only_standing, videos.c.tag_count == 0]
            case "standing":
                return [videos.c.only_standing]
            case "new":
                return [videos.c.recommended_at >= last_night(connection)]
            case "approved":
                approvals = decisions.c.approved & (decisions.c.channel_id == self.channel_id)
                return [videos.c.id.in_(select(decisions.c.video_id).where(approvals))]
            case "unranked":
                return [videos.c.ranked_at.is_(None)]
        return []

    @property
    def sort_column(self) -> ColumnElement[Any]:
        return videos.c.gain if self.order == "gain" else videos.c.published_at


def count_videos(connection: Connection, selection: Selection) -> int:
    query = select(func.count()).select_from(videos).where(*selection.conditions(connection))
    return connection.execute(query).scalar_one()


def _sorted_by(selection: Selection, descending: bool) -> list[ColumnElement[Any]]:
    """Videos with no date count as the oldest."""
    column = selection.sort_column
    if selection.order == "gain":
        return [column.desc(), videos.c.id.desc()] if descending else [column, videos.c.id]
    return (
        [column.desc().nulls_last(), videos.c.id.desc()]
        if descending
        else [column.nulls_first(), videos.c.id]
    )


def list_videos(
    connection: Connection, selection: Selection, page: int = 1, size: int = PAGE_SIZE
) -> list[ListedVideo]:
    rows = connection.execute(
        select(videos.c.id, videos.c.title, videos.c.published_at, videos.c.ranked_at)
        .where(*selection.conditions(connection))
        .order_by(*_sorted_by(selection, selection.order != "oldest"))
        .limit(size)
        .offset((page - 1) * size)
    ).all()
    states = load_states(connection, [row.id for row in rows])
    return [
        ListedVideo(row.id, row.title, row.published_at, row.ranked_at is not None, states[row.id])
        for row in rows
        if row.id in states
    ]


def neighbour(connection: Connection, selection: Selection, video: AnyRow, forward: bool) -> str | None:
    """The video after or before this one in the list."""
    descending = forward != (selection.order == "oldest")
    column = selection.sort_column
    value = video.gain if selection.order == "gain" else video.published_at
    if value is None:
        undated = column.is_(None) & (videos.c.id < video.id if descending else videos.c.id > video.id)
        ranges = [undated] if descending else [undated, column.is_not(None)]
    else:
        key, here = tuple_(column, videos.c.id), tuple_(literal(value, column.type), literal(video.id))
        ranges = [key < here, column.is_(None)] if descending else [key > here]
    query = select(videos.c.id).where(*selection.conditions(connection)).limit(1)
    for within in ranges:
        if found := connection.scalar(query.where(within).order_by(*_sorted_by(selection, descending))):
            return str(found)
    return None


def list_channels(connection: Connection, search: str, page: int) -> tuple[list[AnyRow], int]:
    """One page, and how many there are in all."""
    names: list[ColumnElement[Any]] = [channels.c.title, channels.c.handle]
    matching = [_containing(names, word) for word in search.split()[:_MOST_SEARCH_WORDS]]
    rows = connection.execute(
        select(channels.c.id, channels.c.title, channels.c.handle, channels.c.video_count, channels.c.paused)
        .where(*matching)
        .order_by(func.lower(channels.c.title), channels.c.id)
        .limit(PAGE_SIZE)
        .offset((page - 1) * PAGE_SIZE)
    ).all()
    return list(rows), connection.execute(
        select(func.count()).select_from(channels).where(*matching)
    ).scalar_one()


def channel_with_id(connection: Connection, channel_id: int) -> AnyRow | None:
    return connection.execute(select(channels).where(channels.c.id == channel_id)).first()


def video_with_id(connection: Connection, video_id: str) -> AnyRow | None:
    return connection.execute(select(videos).where(videos.c.id == video_id)).first()
