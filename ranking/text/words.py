"""Splits text into words. Each distinct word is a row number, so later steps work on arrays."""

import unicodedata
from collections.abc import Callable
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import regex

from ..arrays import Ints

BLANK = 0  # the row that pads short phrases
_MOST_PIECES = 400_000
_WORTH_KEEPING = range(1_000, 60_000)  # characters
_TEXTS_KEPT = 1_200

_LETTER = r"\p{L}\p{N}"
_WORD = rf"[{_LETTER}][{_LETTER}\p{{M}}\u200c\u200d--\ufe0f\u20e3]*+(?:['’]t\b|\+\+|(?<=\p{{L}})[+#](?!\w))?"
# A piece is a word with all that stands before it. Pieces repeat, so each is taken apart only once.
# Most are a plain word between spaces, which is matched without looking up Unicode properties.
_PIECE = regex.compile(rf"\G(?: [a-z]++(?= )|[^{_LETTER}]*+{_WORD})", regex.VERSION1)
_SEPARATOR = regex.compile(rf"[^{_LETTER}]*")
UNSPACED = regex.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uff66-\uff9f]")
_SENTENCE_MARKS = frozenset(".!?\n\r。！？।|")


class Gap(IntEnum):
    """What stands before a word, from tightest to widest."""

    DOT = 0  # Node.js, 3.5, R&B
    APOSTROPHE = 1
    NOTHING = 2  # scripts written without spaces
    HYPHEN = 3
    SPACE = 4
    BREAK = 5
    SENTENCE = 6
    HASHTAG = 7


class Case(IntEnum):
    LOWER = 0
    CAPITAL = 1
    MIXED = 2  # iPhone
    UPPER = 3


_TIGHT_GAPS = {
    " ": Gap.SPACE,
    "": Gap.NOTHING,
    **dict.fromkeys(".&_", Gap.DOT),
    **dict.fromkeys("'’", Gap.APOSTROPHE),
    **dict.fromkeys("-‐‑・", Gap.HYPHEN),
}


class Tokens(NamedTuple):
    words: Ints
    gaps: Ints
    cases: Ints
    starts: Ints
    ends: Ints


def _gap(separator: str, word: str) -> Gap:
    if separator in _TIGHT_GAPS:
        return _TIGHT_GAPS[separator]
    if separator in ",:" and word[0].isdigit():
        return Gap.DOT
    if separator.endswith(("#", "＃")):
        return Gap.HASHTAG
    if not _SENTENCE_MARKS.isdisjoint(separator):
        return Gap.SENTENCE
    return Gap.SPACE if separator.isspace() else Gap.BREAK


def _case(word: str) -> Case:
    if word == word.lower():
        return Case.LOWER
    if word[1:] == word[1:].lower():
        return Case.CAPITAL
    return Case.UPPER if word.isupper() else Case.MIXED


def _word_start(piece: str) -> int:
    separator = _SEPARATOR.match(piece)
    return separator.end() if separator else 0


def _segmented(piece: str) -> list[str]:
    if not UNSPACED.search(piece):
        return [piece]
    from icu4py.breakers import WordBreaker

    start = _word_start(piece)
    first, *rest = list(WordBreaker(piece[start:], "und"))
    pieces = [piece[:start] + first]
    for part in rest:
        if part[0].isalnum():
            pieces.append(part)
        else:
            pieces[-1] += part
    return pieces


def _pieces(text: str) -> list[str]:
    pieces: list[str] = _PIECE.findall(text)
    if text.isascii() or not UNSPACED.search(text):
        return pieces
    return [part for piece in pieces for part in _segmented(piece)]


class Memo(dict[str, int]):
    """A cache whose hits cost one plain dictionary lookup."""

    def __init__(self, compute: Callable[[str], int]) -> None:
        self._compute = compute

    def __missing__(self, key: str) -> int:
        self[key] = value = self._compute(key)
        return value


class Column:
    """Facts about the rows of a word table, computed when first asked for."""

    def __init__(self, words: list[str], compute: Callable[[list[str]], Ints], most: int = 1 << 30) -> None:
        self._words, self._compute, self._most = words, compute, most
        self._values = compute([""])
        self._slots = np.zeros(1, np.int32)
        self._used = 1

    def __getitem__(self, rows: Ints) -> Ints:
        if len(self._slots) < len(self._words):
            self._slots = np.pad(
                self._slots, (0, 2 * len(self._words) - len(self._slots)), constant_values=-1
            )
        slots = self._slots.take(rows)
        if slots.size and slots.min() < 0:
            if self._used > self._most:
                self._slots[1:], self._used = -1, 1
            self._fill(np.unique(rows[self._slots.take(rows) < 0]))
            slots = self._slots.take(rows)
        return self._values.take(slots, axis=0)

    def _fill(self, rows: Ints) -> None:
        end = self._used + len(rows)
        self._values = _with_room(self._values, end)
        self._values[self._used : end] = self._compute([self._words[row] for row in rows.tolist()])
        self._slots[rows] = np.arange(self._used, end)
        self._used = end


def _with_room(array: Ints, length: int) -> Ints:
    if length <= len(array):
        return array
    larger = np.empty((length * 3 // 2, *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger


class WordTable:
    """Numbers the words that it reads. A number depends on what was read before: never sort by it."""

    def __init__(self) -> None:
        self.words = [""]
        self._rows = {"": BLANK}
        self._pieces = Memo(self._add_piece)
        self._facts = np.empty((1024, 5), np.int32)
        self._columns: dict[tuple[str, ...], Column] = {}
        self._lists: dict[str, Ints] = {}
        # A backfill reads each video up to three times: to remember it, as a lesson, and to rank it.
        self._numbers_of_long = lru_cache(_TEXTS_KEPT)(self._numbers)

    def _add_piece(self, piece: str) -> int:
        start = _word_start(piece)
        written = piece[start:]
        number = len(self._pieces)
        self._facts = _with_room(self._facts, number + 1)
        self._facts[number] = (
            self.row(written),
            _gap(piece[:start], written),
            _case(written),
            len(written),
            len(piece),
        )
        return number

    @property
    def size(self) -> int:
        return len(self._pieces)

    def row(self, written: str) -> int:
        word = unicodedata.normalize("NFKC", written).lower().replace("’", "'")
        if word not in self._rows:
            self._rows[word] = len(self.words)
            self.words.append(word)
        return self._rows[word]

    def rows_of(self, listed: str) -> Ints:
        """The rows of a fixed, space-separated list of words."""
        if listed not in self._lists:
            self._lists[listed] = np.array([self.row(word) for word in listed.split()])
        return self._lists[listed]

    def _numbers(self, text: str) -> Ints:
        return np.fromiter(map(self._pieces.__getitem__, _pieces(text)), np.int32)

    def split(self, text: str) -> Tokens:
        numbers = self._numbers_of_long(text) if len(text) in _WORTH_KEEPING else self._numbers(text)
        words, gaps, cases, word_lengths, lengths = self._facts.take(numbers, axis=0).T.copy()
        ends = lengths.cumsum()
        return Tokens(words, gaps, cases, ends - word_lengths, ends)

    def column(
        self, name: tuple[str, ...], compute: Callable[[list[str]], Ints], most: int = 1 << 30
    ) -> Column:
        if name not in self._columns:
            self._columns[name] = Column(self.words, compute, most)
        return self._columns[name]


_table = WordTable()


def word_table() -> WordTable:
    """The process's table. A full one is replaced, and goes when the last model that uses it does."""
    global _table
    if _table.size > _MOST_PIECES:
        _table = WordTable()
    return _table
