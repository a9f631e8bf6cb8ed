"""A channel's stored model: what each of its videos said and how it was tagged.

Tags are kept by video, so that any video can be left out of the sums: none may vote for itself.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

import msgspec
import numpy as np
from scipy.sparse import csr_array

from ...schema.records import Video
from ..archive import pack
from ..arrays import Floats, Ints, Mask, joined, places, running_total, unit
from ..doc2vec import ParagraphVectors
from ..text.languages import video_language
from ..text.reader import Reader
from ..text.words import WordTable, word_table
from .network import Network

_FEWEST_FOR_STANDING = 4
_STRIP = 256


class Rows(msgspec.Struct, array_like=True):
    """A sparse matrix with a row for each video."""

    starts: np.ndarray
    columns: np.ndarray
    values: np.ndarray | None = None

    @classmethod
    def of(cls, columns: Sequence[Ints], values: Sequence[Floats] | None = None) -> Self:
        starts = running_total(np.array([len(row) for row in columns], np.int32))
        return cls(starts, joined(columns, np.int32), None if values is None else joined(values, np.float32))

    def row(self, video: int) -> Ints:
        return self.columns[self.starts[video] : self.starts[video + 1]]

    def row_values(self, video: int) -> Floats:
        assert self.values is not None
        return self.values[self.starts[video] : self.starts[video + 1]]

    def matrix(self, width: int) -> csr_array:
        values = np.ones(len(self.columns), np.float32) if self.values is None else self.values
        return csr_array((values, self.columns, self.starts), shape=(len(self.starts) - 1, width))


class Memory(msgspec.Struct, dict=True):
    version: str
    language: str
    ids: list[str]
    titles: list[str]
    checksums: list[int]  # of the text, to tell whether a video is still the one that was read
    days: np.ndarray  # of publication; NaN where unknown
    habits: np.ndarray  # by video: how its tags relate to its text
    vectors: np.ndarray
    paragraphs: ParagraphVectors | None

    words: np.ndarray  # sorted keys
    word_videos: np.ndarray  # how many videos have each in title, description, transcript, anywhere
    terms: Rows  # TF-IDF over words
    title_words: Rows
    phrases: np.ndarray  # sorted keys of those that several videos share
    phrase_videos: np.ndarray
    footer: np.ndarray
    themes: list[str]  # the phrases that run through the channel

    tag_keys: np.ndarray  # sorted
    tag_texts: list[str]
    patterns: list[str]
    uses: Rows  # columns: tags, then words of tags, then patterns
    outcomes: Rows  # columns: see `tally` in remember.py
    decided: np.ndarray  # sorted keys of the suggestions that a person approved or rejected
    verdicts: np.ndarray  # how often each was approved and rejected
    fitted: list[Network] = []  # the shipped network, fitted to this channel

    def to_bytes(self) -> bytes:
        return pack(self, self.version)

    @cached_property
    def table(self) -> WordTable:
        return word_table()

    def reader(self, video: Video) -> Reader:
        language = video_language(video, self.language)
        return Reader(self.table, language, self.language if self.ids else language)

    @cached_property
    def own_reader(self) -> Reader:
        return Reader(self.table, self.language, self.language)

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {video_id: number for number, video_id in enumerate(self.ids)}

    @cached_property
    def tagged(self) -> Ints:
        return np.asarray(self.habits[:, 0] > 0)

    @cached_property
    def tag_counts(self) -> Ints:
        columns, tags = self.uses.columns, len(self.tag_keys)
        return np.bincount(columns[columns < tags], minlength=tags)

    @cached_property
    def tag_phrases(self) -> Ints:
        return self.own_reader.phrases(self.tag_texts)

    @cached_property
    def tag_vectors(self) -> Floats:
        return unit(self.own_reader.phrase_vectors(self.tag_phrases))

    @cached_property
    def tag_words(self) -> csr_array:
        """A row for each tag, in which its first five words have equal shares."""
        numbers = places(self.words, self.own_reader.word_keys(self.tag_phrases[:, :5]))
        tags, slots = np.nonzero(numbers >= 0)
        shares = (1 / np.bincount(tags)[tags]).astype(np.float32)
        return csr_array((shares, (tags, numbers[tags, slots])), shape=(len(numbers), len(self.words)))

    @cached_property
    def tagging_vectors(self) -> Floats:
        """For each video, the sum of its tags' vectors."""
        return np.asarray(self.tag_users.T @ self.tag_vectors)

    @cached_property
    def theme_phrases(self) -> Ints:
        return self.own_reader.phrases(self.themes)

    @cached_property
    def centre(self) -> Floats:
        return np.asarray(self.vectors.sum(axis=0, dtype=np.float32) / max(1, len(self.ids)))

    @cached_property
    def centred_vectors(self) -> Floats:
        return unit(self.vectors - 0.8 * self.centre)

    @cached_property
    def rarity(self) -> Floats:
        return channel_rarity(self.word_videos[:, 3], len(self.ids))

    @cached_property
    def term_matrix(self) -> csr_array:
        return self.terms.matrix(len(self.words))

    @cached_property
    def title_matrix(self) -> csr_array:
        return self.title_words.matrix(len(self.words))

    @cached_property
    def title_lengths(self) -> Floats:
        return np.asarray(np.sqrt(self.title_matrix @ self.rarity**2) + 1e-6)

    @cached_property
    def use_matrix(self) -> csr_array:
        return self.uses.matrix(len(self.tag_keys) + len(self.words) + len(self.patterns))

    @cached_property
    def users(self) -> csr_array:
        """`use_matrix`, turned so that a row lists the videos."""
        return self.use_matrix.T.tocsr()

    @cached_property
    def tag_users(self) -> csr_array:
        return self.users[: len(self.tag_keys)]

    @cached_property
    def title_users(self) -> csr_array:
        return self.title_matrix.T.tocsr()

    @cached_property
    def outcome_totals(self) -> Floats:
        width = 4 * len(self.tag_keys) + 4 * len(self.words)
        return np.bincount(self.outcomes.columns, minlength=width).astype(np.float32)

    @cached_property
    def kernel(self) -> Floats:
        """The similarity of every two videos, in strips, since its parts are several times its size."""
        paragraphs = self.paragraphs.vectors if self.paragraphs else None
        kernel = np.empty((len(self.ids), len(self.ids)), np.float32)
        for start in range(0, len(kernel), _STRIP):
            rows = slice(start, start + _STRIP)
            kernel[rows] = blend(
                (self.term_matrix[rows] @ self.term_matrix.T).toarray(),
                self.centred_vectors[rows] @ self.centred_vectors.T,
                None if paragraphs is None else paragraphs[rows] @ paragraphs.T,
            )
        return kernel


def is_standing(uses: Floats, tagged_videos: int) -> Mask:
    """Whether the channel puts a tag on most of its videos."""
    return np.asarray((uses > tagged_videos / 2) & (tagged_videos >= _FEWEST_FOR_STANDING))


def channel_rarity(videos_with: Floats, videos: int) -> Floats:
    return np.asarray(np.log((videos + 2) / (np.maximum(videos_with, 1) + 0.5)), np.float32)


def blend(by_terms: Floats, by_vectors: Floats, by_paragraphs: Floats | None) -> Floats:
    if by_paragraphs is None:
        return np.asarray(0.65 * by_terms + 0.35 * by_vectors)
    return np.asarray(0.55 * by_terms + 0.3 * by_vectors + 0.15 * by_paragraphs)
