"""The schedule. What is due lives in the database, so beat has one entry and keeps no state of its own."""

import logging
import time
from collections import deque
from typing import Any

from celery.beat import Scheduler, Service

from ..workers import schedule
from ..workers.context import Context
from ..workers.failures import server_problem
from ..workers.jobs import Kind
from ..workers.schedule import TICK_SECONDS
from .app import app, configure, current_context
from .graphs import dispatch
from .runner import work_once

log = logging.getLogger(__name__)


def tick(context: Context) -> None:
    try:
        schedule.tick(context)
        dispatch(context)
    except Exception as error:
        problem = server_problem(error)
        log.error("tick failed", exc_info=not problem, extra={"reason": problem})


class InPlace(Scheduler):  # type: ignore[misc]
    """Ticks in beat's own process: a message could be lost, or wait behind the work it should hand out."""

    producer = None

    def apply_entry(self, entry: Any, producer: Any = None) -> None:
        tick(current_context())

    def install_default_entries(self, data: Any) -> None:
        """Redis expires results by itself."""


def run_beat(context: Context) -> None:
    configure(context)
    app.conf.beat_schedule = {"tick": {"task": "tagtide.tick", "schedule": TICK_SECONDS}}
    tick(context)
    Service(app, max_interval=TICK_SECONDS, scheduler_cls=InPlace).start()


def run_embedded(context: Context, kinds: list[Kind], *, scheduled: bool) -> None:
    """With no broker, `worker` and `beat` both do the work themselves."""
    turns = deque(kinds)
    while True:
        try:
            if scheduled:
                schedule.tick(context)
            if work_once(context, turns):
                continue
        except Exception as error:
            if not (problem := server_problem(error)):
                raise
            log.error("cannot work", extra={"reason": problem})
        time.sleep(TICK_SECONDS)
