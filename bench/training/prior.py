"""Counts, over all channels, how widely each phrase is used as a tag."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import numpy as np
from tagtide.ranking.arrays import Ints, Keys, joined
from tagtide.ranking.learned.prior import (
    BUCKET_BITS,
    FEWEST_FOR_PAIRS,
    MOST_COUNTED,
    Count,
    buckets,
    pair_buckets,
)
from tagtide.ranking.text.document import Document
from tagtide.ranking.text.grammar import Role
from tagtide.ranking.text.languages import channel_language
from tagtide.ranking.text.reader import KEY_MASK, Reader
from tagtide.ranking.text.words import word_table
from tagtide.schema.records import Video

from .corpus import Channel

_MOST_TITLES = 60
_MOST_CUED = 12


def _reader(videos: list[Video]) -> Reader:
    language = channel_language(videos)
    return Reader(word_table(), language, language)


def _cues_and_tags(videos: list[Video], reader: Reader) -> list[tuple[Keys, Keys]]:
    """Of a few videos spread over the channel. English only: other languages would double the table."""
    sampled = videos[:: -(-len(videos) // _MOST_CUED)] if reader.knows_meaning else []
    found = []
    for video in sampled:
        words = reader.table.split(" ".join((video.title, *video.tags))).words
        content = words[reader.grammar[words][:, 0] != Role.FUNCTION]
        found.append((np.unique(reader.word_keys(content)), reader.keys(reader.phrases(video.tags))))
    return found


def _channel_buckets(videos: list[Video], reader: Reader) -> Ints:
    tags = reader.phrases(sorted({tag for video in videos for tag in video.tags}))
    titles = Document(Video(id="", title="\n".join(video.title for video in videos[:_MOST_TITLES])), reader)
    packed, _, lengths = titles.occurrences
    titled = packed[titles.well_formed & (lengths <= 3)] & KEY_MASK
    pairs = np.stack([tags[:, :-1], tags[:, 1:]], axis=2)[tags[:, 1:] > 0]
    return joined(
        [
            buckets(reader.keys(tags), Count.TAG),
            buckets(reader.word_keys(tags[tags > 0]), Count.TAG_WORD),
            buckets(reader.keys(pairs), Count.TAG_PAIR),
            buckets(titled, Count.TITLE),
            buckets(np.intersect1d(titled, reader.keys(tags)), Count.TITLE_AND_TAG),
        ],
        np.int32,
    )


class PriorCounts:
    def __init__(self, channels: Iterable[Channel]) -> None:
        videos = defaultdict(list)
        for channel in channels:
            videos[channel.name.casefold()] += channel.videos
        self._own, samples = {}, {}
        for name, theirs in videos.items():
            reader = _reader(theirs)
            samples[name] = _cues_and_tags(theirs, reader)
            parts = [_channel_buckets(theirs, reader)]
            for cues, tags in samples[name]:
                parts += [buckets(cues, Count.CUE), buckets(tags, Count.CUED_TAG)]
            self._own[name] = np.unique(joined(parts, np.int32))
        self._count()
        for name, sample in samples.items():
            parts = [self._own[name]]
            for cues, tags in sample:
                shared = tags[self.table[buckets(tags, Count.CUED_TAG)] >= FEWEST_FOR_PAIRS]
                parts.append(pair_buckets(cues[self.table[buckets(cues, Count.CUE)] > 0], shared).ravel())
            self._own[name] = np.unique(joined(parts, np.int32))
        self._count()

    def _count(self) -> None:
        self._counts = np.bincount(joined(self._own.values(), np.int32), minlength=1 << BUCKET_BITS).astype(
            np.int16
        )
        self.table = self._stored(self._counts)

    @staticmethod
    def _stored(counts: Ints) -> Ints:
        return np.where(counts > 1, np.minimum(counts, MOST_COUNTED), 0).astype(np.uint8)

    @contextmanager
    def without(self, name: str) -> Iterator[Ints]:
        """The table as it is for a channel that it has never seen."""
        own = self._own.get(name.strip().casefold(), np.empty(0, int))
        self.table[own] = self._stored(self._counts[own] - 1)
        yield self.table
        self.table[own] = self._stored(self._counts[own])
