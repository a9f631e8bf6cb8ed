"""Workers hand out due work themselves while no beat does, so that it never waits in silence."""

from typing import Any

from celery.bootsteps import StartStopStep
from sqlalchemy.exc import DBAPIError

from ..workers.schedule import TICK_SECONDS, beat_is_silent
from .app import current_context
from .graphs import dispatch


def _stand_in() -> None:
    context = current_context()
    try:
        silent = beat_is_silent(context)
    except DBAPIError:
        return  # the steps report a database that is away
    if silent:
        dispatch(context)


class StandBy(StartStopStep):  # type: ignore[misc]
    """A step of the consumer, which starts it again after each lost connection to Redis."""

    requires = ("celery.worker.consumer.tasks:Tasks",)
    _entry: Any = None

    def start(self, consumer: Any) -> None:
        self._entry = consumer.timer.call_repeatedly(TICK_SECONDS, _stand_in)

    def stop(self, consumer: Any) -> None:
        if self._entry is not None:
            self._entry.cancel()
