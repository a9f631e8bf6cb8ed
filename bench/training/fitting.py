"""The shape of each network, and how it is fitted."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from tagtide.ranking.learned.network import Examples, Network


class Recipe(NamedTuple):
    hidden: list[int]
    epochs: float
    rate: float
    decay: float
    noise: float


RECIPES = {
    "first": Recipe([64, 32], 3, 3e-3, 0.05, 0.05),
    "tended": Recipe([64, 32], 3, 2e-3, 0.3, 0.1),
    # Channels without tags have little in common, so anything less restrained learns the training channels.
    "untagged": Recipe([48], 3, 2e-3, 2, 0.2),
    "trends": Recipe([32], 12, 5e-3, 0.3, 0.25),
}
_BATCH = 512


def fit(recipe: Recipe, parts: Sequence[Examples], seed: int = 0) -> Network:
    examples = Examples.stack(parts)
    rows = np.arange(len(examples.labels))
    centre = examples.signals[:: len(rows) // 20_000 + 1].mean(axis=0, dtype=np.float32)
    examples.weights /= examples.weights.mean()
    return Network.untrained(centre, recipe.hidden, seed).fitted(
        examples,
        rows,
        steps=int(recipe.epochs * len(rows) / _BATCH),
        rate=recipe.rate,
        batch=_BATCH,
        decay=recipe.decay,
        noise=recipe.noise,
    )
