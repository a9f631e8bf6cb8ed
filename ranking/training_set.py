"""Which of a channel's videos its model learns from."""

import zlib
from collections.abc import Iterable, Sequence
from datetime import datetime

MOST_TRAINING_VIDEOS = 3000
# Training reads the start of each transcript only, about 100 minutes of speech.
MOST_TRAINING_CHARACTERS = 90_000
_MOST_CHARACTERS_IN_ALL = 25_000_000  # bounds the memory of training
_NEWEST = 1000


def training_reach(lengths: Sequence[int]) -> int:
    """How far to read each of the transcripts with these lengths. The longest give way first."""
    reach = MOST_TRAINING_CHARACTERS
    while sum(min(length, reach) for length in lengths) > _MOST_CHARACTERS_IN_ALL:
        reach = reach * 9 // 10
    return reach


def choose_training_set(videos: Iterable[tuple[str, datetime | None, bool]]) -> list[str]:
    """Ids, from (id, publication, has tags): the newest tagged videos, then a sample that changes little."""
    ordered = sorted(videos, key=lambda v: (not v[2], -v[1].timestamp() if v[1] else 0, v[0]))
    rest = sorted(ordered[_NEWEST:], key=lambda v: (not v[2], zlib.crc32(v[0].encode()), v[0]))
    return sorted(video[0] for video in (ordered[:_NEWEST] + rest)[:MOST_TRAINING_VIDEOS])
