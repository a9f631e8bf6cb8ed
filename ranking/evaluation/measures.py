"""Ranking measures at a cutoff."""

from collections.abc import Sequence
from math import log2
from statistics import fmean
from typing import NamedTuple

CUTOFF = 10


class Measures(NamedTuple):
    precision: float
    recall: float
    f1: float
    average_precision: float
    ndcg: float


def measure(ranked: Sequence[int], right: set[int]) -> Measures:
    """A list shorter than the cutoff counts as padded with misses."""
    ranks = [rank for rank, key in enumerate(ranked[:CUTOFF], 1) if key in right]
    possible = min(CUTOFF, len(right))
    return Measures(
        len(ranks) / CUTOFF,
        len(ranks) / len(right),
        2 * len(ranks) / (CUTOFF + len(right)),
        sum(found / rank for found, rank in enumerate(ranks, 1)) / possible,
        sum(1 / log2(rank + 1) for rank in ranks) / sum(1 / log2(rank + 2) for rank in range(possible)),
    )


def average(measures: Sequence[Measures]) -> Measures:
    return Measures(*map(fmean, zip(*measures, strict=True)))
