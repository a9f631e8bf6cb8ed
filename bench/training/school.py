"""Trains all the networks. A lesson never sees a prior or a first round that knows its own channel."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from tagtide.ranking.learned.network import Examples, Network
from tagtide.ranking.learned.weights import Networks

from .corpus import FOLDS, Channel, fold_of, load_channels
from .fitting import RECIPES, fit
from .lessons import examples
from .prior import PriorCounts
from .processes import in_parallel
from .trend_lessons import trend_channels, trend_examples, trend_lessons

# A fold that is held out; None holds nothing out.
HeldOut = int | None


class School:
    def __init__(self, data: Path) -> None:
        self._data = data
        self.channels = load_channels(data)
        self.prior = PriorCounts([*self.channels, *trend_channels(data)])
        self.examples: dict[str, list[tuple[int, Examples]]] = defaultdict(list)

    def _keep(self, names: Iterable[str], found: Iterable[dict[str, Examples]]) -> None:
        for name, by_network in zip(names, found, strict=True):
            for network, rows in by_network.items():
                self.examples[network].append((fold_of(name), rows))

    def _study(self, first: dict[HeldOut, Network]) -> None:
        def study(channel: Channel) -> dict[str, Examples]:
            with self.prior.without(channel.name) as prior:
                return examples(channel, prior, first.get(fold_of(channel.name)))

        self._keep((channel.name for channel in self.channels), in_parallel(study, self.channels))

    def study_trends(self) -> None:
        lessons = list(trend_lessons(self._data))
        for lesson in lessons:
            with self.prior.without(lesson.shown.channel) as prior:
                self._keep([lesson.shown.channel], [{"trends": trend_examples(lesson, prior)}])

    def fit(self, network: str, held_out: Sequence[HeldOut]) -> dict[HeldOut, Network]:
        def without(fold: HeldOut) -> Network:
            return fit(RECIPES[network], [rows for theirs, rows in self.examples[network] if theirs != fold])

        return dict(zip(held_out, in_parallel(without, held_out), strict=True))

    def train(self, held_out: Sequence[HeldOut]) -> dict[HeldOut, Networks]:
        self._study({})
        first = self.fit("first", [None, *range(FOLDS)])
        self._study(first)
        self.study_trends()
        others = [self.fit(network, held_out) for network in ("tended", "untagged", "trends")]
        return {fold: Networks(first[fold], *(found[fold] for found in others)) for fold in held_out}
