"""Copy an embedded store into an empty Postgres database: all of it, or nothing."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, LargeBinary, Table, TableClause, column, exists, func, select, table

from ...schema import writing_tables
from ...schema.columns import Packed
from ...schema.errors import InputError, TagtideError
from ...schema.tables import marks, models, quota_days, services
from ..context import open_context
from ..settings import Settings
from ..sql import fingerprint
from ..writing.grants import grant_paths, save_grant

_TABLES = writing_tables.writes.metadata.sorted_tables
# Beat and `doctor` write these even while a database holds no channel.
_BOOKKEEPING = (marks, quota_days, services)


def copy_store(folder: Path, settings: Settings) -> dict[str, int]:
    """Returns how many rows each table got, and the number of "logins"."""
    if settings.database.get_backend_name() != "postgresql":
        raise InputError("There is no Postgres to copy to: set TAGTIDE_DATABASE_URL to an empty database.")
    embedded = settings.model_copy(update={"home": folder, "database_url": None, "broker_url": None})
    if not Path(str(embedded.database.database)).is_file():
        raise InputError(f"{folder} holds no store: name the folder that has tagtide.db in it.")
    source, target = open_context(embedded), open_context(settings)
    # The source is only read, but holding its writer's turn keeps it from changing halfway.
    with source.write() as reading, target.write() as writing:
        if orphan := reading.exec_driver_sql("PRAGMA foreign_key_check").first():
            raise InputError(
                f"The store is damaged (rows of {orphan[0]} belong to nothing), so nothing was copied: "
                "restore it from a backup."
            )
        _require_empty(writing)
        counts = {each.name: _copy_table(each, reading, writing) for each in _TABLES}
        counts["logins"] = _copy_logins(embedded, settings)
        writing.exec_driver_sql(f"ANALYZE {', '.join(each.name for each in _TABLES)}")
    return counts


def _require_empty(target: Connection) -> None:
    for each in _TABLES:
        if each in _BOOKKEEPING:
            target.execute(each.delete())
        elif target.scalar(select(exists().select_from(each))):
            raise InputError(
                f"The database already holds {each.name}, so nothing was copied: "
                "set TAGTIDE_DATABASE_URL to an empty one."
            )


def _copy_table(original: Table, source: Connection, target: Connection) -> int:
    # Packed records travel as the bytes that they are.
    columns = (column(c.name, LargeBinary if isinstance(c.type, Packed) else c.type) for c in original.c)
    raw = table(original.name, *columns)
    size = 1 if original is models else 500
    count = checksum = 0
    for rows in _batches(source, raw, size):
        target.execute(raw.insert(), [row._asdict() for row in rows])
        count += len(rows)
        checksum += _checksum(rows)
    if checksum != sum(map(_checksum, _batches(target, raw, size))):
        raise TagtideError(
            f"The copy of {original.name} read back differently, so nothing was copied: "
            "check that the database's encoding is UTF8."
        )
    if (key := original.autoincrement_column) is not None:
        # SQLite also remembers the ids of deleted rows, and those must not be given out again.
        counters: dict[str, int] = dict(source.exec_driver_sql("SELECT name, seq FROM sqlite_sequence").all())
        highest = max(counters.get(original.name, 0), source.scalar(select(func.max(key))) or 0)
        sequence = func.pg_get_serial_sequence(original.name, key.name)
        target.execute(select(func.setval(sequence, highest + 1, False)))
    return count


def _batches(connection: Connection, raw: TableClause, size: int) -> Iterator[Sequence[Any]]:
    return connection.execute(select(raw).execution_options(yield_per=size)).partitions()


def _checksum(rows: Sequence[Any]) -> int:
    """A sum, so the order of the rows does not matter."""
    return sum(int(fingerprint(*row), 16) for row in rows)


def _copy_logins(source: Settings, target: Settings) -> int:
    """A login that the new home already has is the later one, so it stays."""
    have = {path.name for path in grant_paths(target, None)}
    missing = [path for path in grant_paths(source, None) if path.name not in have]
    for path in missing:
        save_grant(target, path.stem, path.read_bytes())
    return len(missing)
