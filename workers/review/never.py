"""A channel's phrases to never suggest, changed one at a time."""

from sqlalchemy import Connection, select

from ...ranking.tag_rules import tag_identity
from ...schema.tables import channels
from ..channels import set_rules
from ..merging import remerge


def set_never(
    connection: Connection, channel_id: int, phrase: str, banned: bool, video_id: str | None
) -> None:
    """The video in view changes at once. The rest of the channel is queued."""
    stored = connection.execute(select(channels.c.never).where(channels.c.id == channel_id)).scalar_one()
    others = [other for other in stored if tag_identity(other) != tag_identity(phrase)]
    set_rules(connection, channel_id, never=[*others, phrase] if banned else others)
    if video_id is not None:
        remerge(connection, [video_id])
