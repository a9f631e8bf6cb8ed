"""Fits the shipped network to one channel's own way of tagging.

The tagged videos fall into parts, and a network is fitted without each part. A video is scored by a network
that never saw it, so a tag's absence from a video cannot teach the model to withhold it there.
"""

from collections.abc import Sequence
from zlib import crc32

import numpy as np
from msgspec.structs import replace

from ...schema.records import Video
from ..arrays import Mask, places
from .memory import Memory, is_standing
from .network import Examples, Network
from .precedent import Precedent
from .rounds import FirstRound, SecondRound
from .weights import Weights

_PARTS = 3
_FEWEST_TAGGED = 6
_FIRST_LESSONS, _FURTHER_SHARE, _MOST_LESSONS = 60, 0.55, 900
_PARTLY_TAGGED_EVERY = 4
# A few lessons are soon learned by heart, while many bear being gone through more often.
_STEPS_A_LESSON, _LESSONS_FOR_A_FURTHER_STEP = 1.6, 450
_NOISE, _DECAY = 0.1, 0.1
_RATE = 1.8e-3
_BATCH = 256


def _part(video_id: str) -> int:
    return crc32(video_id.encode(errors="replace")) % _PARTS


def hits(scored: FirstRound | SecondRound, tags: Sequence[str]) -> Mask:
    reader = scored.reader
    return places(np.sort(reader.keys(reader.phrases(tags))), scored.candidates.keys) >= 0


def _lesson(video: Video, partly_tagged: bool, memory: Memory, weights: Weights) -> Examples:
    shown = replace(video, tags=video.tags[::2] if partly_tagged else ())
    scored = SecondRound(FirstRound(shown, memory, weights.prior), weights.networks.first)
    return Examples.of(scored.signals, hits(scored, video.tags), np.ones(len(scored.signals)))


def tutor(memory: Memory, videos: Sequence[Video], weights: Weights) -> list[Network]:
    specific = ~is_standing(memory.tag_counts, int(memory.tagged.sum()))
    telling = memory.use_matrix[:, : len(specific)] @ specific > 0  # standing tags alone teach nothing
    tagged = sorted((v for v in videos if telling[memory.numbers[v.id]]), key=lambda video: video.id)
    if len(tagged) < _FEWEST_TAGGED:
        return []
    tagged.sort(key=lambda video: -video.published_at.timestamp() if video.published_at else 0)
    chosen = tagged[: min(_FIRST_LESSONS + int(_FURTHER_SHARE * len(tagged)), _MOST_LESSONS)]
    lessons = [
        _lesson(video, number % _PARTLY_TAGGED_EVERY == 0, memory, weights)
        for number, video in enumerate(chosen, 1)
    ]
    parts = np.repeat([_part(video.id) for video in chosen], [len(lesson.labels) for lesson in lessons])
    examples, shipped = Examples.stack(lessons), weights.networks.tended
    steps = int(len(lessons) * (_STEPS_A_LESSON + len(lessons) / _LESSONS_FOR_A_FURTHER_STEP))
    return [
        shipped.fitted(examples, rows, steps=steps, rate=_RATE, batch=_BATCH, decay=_DECAY, noise=_NOISE)
        if len(rows)
        else shipped
        for rows in (np.flatnonzero(parts != part) for part in range(_PARTS))
    ]


def networks_for(precedent: Precedent, shipped: Network) -> list[Network]:
    memory = precedent.memory
    if not memory.fitted:
        return [shipped]
    if precedent.number is not None and memory.tagged[precedent.number]:
        return [memory.fitted[_part(memory.ids[precedent.number])]]
    return memory.fitted
