"""Changing a channel: its rules, its place and language, whether it is kept current, and forgetting it."""

from collections.abc import Iterable, Mapping
from typing import Any

from sqlalchemy import Connection, bindparam, delete, update

from ..ranking.tag_rules import tag_identity, tag_problem
from ..schema.errors import InputError
from ..schema.tables import channels, jobs
from .jobs import Kind, of_kind, request_ranking, request_training
from .sql import chunks
from .text import storable


def set_columns(connection: Connection, channel_id: int, **values: Any) -> None:
    connection.execute(update(channels).where(channels.c.id == channel_id).values(values))


def note_changes(connection: Connection, channel_ids: Iterable[int]) -> None:
    """Tell the next training that it has something new to look at."""
    for chunk in chunks(channel_ids):
        connection.execute(
            update(channels).where(channels.c.id.in_(chunk)).values(revision=channels.c.revision + 1)
        )


def count_videos(connection: Connection, gained: Mapping[int, int]) -> None:
    """Add to each channel's count of videos, which spares the pages from counting them."""
    if rows := [{"row_id": id_, "gained": number} for id_, number in gained.items() if number]:
        this = update(channels).where(channels.c.id == bindparam("row_id"))
        connection.execute(this.values(video_count=channels.c.video_count + bindparam("gained")), rows)


def _distinct(entries: Iterable[str]) -> tuple[str, ...]:
    kept: dict[str, str] = {}
    for entry in entries:
        if tidy := " ".join(storable(entry).split()):
            kept.setdefault(tag_identity(tidy), tidy)
    return tuple(kept.values())


def set_rules(
    connection: Connection,
    channel_id: int,
    always: Iterable[str] | None = None,
    never: Iterable[str] | None = None,
) -> None:
    """Replace the lists that are given, and queue a new merge of the channel's videos."""
    given = {"always": always, "never": never}
    lists = {name: _distinct(entries) for name, entries in given.items() if entries is not None}
    for tag in lists.get("always", ()):
        if problem := tag_problem(tag):
            raise InputError(f"YouTube would not take the tag '{tag[:60]}', which {problem}: reword it.")
    if lists:
        set_columns(connection, channel_id, **lists)
        request_ranking(connection, [channel_id])


def set_locale(connection: Connection, channel_id: int, **region_or_language: str | None) -> None:
    set_columns(connection, channel_id, **region_or_language)
    note_changes(connection, [channel_id])
    request_training(connection, [channel_id])
    request_ranking(connection, [channel_id])


def pause(connection: Connection, channel_id: int) -> None:
    """Queued fetching is dropped, and planned afresh on resuming. Writes that were agreed to go on."""
    set_columns(connection, channel_id, paused=True)
    fetching = of_kind(Kind.LIST, Kind.CAPTIONS, Kind.TRENDS)
    connection.execute(delete(jobs).where(fetching, jobs.c.channel_id == channel_id, ~jobs.c.failed))
