"""Reads a channel's videos into its memory."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np

from ...schema.records import Video
from ..arrays import Floats, Ints, Keys, Mask, best, joined, padded, places, rows_at, running_total, unit
from ..doc2vec import ParagraphVectors, training_words
from ..tag_rules import tag_problem
from ..text.document import Document
from ..text.grammar import Role
from ..text.languages import channel_language, video_language
from ..text.reader import KEY_MASK, PHRASE_WIDTH, Reader, spans
from ..text.vectors import DIMENSIONS
from ..text.words import BLANK, word_table
from ..training_set import MOST_TRAINING_CHARACTERS, training_reach
from .advertising import find_footer
from .memory import Memory, Rows, channel_rarity
from .patterns import patterns_in
from .profile import TITLE, Profile

HABITS = 16
LENGTH_CLASSES = 4  # phrases of one, two, three and more words
_TERMS_A_VIDEO = 300
_THEMES_A_VIDEO = 25
_THEMES = 60


def text_checksum(video: Video) -> int:
    speech = video.transcript.text[:MOST_TRAINING_CHARACTERS] if video.transcript else ""
    return crc32(f"{video.title}\0{video.description}\0{speech}".encode(errors="replace"))


def publication_day(video: Video) -> float:
    return video.published_at.timestamp() / 86400 if video.published_at else np.nan


class Vocabulary:
    """The channel's tags, each under its commonest spelling, sorted by key."""

    def __init__(self, videos: Sequence[Video], reader: Reader) -> None:
        uses = Counter(tag.strip() for video in videos for tag in video.tags)
        written = sorted((tag for tag in uses if not tag_problem(tag)), key=lambda tag: (-uses[tag], tag))
        _, tokens, bounds = reader.split_all(written)
        phrases = spans(tokens.words, bounds[:-1], np.diff(bounds))
        worded = np.flatnonzero(phrases[:, 0] != BLANK)
        self.keys, firsts, numbers = np.unique(
            reader.keys(phrases[worded]), return_index=True, return_inverse=True
        )
        self.numbers = dict(zip([written[index] for index in worded.tolist()], numbers.tolist(), strict=True))
        chosen = worded[firsts]
        self.texts = [written[index] for index in chosen.tolist()]
        self.word_keys = reader.word_keys(phrases[chosen])
        self.lengths = np.count_nonzero(self.word_keys, axis=1)
        self._content = (reader.grammar[phrases[chosen]][..., 0] != Role.FUNCTION).tolist()
        origins = running_total(np.array([len(tag) + 1 for tag in written], int))[chosen] + 1
        self._origins, self._firsts = origins.tolist(), bounds[chosen].tolist()
        self._starts, self._ends = tokens.starts.tolist(), tokens.ends.tolist()

    def of(self, video: Video) -> Ints:
        return np.array(sorted({self.numbers.get(tag.strip(), -1) for tag in video.tags} - {-1}), int)

    def patterns(self, tags: Ints, in_title: Mask) -> list[str]:
        """A pattern for each way in which one of these tags adds to words of the title."""
        found: list[str] = []
        lengths = self.lengths[tags]
        for tag, length, inside in zip(tags.tolist(), lengths.tolist(), in_title.tolist(), strict=True):
            if 1 < length < PHRASE_WIDTH and any(inside):
                first, origin = self._firsts[tag], self._origins[tag]
                edges = [
                    (self._starts[i] - origin, self._ends[i] - origin) for i in range(first, first + length)
                ]
                found += patterns_in(self.texts[tag], edges, inside[:length], self._content[tag])
        return found


class Reading(NamedTuple):
    """What is kept of one video while the others are read."""

    words: Keys
    word_fields: Mask
    word_weights: Floats
    phrases: Keys  # with the field in the low bits
    vector: Floats
    paragraph: Keys
    tags: Ints
    mentioned: Ints
    titled: Ints
    patterns: list[str]
    habits: list[float]


