"""What a caption file's name says, and which of a video's tracks to read."""

import re
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from .text import file_stem, file_suffix

CAPTION_SUFFIXES = (".json3", ".vtt", ".srt", ".sbv", ".json", ".txt")  # the earlier is read first

_TRACK = re.compile(r"(.+)\.((?:[a-z]{2}|fil|yue|haw|ceb|bho|kok)(?:[-_][\w-]{2,20})?)", re.IGNORECASE)
_LANGUAGE = re.compile(r"[a-z]{2,3}(?:-(?:[A-Z]{2}|\d{3}|[A-Z][a-z]{3})\b)?")
_ID = r"[A-Za-z0-9_-]{11}"
_BRACKETED = re.compile(r"[\[(]([^][()]+)[\])]")
_ID_AT_EDGE = (re.compile(rf"(?:^|[\W_])({_ID})$"), re.compile(rf"^({_ID})(?:[\W_]|$)"))
_ID_INSIDE = re.compile(rf"(?<![A-Za-z0-9])(?=({_ID})(?![A-Za-z0-9]))")
_WORDS = re.compile(r"(?:(?:[A-Z]?[a-z]{2,}|[A-Z]{2,}|\d+)(?:[-_]|$)|[A-Za-z][a-z]+\d+$)+")


class Track(NamedTuple):
    path: Path
    name: str  # the file name less label and extension
    label: str  # as yt-dlp writes it: en, en-GB, en-orig, de-en; or empty

    @classmethod
    def of(cls, path: Path) -> "Track":
        stem = file_stem(path)
        found = _TRACK.fullmatch(stem)
        if found and found[2].lower() != "js":  # as in Node.js
            return cls(path, found[1], found[2])
        return cls(path, stem, "")

    @property
    def language(self) -> str | None:
        found = _LANGUAGE.match(self.label[:2].lower() + self.label[2:].replace("_", "-"))
        return found[0] if found else None

    @property
    def is_original(self) -> bool:
        return self.label.endswith("-orig")

    @property
    def possible_ids(self) -> tuple[str, ...]:
        edges = [found[1] for pattern in _ID_AT_EDGE if (found := pattern.search(self.name))]
        bracketed = _BRACKETED.findall(self.name)[::-1]
        whole = [self.name, file_stem(self.path)]
        return tuple(dict.fromkeys([*bracketed, *whole, *edges, *_ID_INSIDE.findall(self.name)]))

    @property
    def video_id(self) -> str | None:
        """An id that cannot be mistaken: eleven-letter words such as `bread-intro` have the same shape."""
        for part in self.possible_ids:
            if re.fullmatch(_ID, part):
                is_marked = self.name.endswith(f"[{part}]") and not part.isalpha()
                is_random = not _WORDS.fullmatch(part) and (
                    part == self.name or part[-1] in "AEIMQUYcgkosw048"
                )
                if is_marked or is_random:
                    return part
        return None


def _base(language: str | None) -> str | None:
    return language.partition("-")[0] if language else None


def ranked_tracks(
    tracks: Iterable[Track], language: str | None, manual: Collection[str] | None
) -> list[Track]:
    """Best first: the spoken language, then a person's captions before automatic ones.

    `manual` holds the labels of the tracks that a person made, where that is known. Machine translations
    are left out: they would give tags in a language that the video does not use.
    """
    tracks = list(tracks)
    spoken = _base(language or next((track.language for track in tracks if track.is_original), None))

    def is_foreign(track: Track) -> bool:
        return bool(spoken and track.language and _base(track.language) != spoken)

    def is_automatic(track: Track) -> bool:
        return track.is_original or (manual is not None and track.label.lower() not in manual)

    def order(track: Track) -> tuple[object, ...]:
        suffix = file_suffix(track.path)
        return (
            is_foreign(track),
            is_automatic(track),
            not track.is_original,
            _base(track.language) not in (spoken, "en", None),
            CAPTION_SUFFIXES.index(suffix) if suffix in CAPTION_SUFFIXES else 0,
            track.label,
        )

    return sorted((track for track in tracks if not (is_foreign(track) and is_automatic(track))), key=order)
