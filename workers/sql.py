"""Small helpers for bulk statements."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from hashlib import blake2b
from itertools import islice
from typing import Any, TypeVar

import msgspec
from sqlalchemy import Connection, Table, bindparam, update
from sqlalchemy.dialects import postgresql, sqlite

T = TypeVar("T")
Values = Mapping[str, Any]


def chunks(items: Iterable[T], size: int = 500) -> Iterator[list[T]]:
    iterator = iter(items)
    while chunk := list(islice(iterator, size)):
        yield chunk


def fingerprint(*parts: object) -> str:
    return blake2b(msgspec.msgpack.encode(parts), digest_size=12).hexdigest()


def insert_for(connection: Connection, table: Table) -> postgresql.Insert | sqlite.Insert:
    """An INSERT that can take ON CONFLICT."""
    return sqlite.insert(table) if connection.dialect.name == "sqlite" else postgresql.insert(table)


def upsert(connection: Connection, table: Table, rows: Sequence[Values]) -> None:
    """Insert rows, or overwrite the given columns of those that exist. All rows name the same columns."""
    if rows:
        keys = table.primary_key.columns.keys()
        statement = insert_for(connection, table)
        changes = {name: statement.excluded[name] for name in rows[0] if name not in keys}
        connection.execute(statement.on_conflict_do_update(index_elements=keys, set_=changes), rows)


def update_by_id(connection: Connection, table: Table, changes: Mapping[Any, Values]) -> None:
    """Give each id its own values. All name the same columns."""
    if changes:
        rows = [{"row_id": id_, **values} for id_, values in changes.items()]
        connection.execute(update(table).where(table.c.id == bindparam("row_id")), rows)
