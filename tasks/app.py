"""The Celery app. Redis only carries messages: whatever it loses, an expired lease hands out again."""

from celery import Celery

from ..workers.context import Context, open_context
from ..workers.leases import LONGEST_STEP_SECONDS

QUEUES = ("network", "compute")
_SOCKET_SECONDS = 10

app = Celery("tagtide", include=[f"{__package__}.graphs"], fixups=[])
app.conf.update(
    task_queues={name: {"routing_key": name} for name in QUEUES},
    task_routes={},  # each task adds its own
    task_default_queue="compute",
    # A process reserves no message beyond the one it works on, so none waits behind a long training.
    task_acks_late=True,
    worker_prefetch_multiplier=1,
    task_time_limit=LONGEST_STEP_SECONDS + 60,
    task_ignore_result=True,
    task_eager_propagates=True,
    task_publish_retry=False,
    result_expires=2 * LONGEST_STEP_SECONDS,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    broker_transport_options={
        "visibility_timeout": 2 * LONGEST_STEP_SECONDS,
        "socket_timeout": _SOCKET_SECONDS,
        "socket_connect_timeout": _SOCKET_SECONDS,
        "socket_keepalive": True,
        "max_retries": 1,
    },
    redis_socket_timeout=_SOCKET_SECONDS,
    redis_socket_connect_timeout=_SOCKET_SECONDS,
    result_backend_transport_options={"retry_policy": {"max_retries": 1}},
    worker_cancel_long_running_tasks_on_connection_loss=False,
    worker_send_task_events=True,
    task_send_sent_event=True,
    worker_max_memory_per_child=1_000_000,  # kB; checked between tasks
    worker_proc_alive_timeout=60,
)

_context: Context | None = None


def configure(context: Context) -> Celery:
    """Without a broker, the same graphs run in the calling process."""
    global _context
    _context = context
    url = context.settings.broker_url and context.settings.broker_url.get_secret_value()
    app.conf.update(
        broker_url=url or "memory://",
        result_backend=f"{__package__}.backend:Unawaited+{url}" if url else "cache+memory://",
        task_always_eager=not url,
    )
    return app


def current_context() -> Context:
    if _context is None:  # a child that was spawned, not forked
        configure(open_context())
        return current_context()
    return _context
