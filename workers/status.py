"""Where the work stands. The cost follows the backlog, not the size of the store."""

from collections.abc import Collection
from datetime import datetime
from typing import Any, NamedTuple

from msgspec import Struct
from sqlalchemy import ColumnElement, Connection, exists, func, select, true

from ..schema.tables import channels, jobs, listings, marks, videos
from ..schema.writing_tables import writes
from .context import Context, now
from .dispatcher import is_busy
from .jobs import Condition, Kind, of_kind
from .limits import Limits
from .lookup import AnyRow
from .quota import next_reset, units_used
from .settings import Settings
from .snapshots import Snapshots
from .writing.ledger import IS_OPEN, STILL_FAILED

_MOST_FAILURES = 50


class Scope(NamedTuple):
    """Some channels, by id or by the listing that will name them. Empty means all."""

    channel_ids: Collection[int] = ()
    references: Collection[str] = ()

    def covers(self, channel_id: ColumnElement[Any]) -> Condition:
        if not (self.channel_ids or self.references):
            return true()
        listed = select(listings.c.channel_id).where(listings.c.reference.in_(self.references))
        return (
            channel_id.in_(self.channel_ids) | channel_id.in_(listed)
            if self.references
            else channel_id.in_(self.channel_ids)
        )

    @property
    def jobs(self) -> Condition:
        covered = self.covers(jobs.c.channel_id)
        return (
            covered | (of_kind(Kind.LIST) & jobs.c.subject.in_(self.references))
            if self.references
            else covered
        )


class Work(Struct):
    kind: str
    count: int
    running: int
    since: datetime  # when the oldest became due
    due_at: datetime  # when the next may start
    waits_for: str | None  # the cause of a pause, "pace", "retry", "fetching" or "training"
    error: str | None  # the reason for a retry


class Failure(Struct):
    kind: str
    subject: str
    reason: str


class Pause(Struct):
    service: str
    cause: str
    reason: str
    until: datetime


class Status(Struct, kw_only=True):
    videos: int
    done: int
    pending: int
    failed: int
    channels: int
    busy: bool  # something is being done, or is due within a minute
    work: list[Work]
    failure_count: int
    failures: list[Failure]  # the first few
    open_writes: int  # videos that an apply or undo has yet to reach
    failed_writes: int
    paused: list[Pause]
    quota_used: int
    quota_limit: int
    quota_resets_at: datetime
    refreshed_at: datetime | None


def read_status(context: Context, channel_id: int | None = None, scope: Scope | None = None) -> Status:
    settings = context.settings
    scope = scope or Scope(() if channel_id is None else [channel_id])
    with context.read() as connection:
        # One view of the store, so that the figures add up while workers write.
        connection.exec_driver_sql(
            "BEGIN" if context.sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
        )
        limits = Limits(connection, settings)
        paused = [
            Pause(row.name, row.cause, row.reason, row.paused_until)
            for _, row in sorted(limits.rows.items())
            if row.paused_until and row.paused_until > now()
        ]
        work = _work(connection, scope, limits)
        failed = jobs.c.failed & of_kind(*Kind) & scope.jobs
        failures = (
            select(jobs.c.kind, jobs.c.subject, jobs.c.error)
            .where(failed)
            .order_by(jobs.c.kind.desc(), jobs.c.subject)
        )
        return Status(
            **_count_videos(connection, scope, work),
            busy=bool(work) and is_busy(connection, settings, tuple(Kind), scope.jobs),
            work=work,
            failure_count=_count(connection, failed),
            failures=[Failure(*row) for row in connection.execute(failures.limit(_MOST_FAILURES))],
            open_writes=_count_writes(connection, scope, IS_OPEN),
            failed_writes=_count_writes(connection, scope, STILL_FAILED),
            paused=paused,
            quota_used=units_used(connection),
            quota_limit=settings.daily_quota,
            quota_resets_at=next_reset(),
            refreshed_at=connection.scalar(select(marks.c.at).where(marks.c.name == "nightly")),
        )


def _count(connection: Connection, *which: Condition) -> int:
    return connection.scalar(select(func.count(jobs.c.subject.distinct())).where(*which)) or 0


def _count_writes(connection: Connection, scope: Scope, which: Condition) -> int:
    return connection.scalar(select(func.count()).where(which, scope.covers(writes.c.channel_id))) or 0


