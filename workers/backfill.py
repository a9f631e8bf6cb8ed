"""Starting a backfill: reading files into the store, or asking for a listing."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path

from sqlalchemy import Connection, delete, select, update

from ..schema.errors import InputError
from ..schema.records import VideoFacts
from ..schema.tables import channels, jobs, listings, videos
from ..sources.files import LooseCaptions, Skipped, file_stem, read_videos
from ..sources.references import Reference
from .context import Context, now
from .jobs import Kind, of_kind, request, request_training
from .limits import try_again_now
from .schedule import drop_switched_off, needing_training, start_clock
from .sql import chunks, insert_for
from .text import LONGEST_NAME, storable
from .videos import store_videos

_VIDEOS_AT_A_TIME = 500
_CHARACTERS_AT_A_TIME = 8_000_000
# Workers hold off while a file is still being read. If its reader dies, they go on with what there is.
_GRACE = timedelta(seconds=30)
_MOST_SKIPS_KEPT = 1000


@dataclass
class Report:
    added: int = 0
    changed: int = 0
    unchanged: int = 0
    changes: Counter[str] = field(default_factory=Counter)
    skips: list[Skipped] = field(default_factory=list)
    skipped: int = 0
    errors: int = 0

    @property
    def videos(self) -> int:
        return self.added + self.changed + self.unchanged

    def skip(self, skipped: Skipped) -> None:
        self.skipped += 1
        self.errors += skipped.is_error
        if len(self.skips) < _MOST_SKIPS_KEPT or (skipped.is_error and self.errors == 1):
            self.skips.append(skipped)


class Backfill:
    """Add its sources, then `start` it."""

    def __init__(self, context: Context, *, fetch: bool = False, train: bool = True) -> None:
        self._context, self._fetch, self._train = context, fetch, train
        self.channel_ids: set[int] = set()
        self.references: list[str] = []

    def add_reference(self, reference: Reference) -> None:
        value = reference.value.lower() if reference.kind == "handle" else reference.value
        name = storable(f"{reference.kind}:{value}")
        self.references.append(name)
        with self._context.write() as connection:
            # A pass that was interrupted keeps its page token, and so goes on where it stopped.
            values = {"whole": True} | ({"listed_whole_at": None} if self._train else {})
            made = insert_for(connection, listings).values(reference=name, **values)
            made = made.on_conflict_do_update(index_elements=["reference"], set_=values)
            channel_id = connection.scalar(made.returning(listings.c.channel_id))
            request(connection, Kind.LIST, [(name, channel_id)], revive=True)

    def add_path(self, path: Path, report: Report, on_progress: Callable[[], None] = lambda: None) -> None:
        name = file_stem(path.resolve())
        for items in _portions(read_videos(path), report):
            with self._context.write() as connection:
                self._store(connection, items, name, report)
            on_progress()

    def _store(
        self, connection: Connection, items: Sequence[VideoFacts | LooseCaptions], name: str, report: Report
    ) -> None:
        facts = []
        for video in _as_facts(connection, items):
            if len(video.id) > LONGEST_NAME or storable(video.id) != video.id:
                reason = f"an id needs to be valid text of at most {LONGEST_NAME} characters; correct it"
                report.skip(Skipped(f"video {video.id[:40]}", reason, is_error=True))
            else:
                facts.append(video)
        stored = store_videos(connection, facts, file_name=name)
        for video_id in stored.untitled:
            report.skip(
                Skipped(f"video {video_id}", "it is not stored yet and has no title; add one", is_error=True)
            )
        report.added += stored.added
        report.changed += stored.changed
        report.unchanged += stored.unchanged
        report.changes += stored.changes
        self.channel_ids.update(stored.channel_of.values())
        request_training(connection, self._to_train(connection, stored.changed_channels), now() + _GRACE)
        if self._fetch:
            self._queue_fetching(connection, stored.channel_of)

    def _queue_fetching(self, connection: Connection, channel_of: dict[str, int]) -> None:
        settings = self._context.settings
        theirs = channels.c.id.in_(set(channel_of.values()))
        connection.execute(update(channels).where(theirs).values(live=True, paused=False))
        if settings.youtube_api_key:
            # A comma would split the id in the request.
            request(
                connection,
                Kind.METADATA,
                [pair for pair in channel_of.items() if "," not in pair[0]],
                revive=True,
            )
        elif settings.captions != "off":
            silent = select(videos.c.id, videos.c.channel_id).where(
                videos.c.id.in_(channel_of), videos.c.captions.is_(None)
            )
            request(
                connection,
                Kind.CAPTIONS,
                [(id_, channel_id) for id_, channel_id in connection.execute(silent)],
            )

    def _to_train(self, connection: Connection, channel_ids: Iterable[int]) -> list[int]:
        before = now() if self._train else None
        settings = self._context.settings
        return [
            i
            for chunk in chunks(channel_ids)
            for i in needing_training(connection, settings, channels.c.id.in_(chunk), before)
        ]

    def start(self) -> None:
        with self._context.write() as connection:
            start_clock(connection)
            try_again_now(connection)
            if self._fetch or self.references:
                drop_switched_off(connection, self._context.settings)
            # Training also plans the trend lookups, and costs nothing where its inputs are unchanged.
            stored = [
                i
                for chunk in chunks(self.channel_ids)
                for i in connection.scalars(select(channels.c.id).where(channels.c.id.in_(chunk)))
            ]
            request_training(
                connection, stored if self._fetch and self._train else self._to_train(connection, stored)
            )

    def take_refusals(self) -> list[str]:
        """Why listings failed. One that never named a channel is dropped: a typing error leaves no trace."""
        theirs = of_kind(Kind.LIST) & jobs.c.subject.in_(self.references) & jobs.c.failed
        with self._context.write() as connection:
            failed = connection.execute(select(jobs).where(theirs)).all()
            unknown = [job.subject for job in failed if job.channel_id is None]
            connection.execute(delete(jobs).where(theirs, jobs.c.subject.in_(unknown)))
            connection.execute(delete(listings).where(listings.c.reference.in_(unknown)))
        return [job.error for job in failed]


def _portions(
    items: Iterable[VideoFacts | LooseCaptions | Skipped], report: Report
) -> Iterator[list[VideoFacts | LooseCaptions]]:
    """If the file turns out to be broken, what was read before that is still stored."""
    portion: list[VideoFacts | LooseCaptions] = []
    characters = 0
    try:
        for item in items:
            if isinstance(item, Skipped):
                report.skip(item)
                continue
            portion.append(item)
            characters += len(item.transcript.text) if item.transcript else 0
            if len(portion) >= _VIDEOS_AT_A_TIME or characters >= _CHARACTERS_AT_A_TIME:
                yield portion
                portion, characters = [], 0
    except InputError:
        yield portion
        raise
    if portion:
        yield portion


def _as_facts(connection: Connection, items: Sequence[VideoFacts | LooseCaptions]) -> list[VideoFacts]:
    """Loose captions go to a known video, or stand for one that is not uploaded yet."""
    facts = [item for item in items if isinstance(item, VideoFacts)]
    loose = [
        (item, [storable(i) for i in (item.video_id, *item.possible_ids, item.name) if i])
        for item in items
        if isinstance(item, LooseCaptions)
    ]
    known = {video.id for video in facts}
    for chunk in chunks({id_ for _, ids in loose for id_ in ids}):
        known.update(connection.scalars(select(videos.c.id).where(videos.c.id.in_(chunk))))
    for item, ids in loose:
        if match := next((id_ for id_ in ids if id_ in known), None):
            facts.append(VideoFacts(id=match, transcript=item.transcript))
        else:
            id_ = storable(item.video_id or item.name)
            facts.append(
                VideoFacts(id=id_, title=item.name, language=item.language, transcript=item.transcript)
            )
    return facts
