"""Commands that look after a deployment."""

import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from ..schema.errors import InputError
from ..workers.context import Context, open_context
from ..workers.logs import configure_logs
from ..workers.settings import load_settings
from .terminal import counted, safe

_PORT = click.IntRange(1, 65535)
_host_option: Callable[[Any], Any] = click.option(
    "--host", default="127.0.0.1", show_default=True, help="The address to listen on."
)


@contextmanager
def _opening(host: str, port: int, what: str, path: str = "/") -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = error.strerror
        raise InputError(
            f"Cannot listen on {host}:{port} ({cause}): choose another --host or --port."
        ) from None
    click.echo(f"{what} at http://{f'[{host}]' if ':' in host else host}:{port}{path} (Ctrl-C stops it).")


@click.command()
@_host_option
@click.option("--port", type=_PORT, default=5555, show_default=True)
def flower(host: str, port: int) -> None:
    """Watch the workers in a browser.

    Any address but loopback needs TAGTIDE_FLOWER_LOGIN=user:password.
    """
    from ..web.guards import is_loopback

    settings = load_settings()
    login = settings.flower_login and settings.flower_login.get_secret_value()
    if not login and not is_loopback(host):
        raise InputError(
            f"Others could reach Flower at {host or 'every address'}: "
            "set TAGTIDE_FLOWER_LOGIN=user:password, or keep to 127.0.0.1."
        )
    if settings.embedded:
        raise InputError("There are no workers to watch: set TAGTIDE_DATABASE_URL and TAGTIDE_BROKER_URL.")
    from ..tasks.app import configure
    from .flower import create_flower

    configure_logs(settings)
    os.environ.pop("FLOWER_UNAUTHENTICATED_API", None)  # It would let every web site read the API.
    server = create_flower(configure(Context(settings)), host, port, login or None)
    with _opening(host, port, "Flower is"):
        server.start_http_server()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    try:
        server.start()
    except KeyboardInterrupt:
        pass
    finally:
        server.stop()


@click.command()
@_host_option
@click.option("--port", type=_PORT, help="Serve them on this port, instead of printing them once.")
def metrics(host: str, port: int | None) -> None:
    """Give Prometheus metrics: backlog, quota, paused sources, and the age of snapshots and models."""
    from prometheus_client import CollectorRegistry, generate_latest, start_http_server

    from ..workers.health.metrics import StoreCollector

    registry = CollectorRegistry()
    if port is None:
        registry.register(StoreCollector(open_context()))
        click.echo(generate_latest(registry), nl=False)
        return
    # The server has to start while the database is down, since that is what it then reports.
    settings = load_settings()
    registry.register(StoreCollector(open_context(settings) if settings.embedded else Context(settings)))
    with _opening(host, port, "The metrics are", "/metrics"):
        _, serving = start_http_server(port, host, registry)
    serving.join()


@click.command("copy-store")
@click.argument("folder", type=click.Path(path_type=Path), required=False)
def copy_store(folder: Path | None) -> None:
    """Copy an embedded store into the empty Postgres database that TAGTIDE_DATABASE_URL names.

    FOLDER holds tagtide.db, and is TAGTIDE_HOME by default. It keeps its data. Every table is read back and
    compared before the copy counts.
    """
    from ..workers.health import copying

    settings = load_settings()
    folder = folder or settings.home
    counts = copying.copy_store(folder.parent if folder.name == "tagtide.db" else folder, settings)
    copied = [counted(counts[f"{noun}s"], noun) for noun in ("channel", "video", "decision", "write")]
    click.echo(f"Copied {', '.join(copied)} and all that belongs to them from {safe(folder)}.")
    if counts["logins"]:
        click.echo(f"Copied {counted(counts['logins'], 'login')} to {safe(settings.home)}.")
