"""What a video's own text says: its weighted words, its phrases and its place in vector space."""

from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints, Keys, after, before, best, running_total, unit
from ..text.document import Document
from ..text.grammar import Role
from ..text.reader import KEY_MASK
from ..text.words import Gap
from .advertising import find_advertising

TITLE, DESCRIPTION, TRANSCRIPT = range(3)
_VECTOR_WORDS = 120
_LEAD_WORDS = 80  # a description says what the video is about first, and advertises later


class Profile:
    def __init__(self, document: Document, footer: Keys) -> None:
        self.document = document
        self.advertising = find_advertising(document, footer)
        self.words, firsts, self.word_numbers = np.unique(
            document.word_keys, return_index=True, return_inverse=True
        )
        self.word_rows = document.words[firsts]
        places = np.arange(document.length)
        fields = (places >= document.title_end).astype(int) + (places >= document.description_end)
        counts = np.bincount(self.word_numbers * 3 + fields, minlength=3 * len(self.words))
        self.word_counts = counts.reshape(-1, 3).astype(np.float32)

        emphasis = np.where(
            fields == DESCRIPTION, np.where(places < document.title_end + _LEAD_WORDS, 2, 0.5), 1
        )
        emphasis[: document.title_end] = 8 if document.length > document.description_end else 3
        self.emphasis = emphasis * ~self.advertising
        self.rarity = np.minimum(6.5 - document.zipf, 4).clip(0.1) * document.content
        mass = np.bincount(self.word_numbers, self.emphasis * self.rarity, len(self.words))
        self.word_weights = np.sqrt(mass * self.rarity[firsts]).astype(np.float32)

    @cached_property
    def vector(self) -> Floats:
        top = best(self.word_weights, _VECTOR_WORDS)
        vectors = unit(self.document.reader.vectors[self.word_rows[top]])
        return unit(self.word_weights[top] ** 1.5 @ vectors)

    @cached_property
    def title_vector(self) -> Floats:
        document = self.document
        return unit(document.reader.vectors[document.words[: document.title_end]].sum(axis=0))

    @cached_property
    def phrases(self) -> tuple[Keys, Ints, Ints, Floats]:
        """Each distinct well-formed phrase: key, first start, length, and a rough measure of its promise."""
        document = self.document
        packed, starts, lengths = (part[document.well_formed] for part in document.occurrences)
        keys = packed & KEY_MASK
        firsts = np.flatnonzero(keys != before(keys))
        if not len(firsts):
            return keys, starts, lengths, np.zeros(0)
        lasts = starts + lengths - 1
        nominal = document.roles >= Role.GERUND
        opens = ~before(nominal) | (document.gaps >= Gap.BREAK)
        closes = ~after(nominal) | (document.next_gaps >= Gap.BREAK)
        others = running_total(~nominal)
        inner = others[lasts + 1] - others[starts]
        shape = (0.5 + 0.5 * opens[starts] + 0.5 * closes[lasts]) * np.where(inner, 0.25 / lengths, 1)
        mass = np.add.reduceat(self.emphasis[starts] * shape * np.where(nominal[lasts], 1, 0.3), firsts)
        starts, lengths = starts[firsts], lengths[firsts]
        rarity = running_total(self.rarity)
        promise = np.sqrt(mass) * (0.7 + (rarity[starts + lengths] - rarity[starts]) / lengths**0.75)
        return keys[firsts], starts, lengths, promise
