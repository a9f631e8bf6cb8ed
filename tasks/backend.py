"""Celery's Redis backend, for counting a chord's members and nothing else."""

from typing import Any

from celery.backends.redis import RedisBackend


class Unawaited(RedisBackend):  # type: ignore[misc]
    """Nobody waits for a result. Subscribing to each would pile up for as long as a dispatcher runs."""

    def on_task_call(self, producer: Any, task_id: str) -> None:
        pass

    def add_pending_result(self, result: Any, weak: bool = False, start_drainer: bool = True) -> Any:
        return result
