"""The signals by which a search is matched to a video. They need no transcript, so new trends are cheap."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...schema.records import Trend, Video
from ..arrays import Floats, Ints, Mask, places, range_sums, rows_at, unit
from ..text.grammar import Role
from ..text.reader import Reader, spans
from ..text.sentences import sentence_encoder
from .candidates import stock
from .memory import Memory
from .prior import Count, spread, suggested_by

_DESCRIPTION_CHARACTERS = 300
_SUMMARY_CHARACTERS = 400
_WORDS_READ = 6
_LOOK_ALIKES = 5
_MOST_CUES = 100


class Fit(NamedTuple):
    """How each search of a pool fits one video."""

    signals: Floats
    new: Mask  # the video does not have it as a tag
    has_subject: Mask  # the video has all its words, apart from additions such as "review"
    nearness: Floats
    channel_share: Floats
    note: bytes


def _ranks(trends: Sequence[Trend]) -> Floats:
    """Places by popularity, which compare across exports as interest does not. Rising ones go midway."""
    popularity = np.array([np.nan if trend.popularity is None else trend.popularity for trend in trends])
    listed = np.sort(popularity[~np.isnan(popularity)])
    above, level = (len(listed) - listed.searchsorted(popularity, side) for side in ("right", "left"))
    return np.where(np.isnan(popularity), max(len(trends) / 3, 25), 1 + (above + level) / 2)


def _standard(scores: Floats) -> Floats:
    return np.asarray((scores - scores.mean()) / (scores.std() + 0.01) / 2)


class _Likeness:
    """The searches in one vector space."""

    def __init__(self, vectors: Floats) -> None:
        self.vectors, self.cosines = vectors, vectors @ vectors.T
        np.fill_diagonal(self.cosines, 0)
        self.usual = self.cosines.mean(axis=1)

    def signals(self, to_video: Floats, plain: Mask) -> list[Floats]:
        """The searches that the video plainly has tell which others belong with it."""
        cosines = self.cosines[plain]
        return [
            to_video * 3,
            _standard(to_video),
            _standard(to_video - self.usual),  # some searches are near everything
            self.usual * 8,
            cosines.max(axis=0, initial=0) * 2,
            cosines.sum(axis=0) / (len(cosines) + 1) * 4,
        ]


class TrendPool:
    """A snapshot's searches, prepared once for all the videos that share it."""

    def __init__(
        self, trends: Sequence[Trend], reader: Reader, prior: Ints, model_folder: str | None = None
    ) -> None:
        self.reader, self._prior = reader, prior
        phrases = reader.phrases([trend.query for trend in trends])
        self.keys, self.spellings = reader.keys(phrases), reader.spellings(phrases)
        self._by_words = _Likeness(unit(reader.phrase_vectors(phrases)))
        self._encoder = sentence_encoder(model_folder) if reader.knows_meaning else None
        queries = [trend.query for trend in trends]
        self._by_sentence = _Likeness(self._encoder.vectors(queries)) if self._encoder else self._by_words

        whole, phrases = phrases, phrases[:, :_WORDS_READ]
        roles, zipf, _ = reader.grammar[phrases].transpose(2, 0, 1)
        content = roles != Role.FUNCTION
        content[~content.any(axis=1), 0] = True
        self.words, firsts, slots = np.unique(
            reader.word_keys(phrases), return_index=True, return_inverse=True
        )
        self.word_vectors = unit(reader.vectors[phrases.ravel()[firsts]])
        lead = slots[np.arange(len(slots)), content.argmax(axis=1)]
        self.slots = np.where(content, slots, lead[:, None]).T.copy()
        shares = (6.5 - zipf).clip(0.3, 4) * content
        self.shares = (shares / shares.sum(axis=1, keepdims=True)).T[..., None].copy()

        ranks = _ranks(trends)
        weights = (ranks**-0.6 / (ranks**-0.6).sum()).astype(np.float32)
        shared = stock(reader)
        listed = (
            places(shared.topics.sorted_keys, self.keys) >= 0 if shared.topics else np.zeros(len(ranks), bool)
        )
        self.broad = listed & (roles < Role.NAME).all(axis=1)
        subject = content & (places(np.sort(shared.pattern_words.ravel()), reader.word_keys(phrases)) < 0)
        subject |= content & ~subject.any(axis=1, keepdims=True)
        self._subject_slots = np.where(
            subject, slots, slots[np.arange(len(slots)), subject.argmax(axis=1), None]
        ).T.copy()
        self._short = np.count_nonzero(whole, axis=1) <= _WORDS_READ
        self.signals = np.column_stack(
            [
                np.log(ranks) / 2,
                np.log(ranks / len(ranks)) / 2,
                np.log1p(np.count_nonzero(phrases, axis=1)),
                np.where(content, zipf, 9).min(axis=1) / 2,
                np.where(content, zipf, 0).max(axis=1) / 2,
                roles[:, :1] == [Role.NAME, Role.UNLISTED, Role.NOUN, Role.ADJECTIVE, Role.NUMBER],
                *(
                    spread(prior, self.keys, count) / 2
                    for count in (Count.TAG, Count.TITLE, Count.TITLE_AND_TAG)
                ),
                listed,
                self._by_words.cosines @ weights * 10,
                np.sort(self._by_words.cosines, axis=1)[:, -_LOOK_ALIKES:].mean(axis=1) * 2,
                np.full(len(ranks), reader.knows_meaning),
            ]
        ).astype(np.float32)
        self._weights = weights
        self._channel: tuple[Memory, Ints] | None = None

    def _channel_use(self, video: Video, memory: Memory) -> tuple[Floats, int]:
        """The share of the channel's other tagged videos that have each search as a tag, and their number."""
        if self._channel is None or self._channel[0] is not memory:
            self._channel = memory, places(memory.tag_keys, self.keys)
        counts, others = memory.tag_counts, int(memory.tagged.sum())
        tags = self._channel[1]
        uses = rows_at(counts, tags)
        if (number := memory.numbers.get(video.id)) is not None and memory.tagged[number]:
            uses, others = (
                uses - (places(memory.uses.row(number)[: int(memory.habits[number, 0])], tags) >= 0),
                others - 1,
            )
        return uses / (others + 1), others

    def fit(self, video: Video, memory: Memory, note: bytes = b"") -> Fit:
        reader = self.reader
        texts = [video.title, video.channel, video.description[:_DESCRIPTION_CHARACTERS], *video.tags]
        _, tokens, bounds = reader.split_all(texts)
        words, ends = tokens.words, [*bounds[:4].tolist(), len(tokens.words)]
        vectors = reader.vectors[words]
        text_vectors = unit(range_sums(vectors, bounds))
        tag_vectors = text_vectors[3:]
        anchors = unit(
            np.vstack([tag_vectors.sum(axis=0), text_vectors[:2].sum(axis=0) + tag_vectors.sum(axis=0) / 2])
        )
        cosines = np.vstack([anchors, text_vectors]) @ self._by_words.vectors.T

        # For each of the pool's words: whether title, name, description and tags have it, or one near it.
        keys = reader.word_keys(words)
        found = places(self.words, keys)
        word_signals = np.zeros((len(self.words) + 1, 7), np.float32)
        word_signals[found, 2 + np.repeat(np.arange(4), np.diff(ends))] = 1
        word_signals[:, 0] = word_signals[:, 2:6].max(axis=1)
        word_signals[:, 6] = np.log1p(
            np.bincount(found[ends[3] :] % len(word_signals), minlength=len(word_signals))
        )
        nearness = unit(vectors) @ self.word_vectors.T
        word_signals[:-1, 1] = nearness.max(axis=0, initial=0)
        taken = word_signals[self.slots]
        least, mean = taken.min(axis=0), (taken * self.shares).sum(axis=0)

        starts = np.tile(np.arange(len(words)), 3)
        runs = spans(words, starts, np.repeat([1, 2, 3], len(words)))[:, :3]
        spelled = reader.spellings(runs)
        in_title = places(np.sort(spelled[starts < ends[1]]), self.spellings) >= 0
        in_name = places(np.sort(spelled[(starts >= ends[1]) & (starts < ends[2])]), self.spellings) >= 0
        anywhere = places(np.sort(spelled), self.spellings) >= 0

        uses, others = self._channel_use(video, memory)
        overall = as_sentence = cosines[1]
        if self._encoder:
            summary = f"{video.title}. {video.channel}. {', '.join(video.tags)}"
            vector, note = self._encoder.noted(summary[:_SUMMARY_CHARACTERS], note)
            as_sentence = self._by_sentence.vectors @ vector
        signals = np.column_stack(
            [
                least[:, 0],
                mean[:, :2],
                least[:, 1:],
                mean[:, 2:],
                in_title,
                in_name,
                anywhere,
                cosines[[0, 2, 3, 4]].T * 3,
                cosines[5:].max(axis=0, initial=0) * 2,
                *self._by_words.signals(overall, anywhere),
                *self._by_sentence.signals(as_sentence, anywhere),
                np.sqrt(uses) * 2,
                suggested_by(self._prior, np.unique(keys)[: _MOST_CUES * reader.knows_meaning], self.keys),
                np.broadcast_to(
                    np.array(
                        [
                            anywhere.sum() ** 0.5 / 2,
                            overall @ self._weights * 10,
                            bool(video.tags),
                            np.log1p(others) / 2,
                        ]
                    ),
                    (len(uses), 4),
                ),
                self.signals,
            ]
        ).astype(np.float32)
        own_keys = reader.keys(spans(words, bounds[3:-1], np.diff(bounds[3:])))
        has_subject = word_signals[self._subject_slots, 0].all(axis=0) & self._short
        return Fit(signals, places(np.sort(own_keys), self.keys) < 0, has_subject, as_sentence, uses, note)
