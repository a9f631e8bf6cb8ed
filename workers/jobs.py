"""Asking for work. A job is a row, and asking twice makes one job."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    and_,
    false,
    func,
    literal,
    null,
    or_,
    select,
    text,
    true,
    update,
)

from ..schema.columns import Moment
from ..schema.tables import jobs, videos
from .context import now
from .sql import chunks, insert_for

Condition = ColumnElement[bool]

# How many of one channel's jobs are done before another channel gets its turn.
_TURN = 200
# Plain SQL, since a bound value here would make Postgres get the rows of an upsert one by one.
_FRESH = {"failed": false(), "attempts": text("0"), "crashes": text("0"), "error": null()}


class Kind(StrEnum):
    LIST = "list"  # the subject is a listing's reference
    METADATA = "metadata"  # a video id
    CAPTIONS = "captions"  # a video id
    TRENDS = "trends"  # a lookup
    WRITE = "write"  # a channel id
    TRAIN = "train"  # a channel id
    RANK = "rank"  # a video id


COMPUTING = (Kind.TRAIN, Kind.RANK)
FETCHING = (Kind.LIST, Kind.METADATA, Kind.CAPTIONS)  # what a channel's model is trained from
READING = (*FETCHING, Kind.TRENDS, *COMPUTING)


def _merging_with_existing(statement: Any, *, revive: bool, keep_turn: bool) -> Any:
    new = statement.excluded
    changes = {"again": true(), "patient": false(), "due_at": new.due_at, "channel_id": new.channel_id}
    changes |= ({} if keep_turn else {"turn": new.turn}) | (_FRESH if revive else {})
    return statement.on_conflict_do_update(index_elements=["kind", "subject"], set_=changes)


def put(connection: Connection, rows: Sequence[dict[str, Any]], *, revive: bool = False) -> None:
    """Without `revive`, a job that has failed stays failed."""
    if rows:
        statement = _merging_with_existing(insert_for(connection, jobs), revive=revive, keep_turn=True)
        connection.execute(statement, rows)


def request(
    connection: Connection, kind: Kind, wanted: Iterable[tuple[str, int | None]], *, revive: bool = False
) -> None:
    """Queue (subject, channel id) pairs behind the work of that kind which their channels already have."""
    due_at = now()
    for chunk in chunks(wanted):
        theirs = or_(jobs.c.channel_id.in_({id_ for _, id_ in chunk}), jobs.c.channel_id.is_(None))
        counts = select(jobs.c.channel_id, func.count()).where(theirs, of_kind(kind))
        queued = Counter(dict(connection.execute(counts.group_by(jobs.c.channel_id)).all()))
        rows = []
        for subject, id_ in dict(chunk).items():
            turn = queued[id_] // _TURN
            rows.append({"kind": kind, "subject": subject, "channel_id": id_, "due_at": due_at, "turn": turn})
            queued[id_] += 1
        put(connection, rows, revive=revive)


def request_for_videos(connection: Connection, kind: Kind, which: Condition) -> None:
    """One statement for any number of stored videos. Each channel's newest go first."""
    place = func.row_number().over(
        partition_by=videos.c.channel_id, order_by=(videos.c.published_at.desc().nulls_last(), videos.c.id)
    )
    rows = select(
        literal(kind.value), videos.c.id, videos.c.channel_id, literal(now(), Moment), (place - 1) // _TURN
    ).where(which)
    columns = ["kind", "subject", "channel_id", "due_at", "turn"]
    statement = insert_for(connection, jobs).from_select(columns, rows)
    connection.execute(_merging_with_existing(statement, revive=False, keep_turn=False))


def request_ranking(connection: Connection, channel_ids: Iterable[int]) -> None:
    """Fingerprints then decide how much is really done again."""
    for chunk in chunks(channel_ids):
        request_for_videos(connection, Kind.RANK, videos.c.channel_id.in_(chunk))


def _request_for_channels(
    connection: Connection, kind: Kind, channel_ids: Iterable[int], due_at: datetime, *, revive: bool
) -> None:
    rows = [{"kind": kind, "subject": str(i), "channel_id": i, "due_at": due_at} for i in set(channel_ids)]
    put(connection, rows, revive=revive)


def request_training(
    connection: Connection, channel_ids: Iterable[int], due_at: datetime | None = None, *, revive: bool = True
) -> None:
    _request_for_channels(connection, Kind.TRAIN, channel_ids, due_at or now(), revive=revive)


def request_writes(connection: Connection, channel_id: int) -> None:
    _request_for_channels(connection, Kind.WRITE, [channel_id], now(), revive=True)


def revive(connection: Connection, which: Condition | None = None) -> int:
    """Put failed jobs back, and count them."""
    failed = and_(jobs.c.failed, true() if which is None else which)
    return connection.execute(update(jobs).where(failed).values(due_at=now(), **_FRESH)).rowcount


def of_kind(*kinds: Kind) -> Condition:
    return jobs.c.kind.in_(kinds) if len(kinds) != 1 else jobs.c.kind == kinds[0]
