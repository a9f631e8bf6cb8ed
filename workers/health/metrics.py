"""Prometheus metrics for what Flower cannot see. Each scrape reads them from the database."""

import math
from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta

from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from sqlalchemy import func, select
from sqlalchemy.exc import DBAPIError

from ...schema.tables import channels, jobs, marks, models, snapshots
from ..context import Context, now
from ..jobs import Kind
from ..status import read_status
from .checks import follows_youtube

_SOURCES = ("youtube", "captions", "trends")


class StoreCollector(Collector):
    def __init__(self, context: Context) -> None:
        self._context = context

    def collect(self) -> Iterator[GaugeMetricFamily]:
        try:
            found = [*_progress(self._context), *_ages(self._context)]
        except DBAPIError:
            found = []
        yield _gauge("database_up", "Whether the database answered.", bool(found))
        yield from found


def _gauge(name: str, meaning: str, value: float) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"tagtide_{name}", meaning, value=value)


def _gauges(name: str, meaning: str, label: str, values: Mapping[str, float]) -> GaugeMetricFamily:
    family = GaugeMetricFamily(f"tagtide_{name}", meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family


def _age(moment: datetime | None) -> float:
    return 0 if moment is None else max(0, round((now() - moment).total_seconds()))


def _progress(context: Context) -> Iterator[GaugeMetricFamily]:
    status = read_status(context)
    states = {"done": status.done, "pending": status.pending, "failed": status.failed}
    yield _gauges("videos", "Stored videos.", "state", states)

    # Every kind is given even when it has nothing, so that alerts can compare with an earlier value.
    backlog, ages, failed = (dict.fromkeys(map(str, Kind), 0.0) for _ in range(3))
    for work in status.work:
        backlog[work.kind] += work.count
        if not work.waits_for:
            ages[work.kind] = max(ages[work.kind], _age(work.since))
    with context.read() as connection:
        failed.update(
            connection.execute(
                select(jobs.c.kind, func.count()).where(jobs.c.failed).group_by(jobs.c.kind)
            ).all()
        )
    yield _gauges("backlog_jobs", "Jobs still to do.", "kind", backlog)
    yield _gauges("backlog_age_seconds", "How overdue the oldest job is that nothing holds up.", "kind", ages)
    yield _gauges("failed_jobs", "Jobs that wait for `tagtide retry`.", "kind", failed)

    left = max(0, status.quota_limit - status.quota_used)
    yield _gauge("quota_left_units", "Data API quota left until midnight Pacific time.", left)
    yield _gauge("quota_limit_units", "Data API quota of a day.", status.quota_limit)
    paused = GaugeMetricFamily(
        "tagtide_source_paused", "Whether a source is paused.", labels=["source", "cause"]
    )
    causes = {(pause.service, pause.cause) for pause in status.paused}
    for source in _SOURCES:
        for cause in ("blocked", "quota", "credentials"):
            paused.add_metric([source, cause], (source, cause) in causes)
    yield paused


def _ages(context: Context) -> Iterator[GaugeMetricFamily]:
    newest = select(snapshots.c.origin, func.max(snapshots.c.taken_at)).where(snapshots.c.current)
    outdated = channels.c.revision != channels.c.trained_revision
    oldest = (
        select(
            func.min(models.c.trained_at).filter(~outdated), func.min(models.c.trained_at).filter(outdated)
        )
        .join_from(channels, models, channels.c.model_id == models.c.id)
        .where(~channels.c.paused)
    )
    with context.read() as connection:
        # Fetched snapshots that nothing is meant to renew would only raise a false alarm.
        if context.settings.trends == "off" or not follows_youtube(connection):
            newest = newest.where(snapshots.c.origin == "file")
        taken = {origin: _age(at) for origin, at in connection.execute(newest.group_by(snapshots.c.origin))}
        trained = dict(zip(("current", "outdated"), map(_age, connection.execute(oldest).one()), strict=True))
        marked = {name: _age(at) for name, at in connection.execute(select(marks.c.name, marks.c.at))}
    yield _gauges("snapshot_age_seconds", "Age of the newest trend snapshot.", "origin", taken)
    meaning = "Age of the oldest live model. It is outdated if its channel has changed since."
    yield _gauges("model_age_seconds", meaning, "state", trained)
    retrain = timedelta(days=context.settings.retrain_days).total_seconds()
    yield _gauge("retrain_after_seconds", "The age at which an outdated model is trained again.", retrain)
    if "beat" in marked or not context.settings.embedded:
        yield _gauge("beat_age_seconds", "Time since beat last ticked.", marked.get("beat", math.inf))
    if "nightly" in marked:
        yield _gauge("refresh_age_seconds", "Time since the last refresh began.", marked["nightly"])
