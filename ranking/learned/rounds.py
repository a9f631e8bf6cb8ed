"""Scoring in two rounds: phrases that exist, then the best of those beside phrases composed from them."""

from functools import cached_property

import numpy as np

from ...schema.records import Video
from ..arrays import Floats, Ints, Mask, best
from ..text.document import Document
from .candidates import Candidates, Origin, composed_candidates, first_candidates
from .context import context_features
from .features import Features
from .memory import Memory
from .network import Network, chance
from .precedent import Precedent
from .profile import Profile

_SURVIVORS = 70
_TEXT_SURVIVORS = 55
_OWN_TAG_CHANCE = 0.4


class FirstRound:
    def __init__(self, video: Video, memory: Memory, prior: Ints, visible: Mask | None = None) -> None:
        self.reader = memory.reader(video)
        self.document = Document(video, self.reader)
        own = self.reader.phrases(video.tags)
        self.own_keys, firsts = np.unique(self.reader.keys(own), return_index=True)
        self.own_phrases = own[firsts]
        self.own_tags: list[str] = [video.tags[index] for index in firsts.tolist()]
        self.precedent = Precedent(memory, Profile(self.document, memory.footer), self.own_keys, visible)
        self.features = Features(self.precedent, self.own_phrases, prior)
        self.candidates = first_candidates(self.precedent, self.own_keys)
        self.signals, self.vectors = self.features.of(self.candidates)


class SecondRound:
    def __init__(self, first: FirstRound, network: Network) -> None:
        self.first, self.reader = first, first.reader
        chances = chance(network.log_odds(first.signals))
        order = best(chances, len(chances))
        # The text's own phrases always get a hearing, since a channel's fitted network may prize them more.
        from_text = first.candidates.origins[order] == Origin.TEXT
        survivors = order[
            (np.arange(len(order)) < _SURVIVORS) | from_text & (from_text.cumsum() <= _TEXT_SURVIVORS)
        ]
        kept, chances = first.candidates.take(survivors), chances[survivors]

        # The video's own tags are not suggested again, but they are good subjects to build on.
        count = len(first.own_keys)
        own = Candidates(
            first.own_phrases,
            first.own_keys,
            np.full(count, Origin.OWN),
            np.arange(count),
            np.full(count, -1),
        )
        self.subjects = kept.followed_by(own)
        self.subject_chances = np.append(chances, np.full(count, _OWN_TAG_CHANCE, np.float32))
        composed = composed_candidates(
            first.precedent, self.subjects, self._fitness, np.sort(np.append(kept.keys, own.keys))
        )
        signals, vectors = first.features.of(composed)
        self.candidates = kept.followed_by(composed)
        vectors = np.concatenate([first.vectors[survivors], vectors])
        context = context_features(
            first.precedent, self.candidates, vectors, self.subject_chances, first.own_phrases
        )
        self.signals = np.hstack([np.concatenate([first.signals[survivors], signals]), context])

    @cached_property
    def _fitness(self) -> Floats:
        """A subject is a short, likely tag that the video itself names."""
        edges = self.first.document.find(self.subjects.keys)
        named = np.where(edges[:, 1] > edges[:, 0], 1, np.where(edges[:, 3] > edges[:, 0], 0.3, 0.1))
        lengths = np.count_nonzero(self.subjects.phrases, axis=1)
        return np.asarray(self.subject_chances**0.7 * named * np.where(lengths <= 3, 1, 0.5) * (lengths <= 6))
