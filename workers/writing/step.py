"""A channel's turn at writing: one video, so that channels share the quota write by write."""

from datetime import datetime, timedelta

from sqlalchemy import select

from ...schema.tables import channels
from ...schema.writing_tables import Action, WriteState, writes
from ...sources.data_api import IDS_PER_CALL
from .. import quota
from ..context import Context, now
from .ledger import IS_OPEN, OvertakenError, count_open
from .one_write import OneWrite
from .owners import owner_of
from .prices import WRITE_UNITS

# First what is in flight, since nothing else about its video is certain until it is settled. Then undoing.
_ORDER = (
    writes.c.state == WriteState.WAITING,
    writes.c.action == Action.ADD,
    writes.c.value.desc(),
    writes.c.id,
)


def run(context: Context, channel_id: int) -> datetime | None:
    """When the channel's next turn is due, or None if nothing is left."""
    with context.read() as connection:
        query = select(writes).where(writes.c.channel_id == channel_id, IS_OPEN).order_by(*_ORDER)
        queue = connection.execute(query.limit(IDS_PER_CALL)).all()
        channel = connection.execute(select(channels).where(channels.c.id == channel_id)).first()
        affordable = quota.units_left(connection, context.settings, keep_reserve=True) >= WRITE_UNITS
    if not queue or channel is None:
        return None
    if queue[0].state == WriteState.WAITING and not affordable:
        raise quota.ReserveError("Today's quota for writing is spent; the rest follows after the reset.")

    owner, youtube_id = owner_of(context, channel, [write.video_id for write in queue])
    try:
        wait = OneWrite(context, owner, youtube_id, queue[0]).advance()
    except OvertakenError:
        wait = 0
    with context.read() as connection:
        return now() + timedelta(seconds=wait) if count_open(connection, [channel_id]) else None
