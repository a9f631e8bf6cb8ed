"""Turns due jobs into leased batches, and takes back the batches of workers that went silent."""

import logging
import re
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from itertools import accumulate
from typing import NamedTuple
from uuid import uuid4

from sqlalchemy import Connection, and_, case, exists, false, func, insert, or_, select, true, update

from ..schema.tables import batches, channels, jobs
from .context import Context, now
from .jobs import FETCHING, Condition, Kind, of_kind
from .leases import close_batch, count_crash
from .limits import Limits, pace_of, service_of
from .lookup import AnyRow
from .settings import Settings

log = logging.getLogger(__name__)

# Work that is due within this time is worth waiting for.
SOON = timedelta(seconds=60)
_SIZES = {Kind.LIST: 1, Kind.METADATA: 50, Kind.CAPTIONS: 5, Kind.WRITE: 1, Kind.TRAIN: 300, Kind.RANK: 100}
_VIDEOS_IN_A_TRAINING_BATCH = 300
_SIZE_AFTER_ONE_CRASH = 8
# With a longer queue of captions, a channel gets a first model and first suggestions without them.
_CAPTIONS_WORTH_A_WAIT_SECONDS = 300
# Batches of a kind that may wait in the broker. Each one that ends tops them up, so this fits any number
# of workers, while the order of work stays in the database, where a new upload can go first.
_QUEUED = 2
_WAITING_KINDS = select(*(exists().where(of_kind(kind), ~jobs.c.failed) for kind in Kind))


class Batch(NamedTuple):
    id: str
    kind: Kind
    label: str  # for people who watch the tasks


class Readiness:
    """Which jobs may be handed out by a dispatcher that serves `kinds`."""

    def __init__(self, connection: Connection, settings: Settings, kinds: Collection[Kind]) -> None:
        self._connection, self._settings = connection, settings
        self.limits = Limits(connection, settings)
        waiting = connection.execute(_WAITING_KINDS).one()
        self.kinds = [kind for kind, some in zip(Kind, waiting, strict=True) if some and kind in kinds]

    def due(self, kind: Kind, moment: datetime) -> Condition:
        due = and_(
            of_kind(kind), jobs.c.failed == false(), jobs.c.batch_id.is_(None), jobs.c.due_at <= moment
        )
        if kind == Kind.RANK:
            training = jobs.alias()
            awaited = and_(training.c.kind == Kind.TRAIN, ~training.c.failed, ~training.c.patient)
            return due & ~exists().where(awaited, training.c.channel_id == jobs.c.channel_id).correlate(jobs)
        if kind == Kind.TRAIN:
            patient = self._channel_has((*FETCHING, Kind.RANK), None)
            return due & ~case(
                (jobs.c.patient, patient), else_=self._channel_has(self._flowing(), now() + SOON)
            )
        return due

    def _flowing(self) -> list[Kind]:
        """The kinds of fetching that are about to deliver."""
        kinds = [k for k in FETCHING if k in self.kinds and self.limits.ready_by(k, now() + SOON)]
        if Kind.CAPTIONS in kinds:
            queued = self._connection.scalar(
                select(func.count()).where(of_kind(Kind.CAPTIONS), ~jobs.c.failed)
            )
            if (queued or 0) * self._settings.captions_pace_seconds > _CAPTIONS_WORTH_A_WAIT_SECONDS:
                kinds.remove(Kind.CAPTIONS)
        return kinds

    @staticmethod
    def _channel_has(kinds: Sequence[Kind], due_by: datetime | None) -> Condition:
        if not kinds:
            return false()
        other = jobs.alias()
        open_ = and_(other.c.kind.in_(kinds), ~other.c.failed, other.c.due_at <= due_by if due_by else true())
        # A playlist's videos belong to no channel until their metadata arrives.
        live = exists().where(channels.c.id == jobs.c.channel_id, channels.c.live).correlate(jobs)
        return or_(
            exists().where(open_, other.c.channel_id == jobs.c.channel_id).correlate(jobs),
            exists().where(open_, other.c.channel_id.is_(None)) & live,
        )


