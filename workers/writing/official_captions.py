"""Captions through the Data API, as the channel's owner: TAGTIDE_CAPTIONS=official."""

from sqlalchemy import select

from ...schema.tables import channels
from ...schema.transcript import Transcript
from ...sources.owner import CAPTION_UNITS
from .. import quota
from ..context import Context
from .owners import owner_of


def fetch(
    context: Context, channel_id: int, video_id: str, language: str | None
) -> tuple[Transcript, str] | None:
    with context.read() as connection:
        channel = connection.execute(select(channels).where(channels.c.id == channel_id)).first()
        left = quota.units_left(connection, context.settings, keep_reserve=True)
    if channel is None:
        return None
    # Listing the tracks would be wasted if the download could not follow.
    if left < CAPTION_UNITS:
        raise quota.ReserveError("Today's quota for captions is spent; the rest follows after the reset.")
    owner, _ = owner_of(context, channel, [video_id])
    return owner.captions(video_id, language)
