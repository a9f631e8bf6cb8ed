"""Every video's suggestions, in the order of their ids, a page at a time."""

from collections.abc import Iterator
from datetime import datetime

from sqlalchemy import select

from ..schema.tables import channels, suggestions, trend_lists, videos
from .context import Context
from .lookup import AnyRow

_PAGE = 500


def exported(
    context: Context, channel_id: int | None = None, since: datetime | None = None
) -> Iterator[AnyRow]:
    query = (
        select(
            videos.c.id,
            videos.c.title,
            channels.c.title.label("channel"),
            videos.c.tags,
            suggestions.c.entries.label("suggestions"),
            trend_lists.c.entries.label("trends"),
        )
        .join_from(videos, channels)
        .outerjoin(suggestions, suggestions.c.video_id == videos.c.id)
        .outerjoin(trend_lists, trend_lists.c.video_id == videos.c.id)
        .order_by(videos.c.id)
        .limit(_PAGE)
    )
    if channel_id is not None:
        query = query.where(videos.c.channel_id == channel_id)
    if since is not None:
        query = query.where(videos.c.recommended_at >= since)
    page = query
    while True:
        # No transaction stays open while a slow reader takes the rows.
        with context.read() as connection:
            rows = connection.execute(page).all()
        yield from rows
        if len(rows) < _PAGE:
            return
        page = query.where(videos.c.id > rows[-1].id)
