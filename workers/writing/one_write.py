"""One write, taken from wherever it stands to its end.

waiting -> sending -> sent -> done. Each state is stored before the request that follows it, and every turn
starts by reading the video, so a crash or a lost reply costs a unit and nothing else.
"""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, select

from ...ranking.tag_rules import fitting, tag_identity, tag_problem
from ...schema.errors import CredentialsError, PassingError, PermanentError, QuotaExhaustedError
from ...schema.tables import decisions
from ...schema.writing_tables import Action, WriteState
from ...sources.data_api import Snippet
from ...sources.owner import Owner, Reading, StaleReadingError
from ..context import Context, now
from ..lookup import AnyRow
from ..videos import store_tags
from . import ledger
from .audio_language import likely_audio_language

_MOST_REQUESTS = 4  # each costs 50 units
_MOST_CHECKS = 4
_PROTECTED = ("title", "description", "category_id", "default_language", "default_audio_language")


def _listed(tags: Sequence[str]) -> str:
    return ", ".join(f"'{tag}'" for tag in tags)


class OneWrite:
    def __init__(self, context: Context, owner: Owner, youtube_id: str, write: AnyRow) -> None:
        self._context = context
        self._owner = owner
        self._youtube_id = youtube_id
        self._write = write
        self._adds = write.action == Action.ADD

    def advance(self) -> float:
        """The seconds to wait before the channel's next turn."""
        write = self._write
        video = self._read()
        if video is None or video.snippet.channel_id != self._youtube_id:
            problem = "is deleted, or private to another channel" if video is None else "is another channel's"
            # Whatever was in flight may have arrived, and has to stay within reach of `undo`.
            held = ledger.claimed(write)
            self._store(
                None, state=WriteState.FAILED, changed=held, held=held, notes=[f"The video {problem}."]
            )
            return 0
        if write.state == WriteState.SENT:
            return self._check(video)
        # An update is all or nothing, so a lesser part is the owner's own edit.
        if write.state == WriteState.SENDING and 2 * len(self._effect(video.snippet)) > len(write.sent):
            self._finish(video.snippet)
            return 0
        return self._send(video)

    def _read(self) -> Reading | None:
        return next(iter(self._owner.read([self._write.video_id])), None)

    def _effect(self, snippet: Snippet) -> list[str]:
        """Those of the tags sent that the video now has, or for an undo lacks."""
        if not self._adds:
            return [tag for tag in self._write.sent if tag not in snippet.tags]
        sent = set(map(tag_identity, self._write.sent))
        return [tag for tag in snippet.tags if tag_identity(tag) in sent]

    def _send(self, video: Reading) -> float:
        earlier, present = self._write, video.snippet.tags
        language = video.snippet.default_audio_language or likely_audio_language(
            self._context, earlier.channel_id, video
        )
        with self._context.write() as connection:
            if not self._prepare(connection, video.snippet, language):
                return 0
        sent = self._write.sent
        tags = [*present, *sent] if self._adds else [tag for tag in present if tag not in sent]
        try:
            reply = self._owner.write_tags(video, tags, language)
        except (QuotaExhaustedError, CredentialsError, StaleReadingError):
            # Not this video's fault, and certainly not written.
            self._store(
                present, **{name: getattr(earlier, name) for name in ("state", "sent", "attempts", "notes")}
            )
            raise
        except PermanentError as error:
            self._store(present, state=WriteState.FAILED, notes=[str(error)])
            return 0
        self._store(
            reply.tags,
            state=WriteState.SENT,
            changed=self._effect(reply),
            tags_after=reply.tags,
            attempts=0,
            notes=[*self._write.notes, *_side_effects(video.snippet, tags, sent, reply)],
        )
        try:
            written = self._read()
        except PassingError:
            written = None
        return self._check(written) if written else self._context.settings.retry_seconds

    def _prepare(self, connection: Connection, snippet: Snippet, language: str) -> bool:
        """Decide on the video as it is now, and store that. False if there is nothing to send."""
        write, present = self._write, snippet.tags
        ledger.notice_removals(connection, {write.video_id: present})
        notes = []
        if self._adds:
            # A tag may have been rejected, or taken back, in the days since `apply`.
            of_video = select(decisions.c.identity).where(decisions.c.video_id == write.video_id)
            approved = set(connection.scalars(of_video.where(decisions.c.approved)))
            missing = approved - set(map(tag_identity, present))
            wanted = [tag for tag in write.wanted if tag_identity(tag) in missing]
            sent = fitting(present, wanted)
            if no_room := [tag for tag in wanted if tag not in sent]:
                notes.append(f"No room for {_listed(no_room)}.")
        else:
            # A tag that the owner has respelled is the owner's now.
            ledger.release(connection, write.video_id, set(write.wanted) - set(present))
            ours = ledger.written_tags(connection, write.video_id)
            sent = [tag for tag in write.wanted if tag in ours]

        state = WriteState.SENDING
        if not sent:
            state = WriteState.DONE
            notes = notes or ["Nothing was left to change."]
        elif problem := _obstacle(present, write.attempts):
            state, notes = WriteState.FAILED, [problem]
        elif not snippet.default_audio_language:
            notes.append(f"YouTube needs an audio language with each write, and was given {language}.")
        values: dict[str, Any] = {"state": state, "sent": sent, "tags_before": present, "notes": notes}
        if state == WriteState.SENDING:
            values |= {"attempts": write.attempts + 1, "sent_at": now()}
        else:
            values["tags_after"] = present
        self._save(connection, present, values)
        return state == WriteState.SENDING

    def _check(self, video: Reading) -> float:
        write = self._write
        if set(self._effect(video.snippet)) >= set(write.changed) or write.attempts + 1 >= _MOST_CHECKS:
            self._finish(video.snippet)
            return 0
        # Readings can lag behind a write.
        self._store(None, attempts=write.attempts + 1)
        return float(self._context.settings.retry_seconds * 3**write.attempts)

    def _finish(self, snippet: Snippet) -> None:
        write, effect = self._write, self._effect(snippet)
        shown = set(map(tag_identity, effect))
        notes = list(write.notes)
        if ignored := [tag for tag in write.sent if tag_identity(tag) not in shown]:
            notes.append(f"YouTube {'did not keep' if self._adds else 'still shows'} {_listed(ignored)}.")
        values = {
            "state": WriteState.FAILED
            if not effect and (write.changed or not self._adds)
            else WriteState.DONE,
            "changed": effect or write.changed,
            "held": list(dict.fromkeys([*effect, *write.changed])) if self._adds else [],
            "tags_after": snippet.tags,
            "notes": notes,
        }
        with self._context.write() as connection:
            if not self._adds:
                ledger.release(connection, write.video_id, effect)
            self._save(connection, snippet.tags, values)

    def _store(self, tags: Sequence[str] | None, **values: Any) -> None:
        with self._context.write() as connection:
            self._save(connection, tags, values)

    def _save(self, connection: Connection, tags: Sequence[str] | None, values: dict[str, Any]) -> None:
        """Change the row, and with it the stored video: its tags, and which of them are tagtide's."""
        self._write = ledger.advance(connection, self._write, **values)
        video_id = self._write.video_id
        if tags is not None:
            store_tags(connection, video_id, tags, ledger.written_tags(connection, video_id))


def _obstacle(present: Sequence[str], requests: int) -> str | None:
    if requests >= _MOST_REQUESTS:
        return f"YouTube did not take the write in {requests} attempts; run the command again later."
    for tag in present:
        # Older uploads have tags that an update drops or splits. It keeps control characters.
        if problem := tag_problem("".join(char if char.isprintable() else "?" for char in tag)):
            return (
                f"A write would lose the video's own tag '{tag[:40]}', which {problem}; "
                "change that tag in YouTube Studio, and run the command again."
            )
    return None


def _side_effects(before: Snippet, tags: Sequence[str], sent: Sequence[str], after: Snippet) -> list[str]:
    notes = [
        f"YouTube changed the {field.replace('_', ' ')}, which was: {getattr(before, field)}"
        for field in _PROTECTED
        if getattr(before, field) and getattr(before, field) != getattr(after, field)
    ]
    if lost := [tag for tag in tags if tag not in sent and tag not in after.tags]:
        notes.append(f"YouTube dropped the video's own {_listed(lost)}.")
    return notes
