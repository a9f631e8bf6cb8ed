"""The settings and the database: what every step needs."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cache
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event

from ..migrations.upgrade import ensure_current
from .settings import Settings, load_settings

_WRITER_LOCK = 0x7461_6774_6964_65
_LOCK_WAIT_SECONDS = 120
_SQLITE_PRAGMAS = ("synchronous=NORMAL", "foreign_keys=ON", "cache_size=-32000")


def now() -> datetime:
    return datetime.now(UTC)


@cache
def engine_for(url: URL) -> Engine:
    """One engine for each database and process. It does not migrate."""
    if url.get_backend_name() == "sqlite":
        engine = create_engine(url, connect_args={"timeout": _LOCK_WAIT_SECONDS}, hide_parameters=True)
        event.listen(engine, "connect", _prepare_sqlite)
    else:
        engine = create_engine(
            url,
            pool_pre_ping=True,
            hide_parameters=True,
            executemany_mode="values_plus_batch",
            connect_args={"connect_timeout": 10, "keepalives_idle": 30, "client_encoding": "utf8"},
        )
    # A forked worker must not share its parent's sockets.
    os.register_at_fork(after_in_child=lambda: engine.dispose(close=False))
    return engine


def _prepare_sqlite(connection: Any, _record: object) -> None:
    connection.isolation_level = None  # transactions are begun by hand
    for pragma in _SQLITE_PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")


class Context:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.engine = engine_for(settings.database)
        self.sqlite = self.engine.dialect.name == "sqlite"

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """A connection that never waits for a writer."""
        with self.engine.connect() as connection:
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """A transaction. Writers take turns on both databases, so there are no races and no deadlocks.

        Keep it short: never call a service or the ranker inside, and never open a second one.
        """
        with self.engine.begin() as connection:
            if self.sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                # The server ends the turn of a process that freezes or vanishes while it has one.
                silence = int(1000 * min(max(self.settings.lease_seconds, 10), 60))
                connection.exec_driver_sql(
                    f"SET LOCAL idle_in_transaction_session_timeout = {silence};"
                    "SET LOCAL jit = off;"  # compiling takes longer than any of these statements
                    f"SELECT pg_advisory_xact_lock({_WRITER_LOCK})"
                )
            yield connection


def open_context(settings: Settings | None = None) -> Context:
    """Connect, and bring the schema up to date if it is not."""
    context = Context(settings or load_settings())
    if context.settings.database_url is None:
        context.settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    ensure_current(context.engine, context.write)
    return context
