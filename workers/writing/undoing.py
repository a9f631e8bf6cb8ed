"""Which tags `undo` would take back, and putting that in the queue."""

from collections.abc import Sequence

from msgspec import Struct
from sqlalchemy import ColumnElement, Connection, delete, select, update

from ...ranking.tag_rules import tag_identity
from ...schema.tables import decisions, videos
from ...schema.writing_tables import Action, WriteState, writes
from ..context import now
from ..merging import remerge
from ..sql import chunks
from .ledger import IS_OPEN, Change, claimed, next_run, queue


class UndoPlan(Struct):
    changes: list[Change]
    unsent: list[int]  # rows of `writes` to cancel


def plan_undo_of_apply(connection: Connection, channel_ids: Sequence[int], run: int) -> UndoPlan:
    return _plan(connection, writes.c.channel_id.in_(channel_ids) & (writes.c.run == run))


def plan_undo_of_video(connection: Connection, video_id: str) -> UndoPlan:
    return _plan(connection, writes.c.video_id == video_id)


def _plan(connection: Connection, chosen: ColumnElement[bool]) -> UndoPlan:
    query = (
        select(writes, videos.c.title)
        .outerjoin(videos, videos.c.id == writes.c.video_id)
        .where(chosen, writes.c.action == Action.ADD)
        .order_by(writes.c.id)
    )
    changes: dict[str, Change] = {}
    unsent = []
    for write in connection.execute(query):
        if write.state == WriteState.WAITING:
            unsent.append(write.id)
        elif tags := claimed(write):
            earlier = changes[write.video_id].tags if write.video_id in changes else ()
            tags = tuple(dict.fromkeys(earlier + tags))
            changes[write.video_id] = Change(write.channel_id, write.video_id, write.title or "", tags)
    return UndoPlan(list(changes.values()), unsent)


def queue_undo(connection: Connection, plan: UndoPlan) -> None:
    """Make the plan in the same transaction, or a write could slip out between the two."""
    removals = []
    for ids in chunks(plan.unsent):
        cancelled = {"state": WriteState.CANCELLED, "finished_at": now(), "version": writes.c.version + 1}
        connection.execute(update(writes).where(writes.c.id.in_(ids)).values(cancelled))
    for change in plan.changes:
        # Taking a tag back withdraws its approval, which also keeps a write in flight from being repeated.
        identities = decisions.c.identity.in_([tag_identity(tag) for tag in change.tags])
        connection.execute(
            delete(decisions).where(decisions.c.video_id == change.video_id, identities, decisions.c.approved)
        )
        of_video = (writes.c.video_id == change.video_id) & (writes.c.action == Action.REMOVE)
        queued = {
            tag
            for tags in connection.scalars(select(writes.c.wanted).where(of_video, IS_OPEN))
            for tag in tags
        }
        if not queued.issuperset(change.tags):
            removals.append(change)
    queue(connection, removals, Action.REMOVE, next_run(connection))
    remerge(connection, [change.video_id for change in plan.changes])
