"""Reading the record of writes."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, func, select

from ...schema.tables import jobs, services, videos
from ...schema.writing_tables import writes
from ...sources.references import parse_reference
from ..jobs import Kind, of_kind
from ..lookup import AnyRow, find_video
from ..text import storable
from .ledger import STILL_FAILED, count_open

_WITH_TITLE = select(writes, videos.c.title).outerjoin(videos, videos.c.id == writes.c.video_id)


def find_written_video(connection: Connection, name: str) -> tuple[str, int]:
    """Its id and its channel's. A video that is no longer stored is still found by its history."""
    reference = parse_reference(name)
    ids = [storable(name), reference.value if reference else storable(name)]
    query = select(writes.c.video_id.label("id"), writes.c.channel_id).where(writes.c.video_id.in_(ids))
    row = connection.execute(query.limit(1)).first() or find_video(connection, name)
    return row.id, row.channel_id


def read_history(
    connection: Connection, channel_id: int | None, video_id: str | None, limit: int | None, *, failed: bool
) -> Iterator[AnyRow]:
    """What has been sent or has ended, newest first, and then what waits."""
    query = _WITH_TITLE.order_by(
        func.coalesce(writes.c.finished_at, writes.c.sent_at).desc().nulls_last(), writes.c.id
    )
    if failed:
        query = query.where(STILL_FAILED)
    if channel_id is not None:
        query = query.where(writes.c.channel_id == channel_id)
    if video_id is not None:
        query = query.where(writes.c.video_id == video_id)
    yield from connection.execute(query.limit(limit).execution_options(yield_per=500))


class Outcome(NamedTuple):
    ended: Sequence[AnyRow]
    left: int
    stopped: list[str]  # why channels cannot go on by themselves
    resumes_at: datetime | None


def outcome_since(connection: Connection, channel_ids: Sequence[int], start: datetime) -> Outcome:
    theirs = writes.c.channel_id.in_(channel_ids)
    ended = connection.execute(
        _WITH_TITLE.where(theirs, writes.c.finished_at >= start).order_by(writes.c.id)
    ).all()
    left = count_open(connection, channel_ids)
    turns = connection.execute(
        select(jobs).where(of_kind(Kind.WRITE), jobs.c.channel_id.in_(channel_ids))
    ).all()
    due = min((turn.due_at for turn in turns if not turn.failed), default=None)
    paused_until = connection.scalar(select(services.c.paused_until).where(services.c.name == "youtube"))
    stopped = [turn.error for turn in turns if turn.failed and left]
    return Outcome(ended, left, stopped, due and max(due, paused_until or due))
