"""Deciding for many videos at once. Each batch is a short transaction, so workers keep their turns."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import delete, select

from ...schema.tables import decisions, videos
from ..context import Context, now
from ..merging import remerge
from ..sql import chunks
from .decisions import Decision, load_states, record
from .listing import Selection

BATCH = 200


class Approvals(NamedTuple):
    tags: int
    videos: int
    moment: datetime  # they all bear it, which is how they can be taken back together


def videos_to_review(context: Context, selection: Selection) -> list[str]:
    with context.read() as connection:
        query = select(videos.c.id).where(*selection.conditions(connection), videos.c.recommended_count > 0)
        return list(connection.scalars(query.order_by(videos.c.id)))


def approve_recommended(
    context: Context,
    video_ids: Sequence[str],
    min_confidence: float,
    on_progress: Callable[[int], None] = lambda _: None,
) -> Approvals:
    """Approve the recommended tags that nobody has decided on."""
    moment, tag_count, video_count = now(), 0, 0
    for batch in chunks(video_ids, BATCH):
        with context.write() as connection:
            states = load_states(connection, batch)
            wanted = [
                Decision(video_id, suggestion.tag, True)
                for video_id, state in states.items()
                for suggestion in state.open_recommendations(min_confidence)
            ]
            recorded = record(connection, states, wanted, moment).recorded
        tag_count += len(recorded)
        video_count += len({decision.video_id for decision in recorded})
        on_progress(len(batch))
    return Approvals(tag_count, video_count, moment)


def take_back(context: Context, channel_id: int, moment: datetime) -> int:
    """Withdraw the approvals of one call of `approve_recommended`, and say how many there were."""
    made = (decisions.c.channel_id == channel_id) & decisions.c.approved & (decisions.c.decided_at == moment)
    with context.read() as connection:
        video_ids = list(connection.scalars(select(decisions.c.video_id).where(made).distinct()))
    count = 0
    for batch in chunks(video_ids, BATCH):
        with context.write() as connection:
            count += connection.execute(
                delete(decisions).where(made, decisions.c.video_id.in_(batch))
            ).rowcount
            remerge(connection, batch)
    return count