def _count_videos(connection: Connection, scope: Scope, work: list[Work]) -> dict[str, Any]:
    size = func.coalesce(func.sum(channels.c.video_count), 0)
    theirs = scope.covers(channels.c.id)
    channel_count, stored = connection.execute(select(func.count(), size).where(theirs)).one()
    unstored = of_kind(Kind.METADATA) & ~exists().where(videos.c.id == jobs.c.subject) & scope.jobs
    coming, lost = _count(connection, unstored, ~jobs.c.failed), _count(connection, unstored, jobs.c.failed)

    # All videos of a channel that is about to be trained are about to be ranked.
    training = (
        select(jobs.c.channel_id).where(of_kind(Kind.TRAIN), ~jobs.c.failed, ~jobs.c.patient).correlate(None)
    )
    broken = of_kind(Kind.RANK) & jobs.c.failed & scope.jobs
    failed = _count(connection, broken)
    behind = connection.scalar(select(size).where(theirs, channels.c.id.in_(training))) or 0
    behind -= _count(connection, broken, jobs.c.channel_id.in_(training))
    flowing = [Kind.CAPTIONS for w in work if w.kind == Kind.CAPTIONS and w.waits_for in (None, "pace")]
    queued = of_kind(Kind.RANK, *flowing) & ~jobs.c.failed & scope.jobs & jobs.c.channel_id.not_in(training)
    behind += _count(
        connection, queued, jobs.c.subject.not_in(select(jobs.c.subject).where(broken).correlate(None))
    )
    # Each listing counts as one, so that a script which waits for zero does not stop before it is read.
    listing = sum(w.count for w in work if w.kind == Kind.LIST)
    return {
        "channels": channel_count,
        "videos": stored + coming + lost,
        "done": stored - behind - failed,
        "pending": behind + coming + listing,
        "failed": failed + lost,
    }


def _work(connection: Connection, scope: Scope, limits: Limits) -> list[Work]:
    query = select(
        jobs.c.kind,
        func.count().label("total"),
        func.count(jobs.c.batch_id).label("running"),
        func.count().filter(jobs.c.patient).label("patient"),
        func.min(jobs.c.due_at).label("due_at"),
        func.max(jobs.c.error).label("error"),
    )
    rows = {
        row.kind: row
        for row in connection.execute(query.where(~jobs.c.failed, scope.jobs).group_by(jobs.c.kind))
    }
    work = []
    for kind in Kind:
        if row := rows.get(kind):
            due_at = max(row.due_at, limits.ready_at(kind) or row.due_at)
            paused = limits.pause_of(kind)
            waits_for = paused.cause if paused else None
            if not (waits_for or row.running):
                waits_for = _waits_for(kind, rows, due_at)
            work.append(Work(kind.value, row.total, row.running, row.due_at, due_at, waits_for, row.error))
    return work


def _waits_for(kind: Kind, rows: dict[str, AnyRow], due_at: datetime) -> str | None:
    row, training = rows[kind], rows.get(Kind.TRAIN)
    if row.due_at > now() and kind != Kind.TRAIN:
        return "retry" if row.error else "quota"
    if due_at > now() and kind != Kind.TRAIN:
        return "pace"
    if kind == Kind.TRAIN and rows.keys() & {Kind.LIST, Kind.METADATA, Kind.CAPTIONS}:
        return "fetching"
    return "training" if kind == Kind.RANK and training and training.total > training.patient else None


def missing_inputs(connection: Connection, video: AnyRow, settings: Settings) -> list[str]:
    """What the video's suggestions had to do without, and why."""
    theirs = of_kind(Kind.CAPTIONS, Kind.RANK) & (jobs.c.subject == video.id)
    queued = {job.kind: job for job in connection.execute(select(jobs).where(theirs))}
    notes = []
    if job := queued.get(Kind.RANK):
        failure = f"Ranking failed: {job.error} `tagtide retry` tries again."
        notes.append(failure if job.failed else "It is waiting to be ranked.")
    if video.gone_at:
        notes.append(f"YouTube has not shown it since {video.gone_at:%Y-%m-%d}: it is private or deleted.")
    if not video.transcript_hash:
        notes.append(
            f"No captions: {_why_no_captions(connection, video, queued.get(Kind.CAPTIONS), settings)}"
        )
    channel = connection.execute(select(channels).where(channels.c.id == video.channel_id)).one()
    if not Snapshots(connection).serving(channel, video.category):
        if channel.live and settings.trends == "on":
            notes.append("No trends: none have been fetched for it yet.")
        elif video.category is None:
            notes.append("No trends: it has no category.")
        else:
            notes.append("No trends: `tagtide trends import` adds those of its category.")
    return notes


def _why_no_captions(connection: Connection, video: AnyRow, job: AnyRow | None, settings: Settings) -> str:
    if job and job.failed:
        return f"fetching them failed. {job.error}"
    if video.captions == "none":
        return "YouTube has none."
    if job:
        paused = Limits(connection, settings).pause_of(Kind.CAPTIONS)
        if paused and paused.cause == "blocked":
            return "YouTube blocks the requests for now. It is ranked again when they arrive."
        return "they have not been fetched yet. It is ranked again when they arrive."
    return "the stream has not ended." if video.broadcast else "none were imported or fetched."
