"""From a record, whatever its names, to the facts about a video."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any, Literal

from ...schema.errors import InputError
from ...schema.records import VideoFacts
from ...schema.transcript import Transcript
from ..categories import category_id
from ..references import parse_reference
from . import limits
from .columns import NUMBERED_TAGS, Layout, layout_of
from .dates import AmbiguousDateError, DateReader
from .languages import language_code
from .results import Record, Skipped
from .spreadsheet import split_tags
from .text import storable

_CONTENT = ("title", "description", "tags", NUMBERED_TAGS, "transcript")
_ABSENT = frozenset(["", "-", "n/a", "na", "#n/a", "nan", "nat", "null", "none", "\\n"])
_NO_TRANSCRIPT = _ABSENT | {"true", "false", "yes", "no"}
_TOTALS = frozenset(["total", "totals", "totale", "gesamt", "summe", "итого", "всего", "合計", "합계"])
_BROADCASTS: dict[str, Literal["none", "live", "upcoming"]] = {
    **dict.fromkeys(["none", "not_live", "was_live", "post_live"], "none"),
    **dict.fromkeys(["live", "is_live"], "live"),
    **dict.fromkeys(["upcoming", "is_upcoming"], "upcoming"),
}
_NOTES_PER_FILE = 10
_category = lru_cache(maxsize=1024)(category_id)
NO_VIDEO = 'it has no "id" and no "title"; add them'


class BadRecordError(Exception):
    """The message says what is wrong with the record, and what to do."""


def describes_videos(layout: Layout) -> bool:
    return ("id" in layout or "link" in layout) and any(field in layout for field in _CONTENT)


def fields_of(record: Record) -> dict[str, Any]:
    """The record's filled values, by field."""
    values, fields = record.values, {}
    for field, names in layout_of(tuple(values)).items():
        if field == NUMBERED_TAGS:
            continue
        for name in names:
            value = values[name]
            if value is not None and value != "" and value == value:  # NaN is how pandas writes a gap
                fields[field] = value
                break
    return fields


def video_id_of(fields: dict[str, Any]) -> str:
    video_id = _text(fields, "id") or _text(fields, "link")
    if not video_id:
        raise BadRecordError('it has no "id"; add one' if "title" in fields else NO_VIDEO)
    if video_id.startswith(("#NAME?", "#ERROR!")):
        raise BadRecordError("a spreadsheet took its id for a formula; type it again after an apostrophe")
    if "id" not in fields:
        with suppress(InputError):
            if reference := parse_reference(video_id):
                return reference.value
        if " " in video_id or "/" in video_id:
            raise BadRecordError(f"{video_id[:40]!r} is not a video's id or URL; add an id column")
    return video_id


def _as_string(value: Any, field: str) -> str:
    if isinstance(value, str):
        return storable(value).strip()
    if isinstance(value, int | float) and not isinstance(value, bool):
        return str(value).removesuffix(".0")
    raise BadRecordError(f'its "{field}" is not text; mend or remove that')


def _within_limit(length: int, field: str) -> None:
    if length > (limit := limits.FIELD_CHARACTERS.get(field, 2_000)):
        raise BadRecordError(f'its "{field}" is longer than the limit of {limit:,} characters; shorten it')


def _text(fields: dict[str, Any], field: str) -> str | None:
    if field not in fields:
        return None
    text = _as_string(fields[field], field)
    _within_limit(len(text), field)
    return text or None


def _channel(fields: dict[str, Any]) -> str | None:
    """The name identifies the channel, so differences that nobody can see must not make two of it."""
    name = _text(fields, "channel")
    return name and unicodedata.normalize("NFC", " ".join(name.split()))


def _tags(record: Record, fields: dict[str, Any]) -> tuple[str, ...] | None:
    tags = fields.get("tags")
    if tags is None:
        names = layout_of(tuple(record.values)).get(NUMBERED_TAGS, ())
        if not (tags := [record.values[name] for name in names if record.values[name]]):
            return None
    elif not isinstance(tags, list):
        text = _text(fields, "tags") or ""
        if text.lower() in _ABSENT:
            return None
        tags = split_tags(text)
    try:
        joined = "".join(tags)
    except TypeError:
        tags = [_as_string(tag, "tags") for tag in tags if tag is not None]
        joined = "".join(tags)
    _within_limit(len(joined) + len(tags), "tags")
    if not joined.isprintable():
        tags = [" ".join(storable(tag).split()) for tag in tags]
    return tuple(dict.fromkeys(filter(None, map(str.strip, tags))))


