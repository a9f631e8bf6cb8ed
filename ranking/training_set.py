"""Which of a channel's videos its model learns from."""

import zlib
from collections.abc import Iterable
from datetime import datetime

MOST_TRAINING_VIDEOS = 3000
# Training reads the start of each transcript only, about 100 minutes of speech.
MOST_TRAINING_CHARACTERS = 90_000
_NEWEST = 1000


def choose_training_set(videos: Iterable[tuple[str, datetime | None, bool]]) -> list[str]:
    """Ids, from (id, publication, has tags): the newest tagged videos, then a sample that changes little."""
    ordered = sorted(videos, key=lambda v: (not v[2], -v[1].timestamp() if v[1] else 0, v[0]))
    rest = sorted(ordered[_NEWEST:], key=lambda v: (not v[2], zlib.crc32(v[0].encode()), v[0]))
    return sorted(video[0] for video in (ordered[:_NEWEST] + rest)[:MOST_TRAINING_VIDEOS])
