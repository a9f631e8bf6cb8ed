"""Which of a video's caption tracks to read."""

from collections.abc import Iterable
from typing import Protocol, TypeVar

# YouTube still uses the withdrawn codes of these languages.
_MODERN_CODES = {"iw": "he", "in": "id", "ji": "yi", "tl": "fil", "nb": "no"}


class Track(Protocol):
    @property
    def language_code(self) -> str: ...
    @property
    def is_generated(self) -> bool: ...


AnyTrack = TypeVar("AnyTrack", bound=Track)


def _base(language: str) -> str:
    code = language.replace("_", "-").split("-")[0].lower()
    return _MODERN_CODES.get(code, code)


def best_tracks(tracks: Iterable[AnyTrack], language: str | None) -> list[AnyTrack]:
    """The tracks of one language in any regional variant, manual before automatic.

    The language is the one asked for; failing that the spoken one, which an automatic track gives away;
    failing that English, or whatever there is.
    """
    tracks = list(tracks)
    spoken = [track.language_code for track in tracks if track.is_generated]
    available = [_base(track.language_code) for track in tracks]
    for wanted in (language or "", *spoken, "en", *available):
        if _base(wanted) in available:
            return sorted(
                (track for track in tracks if _base(track.language_code) == _base(wanted)),
                key=lambda track: (track.is_generated, track.language_code.lower() != wanted.lower()),
            )
    return []
