"""Running one step of a batch: the lease, its renewal, and what each kind of failure leads to."""

import logging
import threading
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Connection, and_, case, delete, literal, select, update
from sqlalchemy.exc import DBAPIError

from ..schema.columns import Moment
from ..schema.errors import (
    BlockedError,
    CredentialsError,
    PassingError,
    QuotaExhaustedError,
    TagtideError,
)
from ..schema.tables import batches, jobs
from .context import Context, now
from .failures import reason_for, server_problem
from .jobs import COMPUTING, Condition, Kind, of_kind
from .limits import WITH_API_KEY, Cause, note_success, pause, service_of
from .lookup import AnyRow
from .quota import ReserveError, next_reset

log = logging.getLogger(__name__)

MOST_ATTEMPTS = 8
MOST_CRASHES = 5
# A step that runs longer has hung: its lease is no longer renewed, and Celery ends its process.
LONGEST_STEP_SECONDS = 3600
_DATABASE_PATIENCE_SECONDS = 10


class RepeatedStepError(Exception):
    """This step of the batch has begun before, so its message came twice."""


def count_crash(connection: Connection, which: Condition, reason: str) -> None:
    crashes = jobs.c.crashes + 1
    # If one video is what kills a training, ranking finds it first, and the next training leaves it out.
    patient = jobs.c.patient | (of_kind(Kind.TRAIN) & (crashes >= 2))
    failed = crashes >= MOST_CRASHES
    error = case((failed, reason), else_=jobs.c.error)
    values = {"crashes": crashes, "patient": patient, "failed": failed, "error": error, "batch_id": None}
    connection.execute(update(jobs).where(which).values(values))


def close_batch(connection: Connection, batch_id: str) -> None:
    connection.execute(update(jobs).where(jobs.c.batch_id == batch_id).values(batch_id=None))
    connection.execute(delete(batches).where(batches.c.id == batch_id))


class Lease:
    """Results are stored in a transaction that first asks `held`, so a worker that lost it stores nothing."""

    def __init__(self, context: Context, batch_id: str, kind: Kind, claimed: Sequence[AnyRow]) -> None:
        self.context, self.id, self.kind, self.jobs = context, batch_id, kind, claimed
        self.subjects: list[str] = [job.subject for job in claimed]
        self.service = service_of(kind, context.settings)

    def _mine(self, subjects: Collection[str] | None = None) -> Condition:
        mine = jobs.c.batch_id == self.id
        return mine if subjects is None else and_(mine, jobs.c.subject.in_(subjects))

    def held(self, connection: Connection, *, unchanged: bool = False) -> set[str]:
        """The subjects that are still this batch's; with `unchanged`, those whose inputs stayed as read."""
        mine = self._mine() & ~jobs.c.again if unchanged else self._mine()
        return set(connection.scalars(select(jobs.c.subject).where(mine)))

    def finish(self, connection: Connection, subjects: Collection[str]) -> None:
        """A job that was asked for again meanwhile stays, and is released when the batch closes."""
        connection.execute(delete(jobs).where(self._mine(subjects), ~jobs.c.again))
        note_success(connection, self.service)

    def release(
        self, connection: Connection, subjects: Collection[str], due_at: datetime | None = None, **values: Any
    ) -> None:
        """The step went well, and there is more to do at `due_at`."""
        due = case((jobs.c.again, jobs.c.due_at), else_=literal(due_at, Moment)) if due_at else now()
        values |= {"batch_id": None, "due_at": due, "attempts": 0, "crashes": 0, "error": None}
        connection.execute(update(jobs).where(self._mine(subjects)).values(values))

    def fail(self, connection: Connection, subjects: Collection[str], reason: str) -> None:
        log.error("failed", extra={"kind": self.kind, "subjects": sorted(subjects)[:5], "reason": reason})
        values = {"batch_id": None, "failed": ~jobs.c.again, "error": reason}
        connection.execute(update(jobs).where(self._mine(subjects)).values(values))

    def retry(self, connection: Connection, subjects: Collection[str], reason: str) -> None:
        log.warning("will retry", extra={"kind": self.kind, "jobs": len(subjects), "reason": reason})
        for attempts in connection.scalars(
            select(jobs.c.attempts).where(self._mine(subjects)).distinct()
        ).all():
            wait = timedelta(seconds=self.context.settings.retry_seconds * 3**attempts)
            values = {"batch_id": None, "attempts": attempts + 1, "due_at": now() + wait, "error": reason}
            values["failed"] = attempts + 1 >= MOST_ATTEMPTS
            connection.execute(
                update(jobs).where(self._mine(subjects), jobs.c.attempts == attempts).values(values)
            )

    def note_progress(self, connection: Connection) -> bool:
        """A job of many requests is given up only for failures in a row. False if the lease is over."""
        return bool(
            connection.execute(update(jobs).where(self._mine()).values(attempts=0, crashes=0)).rowcount
        )

    def record(self, connection: Connection, subjects: Collection[str], error: Exception) -> bool:
        """Store what an error means for these jobs. False if the whole service has to pause."""
        reason = reason_for(error)
        if isinstance(error, ReserveError):
            self.release(connection, self.subjects, next_reset())
            return False
        if cause := self._cause_for_pause(error):
            log.warning("paused", extra={"service": self.service, "cause": cause, "reason": reason})
            pause(connection, self.context.settings, self.service, cause, reason)
            return False
        if isinstance(error, PassingError):
            self.retry(connection, subjects, reason)
        elif isinstance(error, TagtideError):
            self.fail(connection, subjects, reason)
        else:
            log.error("unexpected error", exc_info=error, extra={"kind": self.kind, "batch": self.id})
            count_crash(connection, self._mine(subjects), reason)
        return True

    def _cause_for_pause(self, error: Exception) -> Cause | None:
        if isinstance(error, QuotaExhaustedError):
            return "quota"
        if isinstance(error, BlockedError):
            return "blocked"
        if isinstance(error, CredentialsError) and self.kind in WITH_API_KEY:
            return "credentials"
        return "setup" if isinstance(error, TagtideError) and self.kind in COMPUTING else None


