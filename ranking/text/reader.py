"""Reads text in one language. A phrase is a row of word numbers; its key is a hash of its stems."""

from collections.abc import Sequence
from functools import partial
from hashlib import blake2b

import numpy as np

from ..arrays import Floats, Ints, Keys, padded, range_sums, running_total
from .grammar import describe
from .languages import ENGLISH, stemmer
from .vectors import meaning_vectors, spelling_vectors
from .words import BLANK, UNSPACED, Memo, Tokens, WordTable

PHRASE_WIDTH = 10
# A key leaves its low bits free, so that a document can sort keys and places as one number.
PLACE_BITS = 24
KEY_MASK = np.uint64((1 << 64) - (1 << PLACE_BITS))
_MULTIPLIER = 0x9E3779B97F4A7C15
_MODULUS = 1 << 64
_VECTORS_KEPT = 60_000


def _digest(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest())


_letter_hashes = Memo(_digest)


def _by_letters(word: str) -> tuple[int, int]:
    value = 0
    for letter in word:
        value = (value * _MULTIPLIER + _letter_hashes[letter]) % _MODULUS
    return value, pow(_MULTIPLIER, len(word), _MODULUS)


def _stem_hashes(language: str, words: list[str]) -> Keys:
    """Unspaced scripts are hashed by letter, so a phrase has one key however it was segmented."""
    stems = stemmer(language)(words)
    hashes = [
        _by_letters(word)
        if not word or UNSPACED.match(word)
        else (_digest(" " + (stem or word)), _MULTIPLIER)
        for word, stem in zip(words, stems, strict=True)
    ]
    return np.array(hashes, np.uint64)


def _letter_by_letter(words: list[str]) -> Keys:
    return np.array([_by_letters(word) for word in words], np.uint64)


def _initials(words: list[str]) -> Keys:
    return _letter_by_letter([word[:1] for word in words])


def phrase_keys(hashes: Keys) -> Keys:
    """Combine the (value, shift) pairs of each phrase's words."""
    keys = hashes[:, 0, 0]
    for place in range(1, hashes.shape[1]):
        keys = keys * hashes[:, place, 1] + hashes[:, place, 0]
    return keys & KEY_MASK


def spans(words: Ints, starts: Ints, lengths: Ints) -> Ints:
    """The phrases that start at these places."""
    steps = np.arange(PHRASE_WIDTH)
    taken = padded(words, BLANK).take(starts[:, None] + steps, mode="clip")
    return np.where(steps < lengths[:, None], taken, BLANK)


class Reader:
    """Stems and vectors follow the channel's language, so that keys compare across its videos."""

    def __init__(self, table: WordTable, language: str, channel_language: str) -> None:
        self.table = table
        self.language, self.channel_language = language, channel_language
        self.knows_meaning = language == channel_language == ENGLISH
        self.stems = table.column(("stems", channel_language), partial(_stem_hashes, channel_language))
        self.letters = table.column(("letters",), _letter_by_letter)
        self.initials = table.column(("initials",), _initials)
        self.grammar = table.column(("grammar", language), partial(describe, language))
        embed = meaning_vectors if self.knows_meaning else spelling_vectors
        self.vectors = table.column((embed.__name__,), embed, _VECTORS_KEPT)

    def split_all(self, texts: Sequence[str]) -> tuple[str, Tokens, Ints]:
        """The texts joined, their tokens, and the token at which each text starts and the last one ends."""
        text = "".join(f"\n{part}" for part in texts)
        tokens = self.table.split(text)
        return text, tokens, tokens.starts.searchsorted(np.cumsum([0, *(len(part) + 1 for part in texts)]))

    def phrases(self, texts: Sequence[str]) -> Ints:
        _, tokens, bounds = self.split_all(texts)
        return spans(tokens.words, bounds[:-1], np.diff(bounds))

    def keys(self, phrases: Ints) -> Keys:
        return phrase_keys(self.stems[phrases])

    def word_keys(self, words: Ints) -> Keys:
        return self.stems[words][..., 0] & KEY_MASK

    def phrase_vectors(self, phrases: Ints) -> Floats:
        filled = phrases != BLANK
        return range_sums(self.vectors[phrases[filled]], running_total(filled.sum(axis=1)))

    def spellings(self, phrases: Ints) -> Keys:
        """Keys of the bare letters, which "Crash Course" shares with #crashcourse."""
        return phrase_keys(self.letters[phrases])
