"""A video's title, description and transcript as one run of words, with an index of its phrases."""

import re
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...schema.records import Video
from ..arrays import Ints, Keys, Mask, after, before
from .grammar import Role
from .languages import ENGLISH
from .reader import KEY_MASK, PLACE_BITS, Reader, spans
from .words import Case, Gap

LONGEST_IN_TITLE = 8
LONGEST_IN_BODY = 5
_LENGTH_BITS = 3
# So that every word's place fits into its bits.
_MOST_CHARACTERS = (1 << (PLACE_BITS - _LENGTH_BITS)) - 20_000
_MOST_DESCRIPTION = 5000  # YouTube's limit
_LINK = re.compile(
    r"https?://[!-~]+|(?<![\w.-])(?:www\.[!-~]+|[\w.+-]{0,64}@[\w.-]+"
    r"|[\w.-]{1,64}\.(?:com|org|ly|gg|tv|co)\b[!-~]*)",
    re.ASCII,
)
LINK_MARK = "\x01"
NEGATIONS = "no non anti"
_ELIDING = {"fr", "it", "ca"}  # l'histoire
_BEFORE_VERBS = "to will can could would should must may might i we you they he she ll don't can't"
_BEFORE_NOUNS = "the a an my your our their his its of"


class Occurrences(NamedTuple):
    """Every run of words, sorted by key and then by place."""

    packed: Keys
    starts: Ints
    lengths: Ints