def _transcript(fields: dict[str, Any]) -> Transcript | None:
    value = fields.get("transcript")
    if isinstance(value, list):  # lines, or youtube-transcript-api's snippets
        cues = [cue if isinstance(cue, dict) else {"text": cue} for cue in value]
        lines = [_as_string(cue.get("text"), "transcript") for cue in cues]
        _within_limit(sum(map(len, lines)), "transcript")
        starts: list[Any] = [cue.get("start") for cue in cues]
        timed = all(isinstance(start, int | float) and 0 <= start < 1e7 for start in starts)
        transcript = (
            Transcript.from_cues(zip(map(float, starts), lines, strict=True))
            if timed
            else Transcript.from_text(" ".join(lines))
        )
    elif isinstance(value, bool):  # says only whether there are any
        return None
    elif (text := _text(fields, "transcript")) and text[:20].lower() not in _NO_TRANSCRIPT:
        transcript = Transcript.from_text(text)
    else:
        return None
    return transcript if transcript.text else None


class VideoReader:
    """Turns one file's records into videos. An odd date, category or language costs that value only."""

    def __init__(self, read_again: Callable[[], Iterable[Record | Skipped]]) -> None:
        self._dates = DateReader(
            lambda: (
                str(fields_of(record).get("published_at", ""))
                for record in read_again()
                if isinstance(record, Record)
            )
        )
        self._noted: set[str] = set()
        self._notes: list[Skipped] = []
        self._previous: dict[str, Any] | None = None

    def read(self, record: Record) -> Iterator[VideoFacts | Skipped]:
        fields = fields_of(record)
        fields.pop("decision", None)
        # Our CSV export repeats a video for each of its suggestions.
        if fields.pop("suggestion", None):
            if fields == self._previous:
                return
            self._previous = fields
        label = fields.get("id", fields.get("link"))
        if "title" not in fields and isinstance(label, str) and _is_summary(label):
            return
        try:
            yield self._video(record, fields)
        except BadRecordError as error:
            yield Skipped(record.place, str(error), True)
        yield from self._notes
        self._notes.clear()

    def _video(self, record: Record, fields: dict[str, Any]) -> VideoFacts:
        video_id = video_id_of(fields)
        if isinstance(category := fields.get("category"), list):  # yt-dlp
            fields = {**fields, "category": category[0] if category else ""}
        return VideoFacts(
            id=video_id,
            title=_text(fields, "title"),
            description=_text(fields, "description"),
            channel_id=_text(fields, "channel_id"),
            channel=_channel(fields),
            category=self._optional(record, fields, "category", _category),
            published_at=self._optional(record, fields, "published_at", self._dates.read),
            language=self._optional(record, fields, "language", language_code),
            tags=_tags(record, fields),
            transcript=_transcript(fields),
            broadcast=_BROADCASTS.get(str(fields.get("broadcast", "")).lower()),
        )

    def _optional(
        self, record: Record, fields: dict[str, Any], field: str, parse: Callable[[str], Any]
    ) -> Any:
        if field not in fields:
            return None
        text = unicodedata.normalize("NFKC", str(fields[field])).strip()
        if text.lower() in _ABSENT:
            return None
        try:
            return parse(text)
        except AmbiguousDateError:
            problem = "could have the day or the month first; write dates as 2024-01-31"
        except (ValueError, LookupError, InputError):
            problem = _REMEDIES[field]
        reason = f"the video was read without its {field}, since {text[:60]!r} {problem}"
        if reason not in self._noted and len(self._noted) < _NOTES_PER_FILE:
            self._noted.add(reason)
            self._notes.append(Skipped(record.place, reason))
        return None


_REMEDIES = {
    "category": "is not one of YouTube's; use a name such as Education, or its id",
    "published_at": "is not a date; write dates as 2024-01-31",
    "language": "is not a language code; use one such as en or pt-BR",
}


def _is_summary(label: str) -> bool:
    """Studio's rows above and below the videos, and remarks."""
    return label.strip().lower() in _TOTALS or label.startswith(("Showing top ", "# ", "```"))
