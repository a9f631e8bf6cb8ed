"""Several lists of trends as one pool."""

from collections.abc import Iterable
from itertools import chain

from ..schema.records import Trend


def combine(lists: Iterable[Iterable[Trend]]) -> tuple[Trend, ...]:
    """Each search once, with its best figures, most popular first. The order of the lists has no effect."""
    sightings: dict[str, list[Trend]] = {}
    for trend in chain.from_iterable(lists):
        if key := " ".join(trend.query.casefold().split()):
            sightings.setdefault(key, []).append(trend)
    pool = (
        Trend(
            min(" ".join(trend.query.split()) for trend in same),
            _highest(trend.popularity for trend in same),
            _highest(trend.growth for trend in same),
        )
        for same in sightings.values()
    )
    return tuple(
        sorted(pool, key=lambda trend: (-(trend.popularity or 0), -(trend.growth or 0), trend.query))
    )


def _highest(figures: Iterable[float | None]) -> float | None:
    return max((figure for figure in figures if figure is not None), default=None)
