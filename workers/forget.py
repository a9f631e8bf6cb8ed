"""Removing everything about a channel."""

from sqlalchemy import delete

from ..schema.tables import channels
from .context import Context, now
from .lookup import AnyRow
from .schedule import drop_unused_keywords


def forget_channel(context: Context, channel: AnyRow) -> None:
    from .writing.grants import forget_grant  # loads Google's libraries

    forget_grant(context, channel)
    with context.write() as connection:
        if context.sqlite:  # or its text would stay readable in the file's free pages
            connection.exec_driver_sql("PRAGMA secure_delete=ON")
        connection.execute(delete(channels).where(channels.c.id == channel.id))
        drop_unused_keywords(connection, now())
    if context.sqlite:
        with context.read() as connection:
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
