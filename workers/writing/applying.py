"""Which approved tags `apply` would write, and putting them in the queue."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec import Struct
from sqlalchemy import Connection, delete, select

from ...ranking.tag_rules import fitting, tag_identity
from ...schema.tables import decisions, suggestions, videos
from ...schema.writing_tables import Action, WriteState, writes
from ..lookup import AnyRow
from ..sql import chunks
from .ledger import IS_OPEN, Change, last_apply, last_sent, next_run, queue

_TAGS_THAT_HALVE_VALUE = 10


class ApplyPlan(Struct):
    changes: list[Change]  # most valuable first; one without tags only says what has no room
    written_before: int = 0  # approved tags that were written once and are gone from their video
    unavailable: int = 0  # videos with approved tags that YouTube no longer shows


def plan_apply(connection: Connection, channel_ids: Sequence[int], video_id: str | None = None) -> ApplyPlan:
    """Works from what is stored and contacts nothing. Each video is read again before it is written."""
    plan = ApplyPlan([])
    for chunk in chunks(channel_ids):
        query = select(decisions).where(decisions.c.channel_id.in_(chunk), decisions.c.approved)
        if video_id is not None:
            query = query.where(decisions.c.video_id == video_id)
        approvals = defaultdict(list)
        for approval in connection.execute(query):
            approvals[approval.video_id].append(approval)
        for ids in chunks(approvals):
            _plan_videos(connection, {id_: approvals[id_] for id_ in ids}, plan)
    plan.changes.sort(key=lambda change: (-change.value, change.video_id))
    return plan


def _plan_videos(connection: Connection, approvals: dict[str, list[AnyRow]], plan: ApplyPlan) -> None:
    sent_at = last_sent(connection, approvals)
    columns = (videos.c.id, videos.c.channel_id, videos.c.title, videos.c.tags, videos.c.only_standing)
    stored = connection.execute(select(*columns).where(videos.c.id.in_(approvals))).all()
    plan.unavailable += len(approvals) - len(stored)
    pending = {}
    for video in stored:
        present = set(map(tag_identity, video.tags))
        absent = [approval for approval in approvals[video.id] if approval.identity not in present]
        # One approval pays for one write. If the tag is gone again, the owner or YouTube did not want it.
        fresh = [a for a in absent if sent_at.get((video.id, a.identity), a.decided_at) <= a.decided_at]
        plan.written_before += len(absent) - len(fresh)
        if fresh:
            pending[video.id] = (video, fresh)

    lists = {
        row.video_id: row.entries
        for row in connection.execute(select(suggestions).where(suggestions.c.video_id.in_(pending)))
    }
    for video, fresh in pending.values():
        confidence = {tag_identity(entry.tag): entry.confidence for entry in lists.get(video.id, ())}
        plan.changes.append(_change(video, fresh, confidence))


def _change(video: AnyRow, approvals: list[AnyRow], confidence: dict[str, float]) -> Change:
    # A tag that a person typed counts as certain.
    worth = {a.tag: 1.0 if a.typed else confidence.get(a.identity, 0.0) for a in approvals}
    wanted = sorted(worth, key=lambda tag: (-worth[tag], tag))
    tags = fitting(video.tags, wanted)
    specific_tags = 0 if video.only_standing else len(video.tags)
    value = sum(worth[tag] for tag in tags) / (1 + specific_tags / _TAGS_THAT_HALVE_VALUE)
    no_room = tuple(tag for tag in wanted if tag not in tags)
    return Change(video.channel_id, video.id, video.title, tuple(tags), round(value, 4), no_room)


def queue_apply(connection: Connection, changes: Iterable[Change]) -> None:
    """Asking twice queues nothing twice. A request for nothing new goes on with the last apply."""
    changes = [change for change in changes if change.tags]
    last = last_apply(connection, {change.channel_id for change in changes})
    failed_in_last = (writes.c.state == WriteState.FAILED) & (writes.c.run == last)
    rows, anything_new = [], False
    for chunk in chunks(changes):
        earlier = defaultdict(list)
        of_chunk = writes.c.video_id.in_([change.video_id for change in chunk]) & (
            writes.c.action == Action.ADD
        )
        for write in connection.execute(select(writes).where(of_chunk, IS_OPEN | failed_in_last)):
            earlier[write.video_id].append(write)
        superseded = []
        for change in chunk:
            unfinished = [write for write in earlier[change.video_id] if write.state != WriteState.FAILED]
            if _covers(unfinished, change):
                continue
            anything_new |= not _covers(earlier[change.video_id], change)
            # One write costs the same for any number of tags.
            superseded += [write.id for write in unfinished if write.state == WriteState.WAITING]
            rows.append(change)
        connection.execute(delete(writes).where(writes.c.id.in_(superseded)))
    queue(connection, rows, Action.ADD, last if last and not anything_new else next_run(connection))


def _covers(earlier: Iterable[AnyRow], change: Change) -> bool:
    return {tag for write in earlier for tag in write.wanted}.issuperset(change.tags)
