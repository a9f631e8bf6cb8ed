"""Where candidate tags come from."""

import unicodedata
from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import permutations
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from ..arrays import Floats, Ints, Keys, best, look_up, padded, places, unit
from ..text.grammar import Role
from ..text.reader import PHRASE_WIDTH, Reader
from ..text.words import BLANK, UNSPACED, WordTable
from .patterns import SLOT, common_patterns
from .precedent import VOTES, Precedent

_FROM_TITLE = 70
_FROM_BODY = 110
_FROM_VOCABULARY = 130
_TOPICS = 25
_SUBJECTS = 7
_OWN_PATTERNS = 14
_COMMON_PATTERNS = 6
_VOTE_WORTH = np.array([0 if name == "all" else 0.3 for name in VOTES], np.float32)
_ASSOCIATION_WORTH = np.full(4, 0.3, np.float32)


class Origin(IntEnum):
    TEXT = 0
    VOCABULARY = 1
    TOPIC = 2
    THEME = 3
    NAME = 4
    OWN_PATTERN = 5
    COMMON_PATTERN = 6
    PAIR = 7
    ACRONYM = 8
    RESPELLING = 9
    OWN = 10


class Candidates(NamedTuple):
    """`sources` numbers a candidate within its origin's list; `subjects`, what a composed one builds on."""

    phrases: Ints
    keys: Keys
    origins: Ints
    sources: Ints
    subjects: Ints

    @classmethod
    def gather(cls, reader: Reader, parts: Sequence[tuple[Origin, Ints, Ints]], taken: Keys) -> Self:
        """One candidate for each key that is not taken, from the first part that has it."""
        phrases = np.concatenate([part[1] for part in parts])
        keys = reader.keys(phrases)
        sizes = [len(part[1]) for part in parts]
        origins = np.repeat([part[0] for part in parts], sizes)
        sources = np.concatenate([part[2] for part in parts])
        distinct, firsts = np.unique(keys, return_index=True)
        kept = firsts[(places(taken, distinct) < 0) & (distinct != 0)]
        return cls(phrases[kept], keys[kept], origins[kept], sources[kept], np.full(len(kept), -1))

    def take(self, rows: Ints) -> "Candidates":
        return Candidates(*(column[rows] for column in self))

    def followed_by(self, others: "Candidates") -> "Candidates":
        return Candidates(*map(np.concatenate, zip(self, others, strict=True)))


class Topics:
    """Broad subjects that creators tag and seldom say. English only, since they are matched by meaning."""

    def __init__(self, reader: Reader, pattern_words: Keys) -> None:
        listed = Path(__file__).with_name("broad_topics.txt").read_text(encoding="utf-8")
        self.texts = [topic for line in listed.splitlines() for topic in line.split(", ")]
        self.phrases = reader.phrases(self.texts)
        self.keys = reader.keys(self.phrases)
        self.sorted_keys = np.sort(self.keys)
        # "makeup tutorial" must not be near every tutorial.
        telling = ~np.isin(reader.word_keys(self.phrases), pattern_words) & (self.phrases != BLANK)
        telling |= ~telling.any(axis=1, keepdims=True)
        self.vectors = unit(reader.phrase_vectors(self.phrases * telling))


class Patterns:
    """The words that each pattern puts before and after its subject."""

    def __init__(self, reader: Reader, texts: Sequence[str]) -> None:
        self.texts = texts
        sides = reader.phrases([side for text in texts for side in text.split(SLOT)])
        words = [[word for word in side if word] for side in sides.tolist()]
        self.heads, self.tails = words[::2], words[1::2]
        self.additions = _rows([head + tail for head, tail in zip(self.heads, self.tails, strict=True)])


class Stock:
    """The topics and patterns that every channel in a language shares."""

    def __init__(self, reader: Reader) -> None:
        self.patterns = Patterns(reader, common_patterns(reader.language))
        self.pattern_vectors = unit(reader.phrase_vectors(self.patterns.additions))
        content = reader.grammar[self.patterns.additions][..., 0] != Role.FUNCTION
        self.pattern_words = reader.word_keys(self.patterns.additions) * content
        self.topics = Topics(reader, self.pattern_words) if reader.knows_meaning else None


def stock(reader: Reader) -> Stock:
    return _stock(reader.table, reader.language, reader.channel_language)


@lru_cache(maxsize=64)
def _stock(table: WordTable, language: str, channel_language: str) -> Stock:
    return Stock(Reader(table, language, channel_language))


def _rows(phrases: Sequence[list[int]]) -> Ints:
    rows = [(phrase + [BLANK] * PHRASE_WIDTH)[:PHRASE_WIDTH] for phrase in phrases]
    return np.array(rows, np.int32).reshape(-1, PHRASE_WIDTH)


def _from_text(precedent: Precedent) -> Ints:
    memory, document = precedent.memory, precedent.profile.document
    keys, starts, lengths, promise = precedent.profile.phrases
    in_title = starts < document.title_end
    body = best(promise * ~in_title, 3 * _FROM_BODY)
    videos = look_up(memory.phrases, memory.phrase_videos, keys[body]).max(axis=1)
    body = body[best(promise[body] * (1 - 0.6 * videos / (len(memory.ids) + 3)), _FROM_BODY)]
    chosen = np.append(best(promise * in_title / lengths**0.5, _FROM_TITLE), body)
    return document.phrases(starts[chosen], lengths[chosen])


