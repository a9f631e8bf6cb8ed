"""Storing what a file or the Data API says about videos. A source adds, and never erases what it lacks."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from msgspec.structs import replace
from sqlalchemy import Connection, delete, select, update

from ..ranking.tag_rules import tag_identity
from ..schema.records import VideoFacts
from ..schema.tables import jobs, transcripts, videos
from ..schema.transcript import Transcript
from .channels import note_changes
from .context import now
from .jobs import Kind, of_kind, request
from .lookup import AnyRow
from .merging import remerge
from .owners import Owners, follow_moves
from .sql import fingerprint, update_by_id, upsert
from .text import storable, storable_name

_BLANK: dict[str, Any] = {
    "channel_id": None,
    "title": None,
    "description": "",
    "category": None,
    "published_at": None,
    "language": None,
    "broadcast": None,
    "tags": (),
    "transcript_hash": None,
}
_CALLED = {"channel_id": "channel", "published_at": "date", "transcript_hash": "captions"}


@dataclass
class Stored:
    added: int = 0
    changed: int = 0
    unchanged: int = 0
    changes: Counter[str] = field(default_factory=Counter)  # videos by the field that changed
    untitled: list[str] = field(default_factory=list)  # new ids that came without a title
    channel_of: dict[str, int] = field(default_factory=dict)  # every video that was named
    changed_channels: set[int] = field(default_factory=set)


def _stated(video: VideoFacts, fetched: bool) -> dict[str, Any]:
    """Only YouTube itself can say that a description or the tags are now empty."""
    values = {
        "title": video.title and storable(video.title),
        "description": video.description and storable(video.description),
        "category": video.category,
        "published_at": video.published_at,
        "language": video.language and storable(video.language),
        "tags": video.tags and tuple(map(storable, video.tags)),
    }
    stated: dict[str, Any] = {k: v for k, v in values.items() if v or (fetched and v is not None)}
    if video.broadcast:
        stated["broadcast"] = None if video.broadcast == "none" else video.broadcast
    return stated


def storable_transcript(transcript: Transcript) -> Transcript:
    return replace(transcript, text=storable(transcript.text))


def store_videos(
    connection: Connection,
    facts: Sequence[VideoFacts],
    *,
    file_name: str = "",
    fetched_at: datetime | None = None,
) -> Stored:
    """Store a few hundred videos, and queue the ranking of those that are new or changed."""
    found = connection.execute(select(videos).where(videos.c.id.in_({video.id for video in facts})))
    known = {row.id: row for row in found}
    titled = {video.id for video in facts if video.title or fetched_at} | known.keys()
    stored = Stored(untitled=sorted({video.id for video in facts} - titled))
    facts = [video for video in facts if video.id in titled]
    stored.channel_of = Owners(connection, facts, known).assign(facts, storable_name(file_name))

    before = {id_: {name: getattr(row, name) for name in _BLANK} for id_, row in known.items()}
    after: dict[str, dict[str, Any]] = {
        id_: before.get(id_, _BLANK) | {"channel_id": to} for id_, to in stored.channel_of.items()
    }
    speech = {}
    for video in facts:
        after[video.id] |= _stated(video, fetched_at is not None)
        if video.transcript and video.transcript.text:
            speech[video.id] = storable_transcript(video.transcript)
            after[video.id]["transcript_hash"] = fingerprint(speech[video.id])

    changed = {id_: values for id_, values in after.items() if values != before.get(id_)}
    for id_, values in changed.items():
        stored.changed_channels.add(values["channel_id"])
        if old := before.get(id_):
            stored.changed += 1
            stored.changes.update(_CALLED.get(name, name) for name in _BLANK if values[name] != old[name])
            stored.changed_channels.add(old["channel_id"])
        if old and old["transcript_hash"] == values["transcript_hash"]:
            speech.pop(id_, None)
    stored.added, stored.unchanged = len(changed) - stored.changed, len(after) - len(changed)

    rows = [
        {"id": id_, "tag_count": len(values["tags"]), "captions": _captions(values, known.get(id_)), **values}
        for id_, values in changed.items()
    ]
    upsert(connection, videos, rows)
    spoken = [id_ for id_ in speech if id_ in changed]
    upsert(connection, transcripts, [{"video_id": id_, "transcript": speech[id_]} for id_ in spoken])
    if spoken:
        connection.execute(delete(jobs).where(of_kind(Kind.CAPTIONS), jobs.c.subject.in_(spoken)))
    _note_source(connection, facts, known, fetched_at)
    if fetched_at:
        # A tag that the owner removed is no longer tagtide's, should they add it again.
        kept = {id_: _among(row.written, after[id_]["tags"]) for id_, row in known.items() if row.written}
        update_by_id(connection, videos, {id_: {"written": tags} for id_, tags in kept.items()})
    note_changes(connection, stored.changed_channels, recount=True)
    request(
        connection, Kind.RANK, [(id_, values["channel_id"]) for id_, values in changed.items()], revive=True
    )
    moves = {id_: (old["channel_id"], after[id_]["channel_id"]) for id_, old in before.items()}
    follow_moves(connection, {id_: move for id_, move in moves.items() if move[0] != move[1]})
    return stored


def _among(tags: Iterable[str], present: Iterable[str]) -> tuple[str, ...]:
    identities = set(map(tag_identity, present))
    return tuple(tag for tag in tags if tag_identity(tag) in identities)


def _captions(values: dict[str, Any], stored: AnyRow | None) -> str | None:
    return "present" if values["transcript_hash"] else stored.captions if stored else None


def _note_source(
    connection: Connection, facts: Sequence[VideoFacts], known: dict[str, AnyRow], fetched_at: datetime | None
) -> None:
    if fetched_at:
        ids, values = {video.id for video in facts}, {"fetched_at": fetched_at, "gone_at": None}
        connection.execute(update(videos).where(videos.c.id.in_(ids)).values(values))
    elif ids := {v.id for v in facts if v.title and not (v.id in known and known[v.id].from_file)}:
        connection.execute(update(videos).where(videos.c.id.in_(ids)).values(from_file=True))


def store_tags(
    connection: Connection, video_id: str, tags: Iterable[str], written: Iterable[str] | None = None
) -> None:
    """Record the tags that YouTube has just shown, and optionally all those that tagtide has put there."""
    old = connection.execute(select(videos).where(videos.c.id == video_id)).first()
    if old is None:
        return
    tags = tuple(map(storable, tags))
    # A fetch of metadata that began before this moment must not bring the earlier tags back.
    fetched_at = old.fetched_at and now()
    values = {"tags": tags, "tag_count": len(tags), "fetched_at": fetched_at}
    values["written"] = old.written if written is None else tuple(written)
    update_by_id(connection, videos, {video_id: values})
    remerge(connection, [video_id])
    if (tags, values["written"]) != (old.tags, old.written):
        request(connection, Kind.RANK, [(video_id, old.channel_id)])
