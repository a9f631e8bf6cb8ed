"""Rules that no score overrides: what is never a tag, and when there is nothing to go on."""

import re
from difflib import get_close_matches

import numpy as np

from ..arrays import Mask, look_up, places
from ..text.document import Document
from ..text.grammar import Role
from .candidates import Origin
from .rounds import SecondRound

# What cameras and editors call a file.
_PLACEHOLDER = re.compile(
    r"(?:img|vid|mvi|mov|dsc|dscn|dji|pxl|gopr|gh|gx|mp|avi|mkv|wa|video|clip|movie|untitled|new|my|final|copy"
    r"|test|project|recording|screen|whatsapp|sequence|pm|am|v)?[\d_]*"
)
_UNKNOWN_ZIPF = 2.5
_SOUNDS_ALIKE = 0.74


def has_evidence(document: Document) -> bool:
    if document.video.tags:
        return True
    words = document.reader.table.words
    return any(
        not _PLACEHOLDER.fullmatch(words[row]) for row in document.words[document.content][:50].tolist()
    )


def _misheard(scored: SecondRound) -> Mask:
    """Has a rare word that is only ever spoken, and resembles one that the creator wrote."""
    first = scored.first
    document, reader, memory = first.document, first.reader, first.precedent.memory
    written = np.concatenate(
        [document.words[: document.description_end], first.own_phrases.ravel(), first.features.name.ravel()]
    )
    rows = np.setdiff1d(scored.candidates.phrases, written)
    roles, zipf, letters = reader.grammar[rows].T
    rows = rows[(zipf < _UNKNOWN_ZIPF) & (letters > 3) & (roles != Role.NUMBER)]
    keys = reader.word_keys(rows)
    spoken = places(first.precedent.profile.words, keys) >= 0
    never_written = ~look_up(memory.words, memory.word_videos, keys)[:, :2].any(axis=1)
    suspects = rows[
        spoken & never_written & ~look_up(memory.words, first.precedent.word_votes, keys).any(axis=1)
    ]
    if not len(suspects):
        return np.zeros(len(scored.signals), bool)
    words = reader.table.words
    written = np.unique(written)
    _, written_zipf, written_letters = reader.grammar[written].T
    names = [words[row] for row in written[(written_zipf < 4.2) & (written_letters > 3)].tolist()]
    misheard = [row for row in suspects.tolist() if _garbles(words[row], names)]
    return np.asarray(np.isin(scored.candidates.phrases, misheard).any(axis=1))


def _garbles(word: str, names: list[str]) -> bool:
    alike = [name for name in names if name[0] == word[0] and abs(len(name) - len(word)) <= 3]
    return bool(alike and get_close_matches(word, alike, 1, _SOUNDS_ALIKE))


def acceptable(scored: SecondRound) -> Mask:
    first, candidates = scored.first, scored.candidates
    roles = first.reader.grammar[candidates.phrases][..., 0]
    worded = ((roles != Role.FUNCTION) & (roles != Role.NUMBER)).any(axis=1)
    lone = np.count_nonzero(candidates.phrases, axis=1) == 1
    # The channel's own tags and a year in the title pass: the creator wrote those.
    chosen = (candidates.origins == Origin.VOCABULARY) | lone & (candidates.origins == Origin.TEXT)
    return np.asarray((worded | chosen) & ~_misheard(scored))