def _from_vocabulary(precedent: Precedent) -> Ints:
    memory, profile = precedent.memory, precedent.profile
    if not len(precedent.videos):
        return np.zeros(0, int)
    said = np.zeros(len(memory.words) + 1, np.float32)
    said[precedent.word_numbers] = profile.word_weights / (profile.word_weights.max(initial=0) + 1e-6)
    found = memory.tag_words @ (said[:-1] > 0) > 0.99
    promise = (
        precedent.tag_votes @ _VOTE_WORTH
        + precedent.associations @ _ASSOCIATION_WORTH
        + np.maximum(memory.tag_vectors @ profile.vector, 0) ** 2 * 0.5
        + memory.tag_words @ said[:-1] * (0.15 + 0.5 * found)
    )
    return best((promise + 1e-3) * (precedent.tag_uses > 0), _FROM_VOCABULARY)


def channel_names(name: str) -> list[str]:
    parts = [part.strip() for part in name.replace(" - ", "|").split("|") if part.strip()]
    return [*parts, *(part.replace(" ", "") for part in parts if part.count(" ") in (1, 2))]


def first_candidates(precedent: Precedent, own_keys: Keys) -> Candidates:
    """Phrases that exist already: in the text, in the channel's tags and themes, or as a broad topic."""
    memory, profile = precedent.memory, precedent.profile
    reader = profile.document.reader
    text, tags = _from_text(precedent), _from_vocabulary(precedent)
    names = reader.phrases(channel_names(profile.document.video.channel))
    themes = np.arange(min(len(memory.themes), 25 if len(precedent.videos) else 60))
    parts: list[tuple[Origin, Ints, Ints]] = [
        (Origin.VOCABULARY, memory.tag_phrases[tags], tags),
        (Origin.NAME, names, np.arange(len(names))),
        (Origin.TEXT, text, np.arange(len(text))),
    ]
    if topics := stock(reader).topics:
        said = np.isin(topics.phrases, padded(profile.document.words, BLANK), kind="table").all(axis=1)
        nearness = topics.vectors @ (profile.vector + 0.7 * unit(memory.centre) + 0.4 * profile.title_vector)
        chosen = best(nearness + 0.15 * said, _TOPICS * (1 if len(precedent.videos) else 2))
        parts.append((Origin.TOPIC, topics.phrases[chosen], chosen))
    parts.append((Origin.THEME, memory.theme_phrases[themes], themes))
    return Candidates.gather(reader, parts, own_keys)


def _chosen_patterns(precedent: Precedent) -> list[tuple[Origin, int, list[int], list[int]]]:
    memory, profile = precedent.memory, precedent.profile
    reader = profile.document.reader
    votes = precedent.pattern_votes[
        :, [VOTES.index(name) for name in ("all", "recent", "near", "title", "tags")]
    ]
    own = best(votes.sum(axis=1) * (votes[:, 0] > 0), _OWN_PATTERNS).tolist()
    sides = Patterns(reader, [memory.patterns[number] for number in own])
    chosen = [(Origin.OWN_PATTERN, *pattern) for pattern in zip(own, sides.heads, sides.tails, strict=True)]

    shared = stock(reader)
    in_channel = look_up(memory.words, memory.word_videos, shared.pattern_words) / (len(memory.ids) + 2)
    in_video = look_up(profile.words, profile.word_counts, shared.pattern_words) > 0
    support = (in_channel @ [3, 0.5, 0.1, 0] + in_video @ [1, 0.25, 0.05]).max(axis=1, initial=0)
    if reader.knows_meaning:
        support = support + 2 * shared.pattern_vectors @ (profile.vector + unit(memory.centre))
    heads, tails = shared.patterns.heads, shared.patterns.tails
    common = best(support + 0.01, _COMMON_PATTERNS * (1 if own else 2)).tolist()
    return chosen + [(Origin.COMMON_PATTERN, number, heads[number], tails[number]) for number in common]


def without_accents(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFD", text) if not "\u0300" <= c <= "\u036f")


def composed_candidates(precedent: Precedent, known: Candidates, fitness: Floats, taken: Keys) -> Candidates:
    """Phrases that nobody said, built from the known ones that have the most `fitness` as subjects."""
    reader = precedent.profile.document.reader
    table = reader.table
    subjects = best(fitness, _SUBJECTS).tolist()
    words = {subject: [word for word in known.phrases[subject].tolist() if word] for subject in subjects}
    stems = dict(zip(subjects, map(set, reader.word_keys(known.phrases[subjects]).tolist()), strict=True))
    made: list[tuple[Origin, list[int], int, int]] = []
    for rank, (origin, number, head, tail) in enumerate(_chosen_patterns(precedent)):
        added = {*head, *tail}
        made += [
            (origin, head + words[subject] + tail, number, subject)
            for subject in subjects[: _SUBJECTS if rank < 5 else 4]
            if added.isdisjoint(words[subject])
        ]
    made += [
        (Origin.PAIR, words[first] + words[second], second, first)
        for first, second in permutations(subjects, 2)
        if stems[first] & stems[second] <= {0} and len(words[first] + words[second]) <= 6
    ]
    for subject, rows in words.items():
        spelled = [table.words[row] for row in rows]
        if 2 <= len(rows) <= 4 and all(word.isalpha() and not UNSPACED.match(word) for word in spelled):
            made.append((Origin.ACRONYM, [table.row("".join(word[0] for word in spelled))], 0, subject))
        if len(rows) == 2:
            made.append((Origin.RESPELLING, [table.row("".join(spelled))], 0, subject))
        if not "".join(spelled).isascii():
            made.append(
                (Origin.RESPELLING, [table.row(without_accents(word)) for word in spelled], 1, subject)
            )
    origins, phrases, sources, parents = zip(*made, strict=True) if made else ((), (), (), ())
    rows_made = _rows(phrases)
    distinct, firsts = np.unique(keys := reader.keys(rows_made), return_index=True)
    kept = firsts[places(taken, distinct) < 0]
    columns = (np.array(column, int)[kept] for column in (origins, sources, parents))
    return Candidates(rows_made[kept], keys[kept], *columns)
