"""The rows of `writes`, and what follows from them: which tags on a video are tagtide's."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any

from msgspec import Struct
from sqlalchemy import Connection, exists, func, insert, select, update

from ...ranking.tag_rules import tag_identity
from ...schema.writing_tables import OPEN_STATES, Action, WriteState, writes
from ..context import now
from ..jobs import request_writes
from ..lookup import AnyRow
from ..sql import chunks, update_by_id

IS_OPEN = writes.c.state.in_(OPEN_STATES)
_later = writes.alias("later")
# A failure stops mattering once a later command has taken up its video.
STILL_FAILED = (writes.c.state == WriteState.FAILED) & ~exists().where(
    _later.c.video_id == writes.c.video_id, _later.c.id > writes.c.id
)
IN_FLIGHT = (WriteState.SENDING, WriteState.SENT)
# A reading that began before a write, or came from a cache, lacks tags that nobody removed.
_READINGS_CATCH_UP = timedelta(hours=1)


class Change(Struct, frozen=True):
    """What would happen to one video."""

    channel_id: int
    video_id: str
    title: str
    tags: tuple[str, ...]
    value: float = 0
    no_room: tuple[str, ...] = ()


class OvertakenError(Exception):
    """Another worker, or an `undo`, changed the row first."""


def next_run(connection: Connection) -> int:
    return (connection.scalar(select(func.max(writes.c.run))) or 0) + 1


def last_apply(connection: Connection, channel_ids: Iterable[int]) -> int | None:
    """It stays the last once it is undone, so that a repeated `undo` cannot eat into earlier ones."""
    chosen = writes.c.channel_id.in_(channel_ids) & (writes.c.action == Action.ADD)
    run: int | None = connection.scalar(select(func.max(writes.c.run)).where(chosen))
    return run


def queue(connection: Connection, changes: Sequence[Change], action: Action, run: int) -> None:
    common = {"run": run, "action": action, "state": WriteState.WAITING, "requested_at": now()}
    rows = [
        {
            "channel_id": one.channel_id,
            "video_id": one.video_id,
            "wanted": one.tags,
            "value": one.value,
            **common,
        }
        for one in changes
    ]
    if rows:
        connection.execute(insert(writes), rows)


def resume(connection: Connection, channel_ids: Iterable[int]) -> None:
    """Give a turn now to those of these channels that have writes left, even if their last turn failed."""
    query = select(writes.c.channel_id).where(IS_OPEN, writes.c.channel_id.in_(channel_ids)).distinct()
    for channel_id in sorted(connection.scalars(query)):
        request_writes(connection, channel_id)


def advance(connection: Connection, write: AnyRow, **values: Any) -> AnyRow:
    """The row with these values, provided that it is still as it was read."""
    if values.get("state", WriteState.WAITING) not in OPEN_STATES:
        values["finished_at"] = now()
    same = (writes.c.id == write.id) & (writes.c.version == write.version)
    statement = update(writes).where(same).values(version=write.version + 1, **values).returning(writes)
    if (changed := connection.execute(statement).first()) is None:
        raise OvertakenError
    return changed


def claimed(write: AnyRow) -> tuple[str, ...]:
    """The tags that this row put on its video and that are still there, or may be."""
    in_flight = write.action == Action.ADD and write.state in IN_FLIGHT
    tags: tuple[str, ...] = write.sent if in_flight else write.held
    return tags


def written_tags(connection: Connection, video_id: str) -> list[str]:
    rows = connection.execute(select(writes).where(writes.c.video_id == video_id).order_by(writes.c.id))
    return list(dict.fromkeys(tag for row in rows for tag in claimed(row)))


def last_sent(connection: Connection, video_ids: Iterable[str]) -> dict[tuple[str, str], datetime]:
    """When each (video id, tag identity) was last written. An approval from before then is used up."""
    query = select(writes.c.video_id, writes.c.sent, writes.c.sent_at).where(
        writes.c.video_id.in_(video_ids), writes.c.action == Action.ADD, writes.c.state == WriteState.DONE
    )
    rows = connection.execute(query.order_by(writes.c.id))
    return {(row.video_id, tag_identity(tag)): row.sent_at for row in rows for tag in row.sent}


def release(connection: Connection, video_id: str, gone: Iterable[str]) -> None:
    """These tags are no longer tagtide's: if they turn up again, the owner put them there."""
    gone = set(gone)
    rows = connection.execute(select(writes.c.id, writes.c.held).where(writes.c.video_id == video_id))
    kept = {row.id: {"held": [t for t in row.held if t not in gone]} for row in rows if gone & set(row.held)}
    update_by_id(connection, writes, kept)


def notice_removals(connection: Connection, tags_on_youtube: Mapping[str, Iterable[str]]) -> None:
    """Let go of written tags that the owner has since removed. Give it only what the Data API said."""
    settled = writes.c.finished_at < now() - _READINGS_CATCH_UP
    for ids in chunks(tags_on_youtube):
        query = select(writes.c.id, writes.c.video_id, writes.c.held).where(
            writes.c.video_id.in_(ids), settled
        )
        changes = {}
        for row in connection.execute(query):
            present = set(tags_on_youtube[row.video_id])
            if not present.issuperset(row.held):
                changes[row.id] = {"held": [tag for tag in row.held if tag in present]}
        update_by_id(connection, writes, changes)


def count_open(connection: Connection, channel_ids: Iterable[int]) -> int:
    return connection.scalar(select(func.count()).where(IS_OPEN, writes.c.channel_id.in_(channel_ids))) or 0
