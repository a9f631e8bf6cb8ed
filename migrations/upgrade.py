"""Bring a database up to date. Alembic is only imported when there is something to do."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path

from sqlalchemy import Connection, Engine, inspect

from ..schema.errors import InputError

_FOLDER = Path(__file__).parent


def known_revisions() -> list[str]:
    """Oldest first. A migration's file name starts with its revision."""
    return sorted(path.name[:4] for path in (_FOLDER / "versions").glob("[0-9][0-9][0-9][0-9]_*.py"))


def stored_revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
    return revision


def ensure_current(engine: Engine, write: Callable[[], AbstractContextManager[Connection]]) -> None:
    """`write` opens an exclusive transaction, so of two processes the second finds nothing left to do."""
    known = known_revisions()
    with engine.connect() as connection:
        stored = stored_revision(connection)
        if stored == known[-1]:
            return
        if stored is not None and stored not in known:
            raise InputError(
                "The database was made by a newer tagtide or another program: upgrade tagtide, "
                "or point TAGTIDE_DATABASE_URL at another database."
            )
        if engine.dialect.name == "sqlite":
            from filelock import FileLock

            # SQLite does not wait for its own lock when it changes the journal mode.
            with FileLock(f"{engine.url.database}.lock"):
                connection.exec_driver_sql("PRAGMA journal_mode=WAL")

    from alembic import command
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(_FOLDER).replace("%", "%%"))
    with write() as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, "head")
