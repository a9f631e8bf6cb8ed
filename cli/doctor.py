"""`tagtide doctor`. It changes nothing but the quota ledger, and goes on after a check fails."""

import socket
from collections.abc import Callable
from functools import partial
from typing import Any

import click

from ..schema.errors import TagtideError
from ..workers.context import Context
from ..workers.health import checks
from ..workers.health.checks import NotNeededError
from ..workers.settings import load_settings
from .main import explain
from .terminal import counted, safe

# check -> the one that has to pass first
NEEDS = {
    "settings": None,
    "database": "settings",
    "schema": "database",
    "broker": "settings",
    "workers": "broker",
    "beat": "schema",
    "refresh": "schema",
    "work": "schema",
    "key": "settings",
    "ranker": "settings",
    "local-worker": "broker",
}
_ONLY_ON_REQUEST = {"local-worker"}
_COLOURS = {"ok": "green", "FAIL": "red", "-": None}


class Examination:
    """Runs each check once, after the one that it needs."""

    def __init__(self) -> None:
        self.results: dict[str, tuple[str, str]] = {}

    def result(self, name: str) -> tuple[str, str]:
        if name not in self.results:
            self.results[name] = self._run(name)
        return self.results[name]

    def _run(self, name: str) -> tuple[str, str]:
        if (needed := NEEDS[name]) and self.result(needed)[0] != "ok":
            return "-", "Not checked."
        try:
            return "ok", self._check(name)()
        except NotNeededError as reason:
            return "-", str(reason)
        except Exception as error:
            if (sentence := explain(error)) is None:
                raise
            return "FAIL", sentence

    def _check(self, name: str) -> Callable[[], str]:
        if name == "settings":
            return self._settings
        context = self.context
        named: dict[str, Callable[[], str]] = {
            "database": partial(checks.check_database, context),
            "schema": partial(checks.check_schema, context),
            "broker": partial(_check_broker, context),
            "workers": partial(_check_workers, context),
            "beat": partial(checks.check_beat, context),
            "refresh": partial(checks.check_refresh, context),
            "work": partial(checks.check_work, context),
            "key": lambda: checks.check_key(context, self.result("schema")[0] == "ok"),
            "ranker": partial(checks.check_ranker, context),
            "local-worker": partial(_check_local_worker, context),
        }
        return named[name]

    def _settings(self) -> str:
        self.context = Context(load_settings())
        return "Valid"


def _check_broker(context: Context) -> str:
    if context.settings.broker_url is None:
        raise NotNeededError("TAGTIDE_BROKER_URL is not set, so commands do the work themselves.")
    from redis import Redis

    url = context.settings.broker_url.get_secret_value()
    with Redis.from_url(url, socket_connect_timeout=10, socket_timeout=10) as redis:
        facts: Any = redis.info()
    if facts.get("maxmemory") and facts.get("maxmemory_policy") != "noeviction":
        raise TagtideError("Redis drops keys when it is full: set its maxmemory-policy to noeviction.")
    return f"Redis {facts['redis_version']}"


def _queues_by_worker(context: Context) -> dict[str, set[str]]:
    from ..tasks.app import configure

    app = configure(context)
    # No reply says that it is the last, so only waiting shows that a worker is absent.
    replies = app.control.inspect(timeout=3).active_queues() or {}
    return {worker: {queue["name"] for queue in queues} for worker, queues in replies.items()}


def _check_workers(context: Context) -> str:
    from ..tasks.app import QUEUES

    workers = _queues_by_worker(context)
    if not workers:
        raise TagtideError("No worker answers: start `tagtide worker`.")
    for queue in QUEUES:
        if not any(queue in queues for queues in workers.values()):
            raise TagtideError(f"No worker serves the {queue} queue: start `tagtide worker --queue {queue}`.")
    return f"Both queues are served, by {counted(len(workers), 'worker')}"


def _check_local_worker(context: Context) -> str:
    here = [name for name in _queues_by_worker(context) if name.endswith(f"@{socket.gethostname()}")]
    if not here:
        raise TagtideError("No worker on this host answers: start `tagtide worker` here.")
    return ", ".join(sorted(here))


@click.command()
@click.argument("names", metavar="[CHECK]...", nargs=-1, type=click.Choice(list(NEEDS)))
def doctor(names: tuple[str, ...]) -> None:
    """Check the set-up, and name the fix for each problem.

    CHECK is settings, database, schema, broker, workers, beat, refresh, work, key or ranker. The default
    is all of them, and checking the key costs one unit of quota. For a container's health check there is
    also local-worker.
    """
    examination = Examination()
    shown: set[str] = set()
    for wanted in names or [name for name in NEEDS if name not in _ONLY_ON_REQUEST]:
        examination.result(wanted)
        for name, (verdict, detail) in examination.results.items():
            if name not in shown:
                shown.add(name)
                click.echo(f"{click.style(verdict.ljust(4), fg=_COLOURS[verdict])}  {name:9} {safe(detail)}")
    if any(verdict == "FAIL" for verdict, _ in examination.results.values()):
        raise click.exceptions.Exit(1)
