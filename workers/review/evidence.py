"""One video's suggestions, each with what a person needs to judge it."""

from typing import NamedTuple

from sqlalchemy import Connection, select

from ...ranking.tag_rules import tag_identity
from ...schema.records import Suggestion
from ...schema.tables import transcripts, videos
from ...schema.transcript import Transcript
from .decisions import TagState


class Quote(NamedTuple):
    sentence: str
    seconds: float | None


class Explained(NamedTuple):
    suggestion: Suggestion
    approved: bool
    quote: Quote | None
    similar_title: str | None


def explain_suggestions(connection: Connection, video_id: str, state: TagState) -> list[Explained]:
    transcript = connection.scalar(select(transcripts.c.transcript).where(transcripts.c.video_id == video_id))
    similar = {suggestion.similar_video for suggestion in state.suggestions} - {None}
    titles = {
        row.id: row.title
        for row in connection.execute(select(videos.c.id, videos.c.title).where(videos.c.id.in_(similar)))
    }
    waiting = set(map(tag_identity, state.waiting))
    return [
        Explained(
            suggestion,
            tag_identity(suggestion.tag) in waiting,
            _quote(transcript, suggestion.offset),
            titles.get(suggestion.similar_video),
        )
        for suggestion in state.suggestions
    ]


def _quote(transcript: Transcript | None, offset: int | None) -> Quote | None:
    # New captions can arrive before the video is ranked again.
    if transcript is None or offset is None or offset >= len(transcript.text):
        return None
    return Quote(transcript.sentence_at(offset), transcript.seconds_at(offset))
