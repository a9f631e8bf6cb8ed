"""Seeing work through: doing it in this process, or handing it to the workers and waiting."""

import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import nullcontext

from filelock import FileLock, Timeout
from sqlalchemy import select

from ..schema.tables import batches
from ..workers import dispatcher
from ..workers.context import Context
from ..workers.failures import server_problem
from ..workers.jobs import COMPUTING, Kind
from ..workers.status import Scope

_POLL_SECONDS = 0.25
# A restart of Postgres or Redis is waited out, and a longer absence is reported.
_SERVER_PATIENCE_SECONDS = 120


def _send(context: Context, claimed: list[dispatcher.Batch]) -> None:
    if claimed:
        from .graphs import send  # a run with nothing to do never loads Celery

        send(context, claimed)


def work_once(context: Context, kinds: deque[Kind]) -> bool:
    """Run one batch here, if any is due. Its kind goes to the back, so that all kinds take turns."""
    # On SQLite one process works at a time, so it knows that any lease it finds is a dead process's.
    lock = (
        FileLock(f"{context.engine.url.database}.runner", blocking=False) if context.sqlite else nullcontext()
    )
    try:
        with lock:
            claimed = dispatcher.claim(context, kinds, one=True, alone=context.sqlite)
            _send(context, claimed)
    except Timeout:
        return False
    if claimed:
        kinds.rotate(-1 - kinds.index(claimed[0].kind))
    return bool(claimed)


def hand_out(context: Context) -> None:
    _send(context, dispatcher.claim(context))


def settle(
    context: Context,
    kinds: Sequence[Kind] | None = None,
    channel_id: int | None = None,
    *,
    scope: Scope | None = None,
    patient: bool = False,
    on_progress: Callable[[], None] = lambda: None,
) -> None:
    """Return when nothing of these kinds and channels is being done or is due soon."""
    turns = deque(kinds or Kind)
    theirs = (scope or Scope(() if channel_id is None else [channel_id])).jobs
    last_contact = None
    while True:
        try:
            with context.read() as connection:
                if not dispatcher.is_busy(connection, context.settings, turns, theirs, patient=patient):
                    return
            on_progress()
            worked = context.settings.embedded and work_once(context, turns)
            if not context.settings.embedded:
                hand_out(context)
            last_contact = time.monotonic()
        except Exception as error:
            passing = server_problem(error) and not context.sqlite and last_contact is not None
            if not passing or time.monotonic() - (last_contact or 0) > _SERVER_PATIENCE_SECONDS:
                raise
            worked = False
        if not worked:
            time.sleep(_POLL_SECONDS)


def workers_are_silent(context: Context) -> bool:
    """Whether batches wait in the broker while none is being worked on."""
    with context.read() as connection:
        begun = connection.scalars(select(batches.c.begun)).all()
    return bool(begun) and not any(begun)


def nudge(context: Context) -> None:
    """Get due computing going, and return at once."""
    if context.settings.embedded:
        threading.Thread(target=settle, args=(context, COMPUTING), daemon=True).start()
    else:
        from .graphs import dispatch

        dispatch(context)