def run_step(context: Context, batch_id: str, step: Callable[[Lease], None], *, last: bool = True) -> None:
    """Safe to repeat: it does nothing if the lease is over, and raises if this step has begun before."""
    if (lease := _begin(context, batch_id, step.__name__)) is None:
        return
    started = time.monotonic()
    try:
        with _renewing(context, batch_id):
            if lease.jobs:
                step(lease)
    except Exception as error:
        last = True
        if server_problem(error):
            raise
        with context.write() as connection:
            lease.record(connection, lease.subjects, error)
    except BaseException:
        last = True  # Ctrl-C: the next run takes these jobs at once
        raise
    finally:
        _end(context, batch_id, last)
    seconds = round(time.monotonic() - started, 3)
    log.info(
        "step done",
        extra={"step": step.__name__, "batch": batch_id, "jobs": len(lease.jobs), "seconds": seconds},
    )


def _expiry(context: Context) -> datetime:
    return now() + timedelta(seconds=context.settings.lease_seconds)


def _begin(context: Context, batch_id: str, step: str) -> Lease | None:
    this = batches.c.id == batch_id
    with context.write() as connection:
        batch = connection.execute(select(batches).where(this)).first()
        if batch is None:
            return None
        if step in batch.begun:
            raise RepeatedStepError
        values = {"begun": (*batch.begun, step), "running": batch.running + 1, "expires_at": _expiry(context)}
        connection.execute(update(batches).where(this).values(values))
        claimed = connection.execute(select(jobs).where(jobs.c.batch_id == batch_id)).all()
    return Lease(
        context, batch_id, Kind(batch.kind), sorted(claimed, key=lambda job: (job.turn, job.subject))
    )


def _end(context: Context, batch_id: str, last: bool) -> None:
    # Worth waiting out a restart of the database: a step that never ends counts as a crash.
    deadline = time.monotonic() + _DATABASE_PATIENCE_SECONDS
    while True:
        try:
            with context.write() as connection:
                if last:
                    close_batch(connection, batch_id)
                else:
                    values = {"running": batches.c.running - 1, "expires_at": _expiry(context)}
                    connection.execute(update(batches).where(batches.c.id == batch_id).values(values))
            return
        except DBAPIError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.5)


@contextmanager
def _renewing(context: Context, batch_id: str) -> Iterator[None]:
    over, deadline = threading.Event(), time.monotonic() + LONGEST_STEP_SECONDS

    def renew() -> None:
        while not over.wait(context.settings.lease_seconds / 4) and time.monotonic() < deadline:
            # Outside the writers' turns, so that a long transaction elsewhere cannot cost the lease.
            with suppress(DBAPIError), context.engine.begin() as connection:
                this = batches.c.id == batch_id
                connection.execute(update(batches).where(this).values(expires_at=_expiry(context)))

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        over.set()
