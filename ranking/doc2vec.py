"""gensim's Doc2Vec, made repeatable and stored as plain arrays."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import msgspec
import numpy as np

from .arrays import Floats, Keys, joined, places, unit
from .text.document import Document
from .text.grammar import Role

FEWEST_VIDEOS = 20
_FEWEST_WORDS = 25  # a video, on average: titles alone teach it nothing
_MOST_WORDS = 600
_DIMENSIONS = 64
_EPOCHS = 12
_LEARNING_RATE = 0.08
_RAREST = 3


def training_words(document: Document) -> Keys:
    """Stems of the words that carry the subject, spread over the whole text."""
    keys = document.word_keys[(document.roles >= Role.GERUND) & (document.zipf < 5.5)]
    return np.asarray(keys[np.linspace(0, len(keys) - 1, min(len(keys), _MOST_WORDS)).astype(int)])


def numbered(vocabulary: Keys, words: Keys) -> list[int]:
    """gensim takes any hashable word, and small numbers are the cheapest."""
    numbers = places(vocabulary, words)
    return numbers[numbers >= 0].tolist()  # type: ignore[no-any-return]


def count_words(texts: Sequence[Keys]) -> tuple[Keys, Keys]:
    vocabulary, counts = np.unique(joined(texts, np.uint64), return_counts=True)
    return vocabulary[counts >= _RAREST], counts[counts >= _RAREST]


def _untrained(counts: Keys) -> Any:
    from gensim.models import Doc2Vec

    model = Doc2Vec(dm=0, vector_size=_DIMENSIONS, min_count=1, sample=0, negative=3, workers=1, seed=1)
    model.build_vocab_from_freq(dict(enumerate(counts.tolist())))
    return model


def _fit(model: Any, texts: list[list[int]], *, learn_words: bool) -> Floats:
    """gensim's own loops seed from `hash` and run threads; its inner step does neither."""
    from gensim.models.doc2vec_inner import train_document_dbow

    model.random = np.random.RandomState(1)
    vectors = (model.random.rand(len(texts), _DIMENSIONS).astype(np.float32) - 0.5) / _DIMENSIONS
    work, unlocked = np.zeros(_DIMENSIONS, np.float32), np.ones(1, np.float32)
    for rate in np.linspace(_LEARNING_RATE, _LEARNING_RATE / _EPOCHS, _EPOCHS):
        for index in model.random.permutation(len(texts)).tolist():
            train_document_dbow(
                model,
                texts[index],
                [index],
                rate,
                work,
                learn_hidden=learn_words,
                doctag_vectors=vectors,
                doctags_lockf=unlocked,
            )
    return np.asarray(vectors)


class ParagraphVectors(msgspec.Struct, dict=True):
    """Distributed bag of words (Le and Mikolov 2014) over one channel's videos."""

    vocabulary: np.ndarray
    counts: np.ndarray
    output_weights: np.ndarray
    centre: np.ndarray
    vectors: np.ndarray  # a unit vector for each video, centred; zero for a video without known words

    @classmethod
    def train(cls, texts: Sequence[Keys]) -> "ParagraphVectors | None":
        if len(texts) < FEWEST_VIDEOS or sum(map(len, texts)) < _FEWEST_WORDS * len(texts):
            return None
        vocabulary, counts = count_words(texts)
        if len(vocabulary) < _FEWEST_WORDS:
            return None
        model = _untrained(counts)
        words = [numbered(vocabulary, text) for text in texts]
        vectors = _fit(model, words, learn_words=True)
        centre = vectors.mean(axis=0)
        known = np.array([[bool(text)] for text in words])
        return cls(vocabulary, counts, model.syn1neg, centre, unit(vectors - centre) * known)

    @cached_property
    def _model(self) -> Any:
        model = _untrained(self.counts)
        model.syn1neg = self.output_weights.copy()
        return model

    def infer(self, text: Keys) -> Floats:
        if not (words := numbered(self.vocabulary, text)):
            return np.zeros(_DIMENSIONS, np.float32)
        return unit(_fit(self._model, [words], learn_words=False)[0] - self.centre)
