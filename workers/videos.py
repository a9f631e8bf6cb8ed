"""Storing what a file or the Data API says about videos. A source adds, and never erases what it lacks."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from msgspec.structs import replace
from sqlalchemy import Connection, delete, select, update

from ..schema.records import VideoFacts
from ..schema.tables import jobs, transcripts, videos
from ..schema.transcript import Transcript
from .channels import count_videos, note_changes
from .context import now
from .jobs import Kind, of_kind, request
from .lookup import AnyRow
from .merging import remerge
from .owners import Owners, follow_moves
from .sql import fingerprint, update_by_id, upsert
from .text import storable, storable_name

Values = dict[str, Any]
_BLANK: Values = {
    "channel_id": None,
    "title": "",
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

    def count(self, before: dict[str, Values], changed: dict[str, Values]) -> None:
        for video_id, values in changed.items():
            self.changed_channels.add(values["channel_id"])
            if old := before.get(video_id):
                self.changed += 1
                self.changes.update(_CALLED.get(name, name) for name in _BLANK if values[name] != old[name])
                self.changed_channels.add(old["channel_id"])
        self.added, self.unchanged = len(changed) - self.changed, len(self.channel_of) - len(changed)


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
    titled = {video.id for video in facts if video.title is not None} | known.keys()
    stored = Stored(untitled=sorted({video.id for video in facts} - titled))
    facts = [video for video in facts if video.id in titled]
    stored.channel_of = Owners(connection, facts, known).assign(facts, storable_name(file_name))

    before = {id_: {name: getattr(row, name) for name in _BLANK} for id_, row in known.items()}
    after = {id_: before.get(id_, _BLANK) | {"channel_id": to} for id_, to in stored.channel_of.items()}
    speech = {}
    for video in facts:
        after[video.id] |= _stated(video, fetched_at is not None)
        if video.transcript and video.transcript.text:
            speech[video.id] = storable_transcript(video.transcript)
            after[video.id]["transcript_hash"] = fingerprint(speech[video.id])
    changed = {id_: values for id_, values in after.items() if values != before.get(id_)}
    stored.count(before, changed)

    source = {"fetched_at": fetched_at, "gone_at": None} if fetched_at else {"from_file": True}
    rows = [_row(id_, values, known.get(id_)) | source for id_, values in changed.items()]
    upsert(connection, videos, rows)
    if confirmed := [id_ for id_ in known if id_ not in changed and (fetched_at or not known[id_].from_file)]:
        connection.execute(update(videos).where(videos.c.id.in_(confirmed)).values(source))
    if spoken := [
        id_ for id_ in speech if after[id_]["transcript_hash"] != before.get(id_, _BLANK)["transcript_hash"]
    ]:
        upsert(connection, transcripts, [{"video_id": id_, "transcript": speech[id_]} for id_ in spoken])
        connection.execute(delete(jobs).where(of_kind(Kind.CAPTIONS), jobs.c.subject.in_(spoken)))

    note_changes(connection, stored.changed_channels)
    gained = Counter(stored.channel_of.values())
    gained.subtract(row.channel_id for row in known.values())
    count_videos(connection, gained)
    request(connection, Kind.RANK, [(id_, stored.channel_of[id_]) for id_ in changed], revive=True)
    routes = {id_: (row.channel_id, stored.channel_of[id_]) for id_, row in known.items()}
    follow_moves(connection, {id_: route for id_, route in routes.items() if route[0] != route[1]})
    return stored


def _row(video_id: str, values: Values, old: AnyRow | None) -> Values:
    captions = "present" if values["transcript_hash"] else old and old.captions
    return {"id": video_id, "tag_count": len(values["tags"]), "captions": captions, **values}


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