def _habits(
    document: Document, vocabulary: Vocabulary, tags: Ints, in_title: Mask, patterns: int
) -> list[float]:
    if not len(tags):
        return [0.0] * HABITS
    edges = document.find(vocabulary.keys[tags])
    titled, mentioned = edges[:, 1] > edges[:, 0], edges[:, 3] > edges[:, 0]
    lengths = vocabulary.lengths[tags]
    classes = np.minimum(lengths, LENGTH_CLASSES) - 1
    _, starts, offered_lengths = document.occurrences
    offered = offered_lengths[document.well_formed & (starts < document.title_end)]
    offered_counts = np.bincount(np.minimum(offered, LENGTH_CLASSES) - 1, minlength=LENGTH_CLASSES)
    covered = in_title.sum(axis=1) / lengths
    return [
        len(tags),
        titled.sum(),
        mentioned.sum(),
        (edges[:, 2] > edges[:, 1]).sum(),
        ((covered == 1) & ~titled).sum(),
        ((covered > 0) & (covered < 1)).sum(),
        patterns,
        covered.sum(),
        *np.bincount(classes, minlength=LENGTH_CLASSES) / len(tags),
        *np.bincount(classes[titled], minlength=LENGTH_CLASSES) / (offered_counts + 0.5),
    ]


def _read(profile: Profile, vocabulary: Vocabulary, comparable: bool) -> Reading:
    document = profile.document
    packed, starts, _ = document.occurrences
    keys = packed & KEY_MASK
    fields = (starts >= document.title_end).astype(np.uint64) + (starts >= document.description_end)
    marked = (keys | fields)[document.well_formed]
    marked = marked[np.diff(marked, prepend=np.uint64(0)) != 0]
    known = places(vocabulary.keys, keys)
    tags = vocabulary.of(document.video)
    title_words = profile.words[profile.word_counts[:, TITLE] > 0]
    in_title = places(title_words, vocabulary.word_keys[tags]) >= 0
    patterns = vocabulary.patterns(tags, in_title)
    return Reading(
        profile.words,
        profile.word_counts > 0,
        profile.word_weights,
        marked,
        profile.vector if comparable else np.zeros(DIMENSIONS, np.float32),
        training_words(document),
        tags,
        np.unique(known[known >= 0]),
        np.unique(known[(known >= 0) & (fields == TITLE)]),
        sorted(set(patterns)),
        _habits(document, vocabulary, tags, in_title, len(patterns)),
    )


def _shared_phrases(readings: Sequence[Reading]) -> tuple[Keys, Ints]:
    marked, counts = np.unique(
        joined((reading.phrases for reading in readings), np.uint64), return_counts=True
    )
    marked, counts = marked[counts > 1], counts[counts > 1]
    keys, rows = np.unique(marked & KEY_MASK, return_inverse=True)
    videos = np.zeros((len(keys), 3), np.uint16)
    videos[rows, (marked & ~KEY_MASK).astype(int)] = counts
    return keys, videos


class _Themes:
    """Collects the phrases that stand out in many videos."""

    def __init__(self) -> None:
        self._weights: defaultdict[int, float] = defaultdict(float)
        self._forms: defaultdict[int, list[str]] = defaultdict(list)

    def add(self, profile: Profile) -> None:
        keys, starts, lengths, promise = profile.phrases
        top = best(promise * (lengths <= 3), _THEMES_A_VIDEO)
        for rank, (key, start, length) in enumerate(
            zip(keys[top].tolist(), starts[top].tolist(), lengths[top].tolist(), strict=True)
        ):
            self._weights[key] += length**0.5 / (rank + 10)
            self._forms[key].append(profile.document.written(start, length))

    def texts(self) -> list[str]:
        shared = [key for key, forms in self._forms.items() if len(forms) > 1]
        top = sorted(shared, key=lambda key: (-self._weights[key], key))[:_THEMES]
        return [Counter(self._forms[key]).most_common(1)[0][0] for key in top]


def _verdicts(videos: Sequence[Video], reader: Reader) -> tuple[Keys, Ints]:
    approved = [tag for video in videos for tag in video.approved]
    rejected = [tag for video in videos for tag in video.rejected]
    if not approved and not rejected:
        return np.empty(0, np.uint64), np.empty((0, 2), np.int32)
    keys, rows = np.unique(reader.keys(reader.phrases(approved + rejected)), return_inverse=True)
    counts = np.zeros((len(keys), 2), np.int32)
    np.add.at(counts, (rows, np.repeat([0, 1], [len(approved), len(rejected)])), 1)
    return keys, counts


def top_terms(numbers: Ints, weights: Floats, videos_with: Ints, videos: int) -> tuple[Ints, Floats]:
    """A video's weightiest words as a unit TF-IDF vector. Number -1 is a word that no other video has."""
    weighted = weights * np.sqrt(channel_rarity(rows_at(videos_with, numbers), videos))
    top = best(weighted, _TERMS_A_VIDEO)
    values = unit(weighted[top])
    known = numbers[top] >= 0
    return numbers[top][known], values[known]


