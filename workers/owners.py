"""Which channel a video from a file or the Data API belongs to."""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import Connection, delete, insert, select, update

from ..schema.records import VideoFacts
from ..schema.tables import channels, decisions, jobs
from ..schema.writing_tables import writes
from .channels import note_changes, set_columns
from .jobs import Kind, of_kind, request_ranking
from .lookup import AnyRow
from .text import storable_name


class Owners:
    """Finds or makes the channels of some videos, in a few queries however many there are."""

    def __init__(self, connection: Connection, facts: Sequence[VideoFacts], known: dict[str, AnyRow]) -> None:
        self._connection, self._known = connection, known
        names = {storable_name(video.channel) for video in facts}
        keys = {f"id:{storable_name(video.channel_id)}" for video in facts} | {
            f"name:{name}" for name in names
        }
        wanted = channels.c.key.in_(keys) | channels.c.title.in_(names)
        wanted |= channels.c.id.in_({row.channel_id for row in known.values()})
        rows = connection.execute(select(channels.c.id, channels.c.key, channels.c.title).where(wanted)).all()
        self._ids: dict[str, int] = {row.key: row.id for row in rows}
        self._keys: dict[int, str] = {row.id: row.key for row in rows}
        self._titles: dict[str, str] = {row.key: row.title for row in rows}
        self._with_id: dict[str, list[str]] = {}
        for row in rows:
            if row.key.startswith("id:"):
                self._with_id.setdefault(row.title, []).append(row.key)

    def assign(self, facts: Sequence[VideoFacts], file_name: str) -> dict[str, int]:
        chosen: dict[str, str] = {}
        # Videos with a channel id go first, so that those with only its name find it in any order.
        for video in sorted(facts, key=lambda video: not video.channel_id):
            stored = self._known.get(video.id)
            present = chosen.get(video.id) or (self._keys[stored.channel_id] if stored else "")
            chosen[video.id] = self._key(video, present, file_name)
        new = sorted(set(chosen.values()) - self._ids.keys())
        if any(key.startswith("file:") for key in new):
            found = select(channels.c.key, channels.c.id).where(channels.c.key == f"file:{file_name}")
            self._ids.update(self._connection.execute(found).all())
        rows = [
            {"key": key, "title": self._titles[key], "youtube_id": key[3:] if key.startswith("id:") else None}
            for key in new
            if key not in self._ids
        ]
        if rows:
            made = self._connection.execute(insert(channels).returning(channels.c.key, channels.c.id), rows)
            self._ids.update(made.all())
        return {video_id: self._ids[key] for video_id, key in chosen.items()}

    def _key(self, video: VideoFacts, present: str, file_name: str) -> str:
        name, youtube_id = storable_name(video.channel), storable_name(video.channel_id)
        if youtube_id:
            return self._key_with_id(youtube_id, name, present)
        if present and (not name or present.startswith("id:") or self._titles[present] == name):
            return present
        key = f"name:{name}" if name else f"file:{file_name}"
        if key not in self._ids and len(same_name := self._with_id.get(name, [])) == 1:
            return same_name[0]
        self._titles.setdefault(key, name or file_name)
        return key

    def _key_with_id(self, youtube_id: str, name: str, present: str) -> str:
        key = f"id:{youtube_id}"
        if key not in self._titles:
            self._titles[key] = name or youtube_id
            self._with_id.setdefault(name, []).append(key)
            if present == f"name:{name}" and present in self._ids:
                # The channel that a file named turns out to have this id. It keeps its rules.
                self._ids[key] = self._ids.pop(present)
                self._keys[self._ids[key]] = key
                set_columns(self._connection, self._ids[key], key=key, youtube_id=youtube_id)
        elif name and self._titles[key] == youtube_id != name:
            self._titles[key] = name
            if key in self._ids:
                set_columns(self._connection, self._ids[key], title=name)
                note_changes(self._connection, [self._ids[key]])
                request_ranking(self._connection, [self._ids[key]])
        return key


def follow_moves(connection: Connection, moves: dict[str, tuple[int, int]]) -> None:
    """Decisions, writes and jobs go with a video that moves (from, to) between channels."""
    routes = defaultdict(list)
    for video_id, route in moves.items():
        routes[route].append(video_id)
    for (_, target), ids in routes.items():
        for table in (decisions, writes):
            connection.execute(update(table).where(table.c.video_id.in_(ids)).values(channel_id=target))
        theirs = of_kind(Kind.METADATA, Kind.CAPTIONS) & jobs.c.subject.in_(ids)
        connection.execute(update(jobs).where(theirs).values(channel_id=target))
    for source, target in sorted(routes):
        _hand_over(connection, source, target)


def _hand_over(connection: Connection, source_id: int, target_id: int) -> None:
    """A channel that only files named ends when its last video leaves, and passes its settings on."""
    both = select(channels).where(channels.c.id.in_([source_id, target_id]))
    rows = {row.id: row for row in connection.execute(both)}
    source, target = rows.get(source_id), rows[target_id]
    if source is None or source.video_count or source.youtube_id:
        return
    settings = {
        "always": tuple(dict.fromkeys(target.always + source.always)),
        "never": tuple(dict.fromkeys(target.never + source.never)),
        "region": target.region or source.region,
        "language": target.language or source.language,
    }
    if any(getattr(target, name) != value for name, value in settings.items()):
        set_columns(connection, target_id, **settings)
        request_ranking(connection, [target_id])
    connection.execute(delete(channels).where(channels.c.id == source_id))
