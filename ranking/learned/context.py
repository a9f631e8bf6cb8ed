"""Signals for the second round, when each candidate can be seen beside the first round's favourites."""

import numpy as np

from ..arrays import Floats, Ints, rows_at, unit
from ..text.grammar import Role
from .candidates import Candidates, Origin
from .precedent import VOTES, Precedent

_PATTERN_VOTES = [VOTES.index(name) for name in ("all", "recent", "near", "title", "tags")]


def _has_words(precedent: Precedent, phrases: Ints) -> Floats:
    reader = precedent.profile.document.reader
    rows, places = np.nonzero(reader.grammar[phrases][..., 0] != Role.FUNCTION)
    _, columns = np.unique(reader.word_keys(phrases[rows, places]), return_inverse=True)
    has = np.zeros((len(phrases), columns.max(initial=0) + 1), np.float32)
    has[rows, columns] = 1
    return has


def context_features(
    precedent: Precedent, candidates: Candidates, vectors: Floats, subject_chances: Floats, own_phrases: Ints
) -> Floats:
    """`subject_chances` are of the first round's survivors, which lead the candidates, then of own tags."""
    count, known = len(candidates.keys), len(subject_chances) - len(own_phrases)
    chances = subject_chances[:known]
    own = np.zeros(count, np.float32)
    own[:known] = chances
    has = _has_words(precedent, np.concatenate([candidates.phrases, own_phrases]))
    sizes = np.maximum(has.sum(axis=1), 1)
    has, has_own = has[:count], has[count:]
    shared = has @ has[:known].T
    np.fill_diagonal(shared, 0)
    holds, held, overlap = (
        shared == sizes[:known],
        shared == sizes[:count, None],
        shared / sizes[:count, None],
    )
    own_shared = has @ has_own.T

    cosines = vectors @ vectors[:known].T
    np.fill_diagonal(cosines, 0)
    closeness = np.maximum(cosines, 0) ** 2
    is_pattern = candidates.origins == Origin.OWN_PATTERN
    partners = np.where(candidates.origins == Origin.PAIR, candidates.sources, -1)
    pattern_votes = rows_at(precedent.pattern_votes, np.where(is_pattern, candidates.sources, -1))
    columns = [
        np.log(own + 1e-3) / 2 + 2,
        np.sqrt(own / own.max(initial=1e-6)),
        (own > 0) / np.sqrt(1 + np.arange(count)),
        np.sqrt(rows_at(subject_chances, candidates.subjects)) * 2,
        np.sqrt(rows_at(subject_chances, partners)) * 2,
        np.sqrt(pattern_votes[:, _PATTERN_VOTES]) * 2,
        *(np.sqrt((relation * chances).max(axis=1, initial=0)) * 2 for relation in (holds, held, closeness)),
        *(np.sqrt(relation @ chances) for relation in (holds, held, overlap, closeness)),
        (holds & held).any(axis=1),
        3 * vectors @ unit(chances @ vectors[:known]),
        np.sqrt((own_shared == sizes[count:]).sum(axis=1)),
        np.sqrt((own_shared == sizes[:count, None]).sum(axis=1)),
        ((own_shared == sizes[count:]) & (own_shared == sizes[:count, None])).any(axis=1),
        np.full(count, np.log1p(chances.sum()) / 2),
    ]
    return np.column_stack(columns).astype(np.float32)