def tally(reading: Reading, numbers: Ints, tag_words: Ints, tags: int, words: int) -> Ints:
    """Columns for: a tag is in the text, and used; in the title, and used; then the same four for words."""
    used_tag, used_word = np.zeros(tags, bool), np.zeros(words, bool)
    used_tag[reading.tags] = used_word[tag_words] = True
    title_words = numbers[reading.word_fields[:, TITLE]]
    blocks = []
    for offset, width, used, offers in (
        (0, tags, used_tag, (reading.mentioned, reading.titled)),
        (4 * tags, words, used_word, (numbers, title_words)),
    ):
        for index, offered in enumerate(offers):
            offered = offered[offered >= 0]
            start = offset + 2 * index * width
            blocks += [start + offered, start + width + offered[used[offered]]]
    return np.concatenate(blocks)


def remember(videos: Sequence[Video], version: str) -> Memory:
    videos = sorted(videos, key=lambda video: video.id)
    language, table = channel_language(videos), word_table()
    own_reader = Reader(table, language, language)
    vocabulary, themes, readings = Vocabulary(videos, own_reader), _Themes(), []
    footer = find_footer(Document(video, own_reader, 0) for video in videos if video.description)
    reach = training_reach([len(video.transcript.text) for video in videos if video.transcript])
    for video in videos:
        reader = Reader(table, video_language(video, language), language)
        profile = Profile(Document(video, reader, reach), footer)
        readings.append(_read(profile, vocabulary, reader.knows_meaning == own_reader.knows_meaning))
        themes.add(profile)

    seen, counts = np.unique(joined((reading.words for reading in readings), np.uint64), return_counts=True)
    titled = joined((reading.words[reading.word_fields[:, TITLE]] for reading in readings), np.uint64)
    words = np.unique(
        joined([seen[counts > 1], titled, vocabulary.word_keys[vocabulary.word_keys != 0]], np.uint64)
    )
    word_numbers = [places(words, reading.words) for reading in readings]
    word_videos = padded(np.zeros((len(words), 4), np.uint16))
    for numbers, reading in zip(word_numbers, readings, strict=True):
        word_videos[numbers, :3] += reading.word_fields
        word_videos[numbers, 3] += 1

    patterns = sorted({pattern for reading in readings for pattern in reading.patterns})
    pattern_numbers = {pattern: len(vocabulary.keys) + len(words) + n for n, pattern in enumerate(patterns)}
    tag_word_numbers = places(words, vocabulary.word_keys)
    terms, titles, uses, outcomes = [], [], [], []
    for numbers, reading in zip(word_numbers, readings, strict=True):
        terms.append(top_terms(numbers, reading.word_weights, word_videos[:, 3], len(videos)))
        titles.append(numbers[reading.word_fields[:, TITLE] & (reading.word_weights > 0)])
        tag_words = tag_word_numbers[reading.tags]
        tag_words = np.unique(tag_words[tag_words >= 0])
        used_patterns = np.array([pattern_numbers[pattern] for pattern in reading.patterns], int)
        uses.append(np.concatenate([reading.tags, len(vocabulary.keys) + tag_words, used_patterns]))
        tallied = len(reading.tags) > 0
        outcomes.append(
            tally(reading, numbers, tag_words, len(vocabulary.keys), len(words)) if tallied else tag_words
        )

    phrases, phrase_videos = _shared_phrases(readings)
    decided, verdicts = _verdicts(videos, own_reader)
    return Memory(
        version=version,
        language=language,
        ids=[video.id for video in videos],
        titles=[video.title[:100] for video in videos],
        checksums=[text_checksum(video) for video in videos],
        days=np.array([publication_day(video) for video in videos], float),
        habits=np.array([reading.habits for reading in readings], np.float32).reshape(-1, HABITS),
        vectors=np.array([reading.vector for reading in readings], np.float16).reshape(-1, DIMENSIONS),
        paragraphs=ParagraphVectors.train([reading.paragraph for reading in readings]),
        words=words,
        word_videos=word_videos[:-1],
        terms=Rows.of([numbers for numbers, _ in terms], [values for _, values in terms]),
        title_words=Rows.of(titles),
        phrases=phrases,
        phrase_videos=phrase_videos,
        footer=footer,
        themes=themes.texts(),
        tag_keys=vocabulary.keys,
        tag_texts=vocabulary.texts,
        patterns=patterns,
        uses=Rows.of(uses),
        outcomes=Rows.of(outcomes),
        decided=decided,
        verdicts=verdicts,
    )