def is_busy(
    connection: Connection,
    settings: Settings,
    kinds: Collection[Kind],
    scope: Condition,
    *,
    patient: bool = False,
) -> bool:
    """Whether any of these jobs is being done, or will be soon. If `patient`, any pace is soon enough."""
    readiness, soon = Readiness(connection, settings, kinds), now() + SOON
    signs: list[Condition] = [jobs.c.batch_id.in_(select(batches.c.id).where(batches.c.kind.in_(kinds)))]
    signs += [
        readiness.due(kind, soon)
        for kind in readiness.kinds
        if readiness.limits.ready_by(kind, soon) or (patient and not readiness.limits.pause_of(kind))
    ]
    # One statement, so that it cannot miss work that moves from one kind to the next meanwhile.
    if connection.scalar(select(or_(*(exists().where(sign, scope) for sign in signs)))):
        return True
    return Readiness(connection, settings, kinds).kinds != readiness.kinds


def claim(
    context: Context, kinds: Collection[Kind] = tuple(Kind), *, one: bool = False, alone: bool = False
) -> list[Batch]:
    """Enough batches to fill the queues, or `one` of the first of `kinds` that has any.

    `alone` says that no other process can be at work, so every lease is a dead process's.
    """
    settings, claimed = context.settings, []
    with context.write() as connection:
        leased = []
        for row in connection.execute(select(batches)).all():
            if alone or row.expires_at < now():
                _take_back(connection, row)
            else:
                leased.append(row)
        readiness = Readiness(connection, settings, kinds)
        for kind in kinds:
            if kind not in readiness.kinds or not readiness.limits.ready_by(kind, now()):
                continue
            service = service_of(kind, settings)
            pace = pace_of(service, settings)
            out = [row for row in leased if row.kind == kind]
            for _ in range(1 - len(out) if pace else _QUEUED - sum(not row.begun for row in out)):
                size = readiness.limits.allowance(service, pace) if pace else _SIZES[kind]
                if not (chosen := _choose(connection, kind, readiness.due(kind, now()), size)):
                    break
                if pace:
                    readiness.limits.take(service, pace, len(chosen))
                claimed.append(_lease(connection, settings, kind, chosen))
                if one:
                    return claimed
    return claimed


def _take_back(connection: Connection, batch: AnyRow) -> None:
    log.warning("lease expired", extra={"batch": batch.id, "kind": batch.kind, "running": batch.running})
    # A message that was lost, or only waited too long, is no fault of its jobs.
    if batch.running:
        reason = "Its worker died or hung on it each time; it may need more memory than the worker has."
        count_crash(connection, jobs.c.batch_id == batch.id, reason)
    close_batch(connection, batch.id)


def _choose(connection: Connection, kind: Kind, due: Condition, size: int) -> Sequence[AnyRow]:
    in_turn = (jobs.c.turn, jobs.c.channel_id, jobs.c.subject)
    order = (jobs.c.due_at, jobs.c.subject) if kind in (Kind.LIST, Kind.WRITE) else in_turn
    first = select(jobs.c.subject, jobs.c.crashes, jobs.c.channel_id).where(due).order_by(*order).limit(size)
    rows = connection.execute(first).all()
    if not rows:
        return rows
    # Jobs that were in a crashed batch go into smaller and smaller ones, until the culprit stands alone.
    crashes = rows[0].crashes
    rows = [row for row in rows if row.crashes == crashes][
        : {0: size, 1: _SIZE_AFTER_ONE_CRASH}.get(crashes, 1)
    ]
    if kind == Kind.TRAIN:
        theirs = channels.c.id.in_([row.channel_id for row in rows])
        sizes = dict(connection.execute(select(channels.c.id, channels.c.video_count).where(theirs)).all())
        totals = accumulate(sizes[row.channel_id] for row in rows)
        rows = rows[: max(1, sum(total <= _VIDEOS_IN_A_TRAINING_BATCH for total in totals))]
    return rows


def _lease(connection: Connection, settings: Settings, kind: Kind, chosen: Sequence[AnyRow]) -> Batch:
    batch_id = uuid4().hex
    expires_at = now() + timedelta(seconds=settings.lease_seconds)
    connection.execute(insert(batches), {"id": batch_id, "kind": kind, "expires_at": expires_at})
    theirs = of_kind(kind) & jobs.c.subject.in_([row.subject for row in chosen])
    connection.execute(update(jobs).where(theirs).values(batch_id=batch_id, again=False))

    title = connection.scalar(select(channels.c.title).where(channels.c.id == chosen[0].channel_id))
    label = re.sub(r"[<>\"'&\x00-\x1f\x7f-\x9f]", "", title or chosen[0].subject)[:60]
    others = len({row.channel_id for row in chosen}) - 1
    return Batch(batch_id, kind, f"{label} and {others} more" if others else label)


def give_back(context: Context, unsent: Sequence[Batch]) -> None:
    with context.write() as connection:
        for batch in unsent:
            close_batch(connection, batch.id)
