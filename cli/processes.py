"""`worker`, `beat` and `migrate`."""

import os
import signal
import socket
import sys

import click

from ..migrations.upgrade import known_revisions
from ..workers.context import open_context
from ..workers.jobs import COMPUTING, Kind
from ..workers.logs import configure_logs

_MOST_PROCESSES = 4  # by default: each holds its own copy of the ranker
_NETWORK_PROCESSES = 4


@click.command()
@click.option(
    "--queue", "--queues", "queue", type=click.Choice(["network", "compute"]), help="Serve only this queue."
)
@click.option("--concurrency", type=click.IntRange(1, 256), help="Number of processes.")
@click.option("--name", help="The worker's name in Flower.")
def worker(queue: str | None, concurrency: int | None, name: str | None) -> None:
    """Do the queued work, until stopped.

    The network queue waits on YouTube and Trends. The compute queue trains and ranks.
    """
    from ..tasks.app import QUEUES, configure
    from ..tasks.beat import run_embedded

    context = open_context()
    configure_logs(context.settings)
    if context.settings.embedded:
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        kinds = [kind for kind in Kind if queue in (None, "compute" if kind in COMPUTING else "network")]
        run_embedded(context, kinds, scheduled=False)
        return

    from celery.signals import setup_logging

    from ..tasks.stand_by import StandBy

    setup_logging.connect(lambda **_: None, weak=False)  # or Celery would replace the handlers
    app = configure(context)
    app.steps["consumer"].add(StandBy)
    with app.connection_for_write() as connection:
        connection.ensure_connection(max_retries=3, interval_start=1, interval_step=1)
    if sys.platform == "darwin":  # its system libraries crash in a forked child
        app.conf.worker_pool_start_method = "spawn"
    cores = min(os.cpu_count() or 1, _MOST_PROCESSES)
    name = name or f"{queue or 'all'}-{os.getpid()}"
    running = app.Worker(
        hostname=f"{name}@{socket.gethostname()}",
        queues=[queue] if queue else list(QUEUES),
        concurrency=concurrency or (_NETWORK_PROCESSES if queue == "network" else cores),
        quiet=True,
        redirect_stdouts=False,
        without_mingle=True,
        without_gossip=True,
    )
    running.start()
    sys.exit(running.exitcode)


@click.command()
def beat() -> None:
    """Start the nightly refresh, and hand out work as it becomes due, until stopped.

    It is safe to run two. With no broker, beat also does the work.
    """
    from ..tasks.beat import run_beat, run_embedded

    context = open_context()
    configure_logs(context.settings)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    if context.settings.embedded:
        run_embedded(context, list(Kind), scheduled=True)
    else:
        run_beat(context)


@click.command()
def migrate() -> None:
    """Bring the database's schema up to date. Every other command does this too, when it is needed."""
    open_context()
    click.echo(f"The schema is current (revision {known_revisions()[-1]}).")
