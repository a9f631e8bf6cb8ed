"""Stored videos as the ranker reads them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from sqlalchemy import Connection, select

from ..ranking.tag_rules import tag_identity
from ..schema.records import Video
from ..schema.tables import channels, decisions, models, transcripts, videos
from ..schema.transcript import Transcript
from .lookup import AnyRow
from .sql import chunks


class Input(NamedTuple):
    video: Video  # without its transcript and decisions
    row: AnyRow
    channel: AnyRow  # with `model_fingerprint` and `ranker_version`
    decisions: list[AnyRow]  # oldest first


def load_channels(connection: Connection, ids: Iterable[int]) -> dict[int, AnyRow]:
    query = select(channels, models.c.fingerprint.label("model_fingerprint"), models.c.ranker_version)
    query = query.outerjoin(models, models.c.id == channels.c.model_id)
    return {
        row.id: row
        for chunk in chunks(ids)
        for row in connection.execute(query.where(channels.c.id.in_(chunk)))
    }


def own_tags(tags: tuple[str, ...], written: tuple[str, ...], decided: Iterable[AnyRow]) -> tuple[str, ...]:
    """The model must not feed on itself. A tag that a person typed is theirs, whoever wrote it."""
    if not written:
        return tags
    ours = set(map(tag_identity, written)) - {row.identity for row in decided if row.typed and row.approved}
    return tuple(tag for tag in tags if tag_identity(tag) not in ours)


def load_inputs(connection: Connection, ids: Collection[str]) -> list[Input]:
    """Sorted by id. Ids that are no longer stored are left out."""
    rows: list[AnyRow] = []
    decided = defaultdict(list)
    for chunk in chunks(ids):
        rows += connection.execute(select(videos).where(videos.c.id.in_(chunk)))
        theirs = select(decisions).where(decisions.c.video_id.in_(chunk))
        for decision in connection.execute(theirs.order_by(decisions.c.decided_at, decisions.c.identity)):
            decided[decision.video_id].append(decision)
    owners = load_channels(connection, {row.channel_id for row in rows})
    inputs = []
    for row in sorted(rows, key=lambda row: row.id):
        if channel := owners.get(row.channel_id):
            video = Video(
                id=row.id,
                title=row.title,
                description=row.description,
                channel=spoken_name(channel),
                category=row.category,
                published_at=row.published_at,
                language=row.language or channel.language,
                tags=own_tags(row.tags, row.written, decided[row.id]),
            )
            inputs.append(Input(video, row, channel, decided[row.id]))
    return inputs


def spoken_name(channel: AnyRow) -> str:
    """A file's name or a bare id is nothing that viewers call the channel."""
    return "" if channel.key.startswith("file:") or channel.title == channel.youtube_id else channel.title


def load_transcripts(connection: Connection, inputs: Iterable[Input]) -> Iterator[tuple[str, Transcript]]:
    query = select(transcripts.c.video_id, transcripts.c.transcript)
    for chunk in chunks((item.video.id for item in inputs if item.row.transcript_hash), 50):
        yield from connection.execute(query.where(transcripts.c.video_id.in_(chunk)))
