"""Rules that no score overrides: what is never a tag, and when there is nothing to go on."""

import re
from difflib import get_close_matches

import numpy as np

from ..arrays import Floats, Ints, Mask, after, look_up, places, rows_at
from ..text.document import Document
from ..text.grammar import Role
from ..text.words import BLANK, Case, Gap
from .candidates import Origin
from .precedent import VOTES
from .prior import Count, spread
from .rounds import SecondRound

# What cameras and editors call a file.
_PLACEHOLDER = re.compile(
    r"(?:img|vid|mvi|mov|dsc|dscn|dji|pxl|gopr|gh|gx|mp|avi|mkv|wa|video|clip|movie|untitled|new|my|final|copy"
    r"|test|project|recording|screen|whatsapp|sequence|pm|am|v)?[\d_]*"
)
_LEAST_CHANCE, _LEAST_FOR_A_GUESS = 0.005, 0.02
_UNKNOWN_ZIPF = 2.5
_SOUNDS_ALIKE = 0.74
_WIDELY_USED = 2.5  # the logarithm of a dozen channels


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
    rows = rows[(zipf < _UNKNOWN_ZIPF) & (letters > 2) & (roles != Role.NUMBER)]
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
    misheard = [row for row in suspects.tolist() if len(words[row]) > 3 and _garbles(words[row], names)]
    # A name may also be heard as two words: "chat gbt". Spelled right, it is a variant worth having.
    phrases = scored.candidates.phrases
    for head, tail in phrases[np.isin(phrases[:, 1], suspects) & (phrases[:, 2] == BLANK), :2].tolist():
        whole = words[head] + words[tail]
        if whole.isalpha() and whole not in names and words[head] not in names and _garbles(whole, names):
            misheard.append(tail)
    return np.asarray(np.isin(phrases, misheard).any(axis=1))


def _garbles(word: str, names: list[str]) -> bool:
    alike = [name for name in names if name[0] == word[0] and abs(len(name) - len(word)) <= 3]
    return bool(alike and get_close_matches(word, alike, 1, _SOUNDS_ALIKE))


def fragments(scored: SecondRound, chances: Floats, prior: Ints) -> Mask:
    """Pieces that no channel is known to use as a tag: of a likelier phrase, or a bare first name."""
    document, candidates = scored.first.document, scored.candidates
    edges = document.find(candidates.keys)
    said = np.flatnonzero(edges[:, 3] > edges[:, 0])
    counts = edges[said, 3] - edges[said, 0]
    starts = document.occurrences.starts[edges[said, 0]]
    ends = starts + document.occurrences.lengths[edges[said, 0]]
    only_inside = (counts[:, None] == counts) & (starts[:, None] >= starts) & (ends[:, None] <= ends)
    swallowed = (only_inside & (chances[said, None] < chances[said])).any(axis=1)
    clause = (document.gaps[starts] >= Gap.BREAK) & (document.next_gaps[ends - 1] >= Gap.BREAK)
    name = (document.roles >= Role.NAME) & (document.cases == Case.CAPITAL) & document.reader.knows_meaning
    first_name = name & after(name) & (document.next_gaps == Gap.SPACE)
    first_name &= (document.gaps >= Gap.BREAK) & after(document.next_gaps >= Gap.BREAK)
    cut = np.zeros(len(edges), bool)
    cut[said] = np.where(ends - starts > 1, swallowed & ~clause, first_name[starts])
    known = spread(prior, candidates.keys, Count.TAG) > np.where(candidates.phrases[:, 1], 0, _WIDELY_USED)
    return np.asarray(cut & ~known & (candidates.origins == Origin.TEXT))


def borrowed(scored: SecondRound) -> Mask:
    """Has a word that this video lacks, and that the channel has only ever tagged where a video had it."""
    first, phrases = scored.first, scored.candidates.phrases
    precedent, reader = first.precedent, first.reader
    keys = reader.word_keys(phrases)
    known = places(precedent.memory.words, keys)
    uses = np.rint(rows_at(precedent.word_votes[:, VOTES.index("all")], known) * len(precedent.videos))
    literal = (uses > 0) & (rows_at(precedent.outcomes[1][:, 1], known) >= uses)
    had = np.union1d(precedent.profile.words, reader.word_keys(first.own_phrases))
    content = reader.grammar[phrases][..., 0] != Role.FUNCTION
    return np.asarray((content & literal & (places(had, keys) < 0)).any(axis=1))


def _stuttered(scored: SecondRound) -> Mask:
    """A word twice in a row, which is a slip of speech unless the title has it."""
    phrases = scored.candidates.phrases
    twice = ((phrases[:, 1:] == phrases[:, :-1]) & (phrases[:, 1:] != BLANK)).any(axis=1)
    edges = scored.first.document.find(scored.candidates.keys[twice])
    twice[twice] = edges[:, 1] == edges[:, 0]
    return np.asarray(twice)


def acceptable(scored: SecondRound, chances: Floats) -> Mask:
    first, candidates = scored.first, scored.candidates
    roles = first.reader.grammar[candidates.phrases][..., 0]
    worded = ((roles != Role.FUNCTION) & (roles != Role.NUMBER)).any(axis=1)
    lone = np.count_nonzero(candidates.phrases, axis=1) == 1
    # The channel's own tags and a year in the title pass: the creator wrote those.
    chosen = (candidates.origins == Origin.VOCABULARY) | lone & (candidates.origins == Origin.TEXT)
    grounded = (candidates.origins == Origin.VOCABULARY) | (candidates.origins == Origin.TEXT)
    likely = chances >= np.where(grounded, _LEAST_CHANCE, _LEAST_FOR_A_GUESS)
    return np.asarray(likely & (worded & ~_stuttered(scored) | chosen) & ~_misheard(scored))