class Document:
    def __init__(self, video: Video, reader: Reader, most_transcript: int = _MOST_CHARACTERS) -> None:
        self.video, self.reader = video, reader
        title = _unlinked(video.title[:_MOST_DESCRIPTION])
        description = _unlinked(video.description[:_MOST_DESCRIPTION])
        if reader.language == ENGLISH:  # "Drag & Drop" is one phrase
            title, description = title.replace(" & ", " and "), description.replace(" & ", " and ")
        transcript = video.transcript.text[:most_transcript] if video.transcript else ""
        self.text, tokens, self.bounds = reader.split_all([title, description, transcript])
        self.words, self.gaps, self.cases, self.starts, self.ends = tokens
        self.transcript_offset = len(self.text) - len(transcript)
        self.title_end, self.description_end, self.length = self.bounds[1:].tolist()
        self.hashes = reader.stems[self.words]
        self.word_keys = self.hashes[:, 0] & KEY_MASK
        listed_roles, self.zipf, self.letters = reader.grammar[self.words].T
        self.roles = self._in_context(listed_roles.astype(np.int8))
        self.content = self.roles != Role.FUNCTION

    def _in_context(self, roles: Ints) -> Ints:
        # An acronym can look like a function word: IT, US, WHO.
        shouted = self.cases == Case.UPPER
        alone = shouted & ~after(shouted) & ~before(shouted)
        roles[alone & (roles == Role.FUNCTION) & (self.zipf < 6.1)] = Role.NAME
        if self.reader.language != ENGLISH:
            return roles
        previous = np.where(self.gaps == Gap.SPACE, before(self.words), 0)
        roles[(roles == Role.NOUN) & self._among(previous, _BEFORE_VERBS)] = Role.VERB
        after_determiner = self._among(previous, _BEFORE_NOUNS)
        roles[after_determiner & ((roles == Role.VERB) | (roles == Role.GERUND))] = Role.NOUN
        roles[(roles == Role.PARTICIPLE) & (after_determiner | (self.gaps == Gap.HYPHEN))] = Role.ADJECTIVE
        after_noun = before(roles >= Role.NOUN) & (previous != 0)
        roles[(roles == Role.GERUND) & after_noun & ~after(roles >= Role.ADJECTIVE)] = Role.NOUN
        return roles

    def _among(self, words: Ints, listed: str) -> Mask:
        rows = self.reader.table.rows_of(listed)
        chosen = np.zeros(rows.max() + 2, bool)
        chosen[rows] = True
        return chosen.take(words, mode="clip")

    def says(self, listed: str) -> Mask:
        """Where any of these space-separated words stands."""
        return self._among(self.words, listed)

    @cached_property
    def next_gaps(self) -> Ints:
        return after(self.gaps, Gap.SENTENCE)

    @cached_property
    def clauses(self) -> Ints:
        """Words share a number when no punctuation parts them."""
        return np.cumsum((self.gaps >= Gap.BREAK) | (before(self.gaps) == Gap.HASHTAG) & ~self._in_title)

    @cached_property
    def _in_title(self) -> Mask:
        return np.asarray(np.arange(self.length) < self.title_end)

    @cached_property
    def can_start(self) -> Mask:
        """Where a phrase can start without cutting a word such as Node.js or O'Brien."""
        tightest = Gap.APOSTROPHE if self.reader.language in _ELIDING else Gap.NOTHING
        return np.asarray(self.gaps >= tightest)

    @cached_property
    def can_end(self) -> Mask:
        return np.asarray(self.next_gaps > Gap.DOT)

    @cached_property
    def occurrences(self) -> Occurrences:
        values, shifts = self.hashes.T
        places = np.arange(self.length, dtype=np.uint64) << np.uint64(_LENGTH_BITS)
        keys, parts = values, []
        for extra in range(LONGEST_IN_TITLE):
            count = max(0, (self.length if extra < LONGEST_IN_BODY else self.title_end) - extra)
            if extra:
                keys = keys[:count] * shifts[extra : extra + count] + values[extra : extra + count]
            part = keys & KEY_MASK | places[:count] | np.uint64(extra)
            # A run may cross punctuation in the title ("Artist - Song"), and nowhere else.
            whole = self.clauses[:count] == self.clauses[extra : extra + count]
            parts.append(part[whole | self._in_title[extra : extra + count]])
        packed = np.concatenate(parts)
        packed.sort()
        low = (packed & ~KEY_MASK).astype(np.int64)
        return Occurrences(packed, low >> _LENGTH_BITS, (low & (1 << _LENGTH_BITS) - 1) + 1)

    def find(self, keys: Keys) -> Ints:
        """For each key, where its occurrences in the title, description and transcript begin, and all end."""
        edges = self.bounds.astype(np.uint64) << np.uint64(_LENGTH_BITS)
        return np.asarray(self.occurrences.packed.searchsorted(keys[:, None] | edges))

    @cached_property
    def _negated(self) -> Mask:
        """Where a phrase would say the opposite of the text: the "knead bread" of "no-knead bread"."""
        joined = self.gaps <= (Gap.SPACE if self.reader.language == ENGLISH else Gap.HYPHEN)
        negated = before(self.says(NEGATIONS)) & joined
        lone_adjective = negated & (self.roles == Role.ADJECTIVE) & (self.gaps == Gap.SPACE)
        return np.asarray(negated | before(lone_adjective) & joined)  # "no special flour"

    @cached_property
    def well_formed(self) -> Mask:
        """The occurrences that could be a tag: whole words, with no function word at either end."""
        _, starts, lengths = self.occurrences
        lasts = starts + lengths - 1
        opens = self.can_start & self.content & ~self._negated
        # A title's clause may open with one: "How to knit", "Los Tigres del Norte".
        asks = self.says("how what")
        opens_longer = opens | self._in_title & ((self.gaps >= Gap.BREAK) | asks)
        lone = opens & (self.roles != Role.NUMBER) & ((self.letters > 1) | (self.gaps == Gap.NOTHING))
        lone |= opens & self._in_title & (self.letters == 4)
        starts_well = np.where(lengths == 1, lone[starts], opens_longer[starts])
        starts_well &= (lengths > 2) | ~asks[starts]
        return np.asarray(starts_well & (self.can_end & self.content)[lasts])

    @cached_property
    def noun_phrases(self) -> tuple[Ints, Ints]:
        """Starts and lengths of the longest runs of nouns and adjectives."""
        nominal = self.roles >= Role.ADJECTIVE
        nominal |= (self.gaps <= Gap.HYPHEN) & (self.roles == Role.NUMBER) & before(nominal)
        continues = nominal & before(nominal) & (self.clauses == before(self.clauses))
        starts = np.flatnonzero(nominal & ~continues)
        lasts = np.flatnonzero(nominal & ~after(continues))
        return starts, lasts - starts + 1

    def phrases(self, starts: Ints, lengths: Ints) -> Ints:
        return spans(self.words, starts, lengths)

    def written(self, start: int, length: int) -> str:
        return self.text[self.starts[start] : self.ends[start + length - 1]].replace("\xa0", " ")


def _unlinked(text: str) -> str:
    return _LINK.sub(LINK_MARK, text) if "." in text or "@" in text else text
