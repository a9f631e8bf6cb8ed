"""A small feed-forward network that turns a row of signals into log odds."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Self

import msgspec
import numpy as np

from ..arrays import Floats, Ints, Mask

_MOMENTUM, _SCALE_MOMENTUM = 0.9, 0.995


def chance(log_odds: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(log_odds / 2))


class Examples(msgspec.Struct):
    signals: np.ndarray
    labels: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, signals: Floats, labels: Mask, weights: Floats) -> Self:
        return cls(signals.astype(np.float16), labels.astype(np.float32), weights.astype(np.float32))

    @classmethod
    def stack(cls, parts: Sequence[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*map(msgspec.structs.astuple, parts), strict=True)))


class Network(msgspec.Struct):
    centre: np.ndarray
    weights: list[np.ndarray]
    biases: list[np.ndarray]

    @classmethod
    def untrained(cls, centre: Floats, hidden: list[int], seed: int) -> "Network":
        random = np.random.RandomState(seed)
        shapes = list(pairwise([len(centre), *hidden, 1]))
        weights = [(random.randn(*shape) / np.sqrt(shape[0])).astype(np.float32) for shape in shapes]
        biases = [np.zeros(width, np.float32) for _, width in shapes]
        biases[-1] -= 3
        return cls(centre.astype(np.float32), weights, biases)

    def _activations(self, signals: Floats) -> list[Floats]:
        layers = [signals - self.centre]
        for weights, bias in zip(self.weights, self.biases, strict=True):
            if len(layers) > 1:
                np.maximum(layers[-1], 0, out=layers[-1])
            layers.append(layers[-1] @ weights)
            layers[-1] += bias
        return layers

    def log_odds(self, signals: Floats) -> Floats:
        return self._activations(signals)[-1][:, 0]

    def _gradients(self, signals: Floats, labels: Floats, weights: Floats) -> list[Floats]:
        *layers, output = self._activations(signals)
        error = (chance(output) - labels[:, None]) * (weights / len(labels))[:, None]
        of_weights, of_biases = [], []
        for depth in reversed(range(len(layers))):
            of_weights.append(layers[depth].T @ error)
            of_biases.append(error.sum(axis=0))
            if depth:
                error = error @ self.weights[depth].T * (layers[depth] > 0)
        return [*reversed(of_weights), *reversed(of_biases)]

    def fitted(
        self,
        examples: Examples,
        rows: Ints,
        *,
        steps: int,
        rate: float,
        batch: int,
        decay: float = 0,
        noise: float = 0,
    ) -> "Network":
        """A copy, moved by Adam towards these rows. `noise` is the share of signals that it blanks."""
        random = np.random.RandomState(0)
        network = Network(self.centre, [w.copy() for w in self.weights], [b.copy() for b in self.biases])
        parameters = [*network.weights, *network.biases]
        means, squares = ([np.zeros_like(values) for values in parameters] for _ in range(2))
        order = np.concatenate([random.permutation(rows) for _ in range(steps * batch // len(rows) + 1)])
        kept = random.rand(2 * batch, len(self.centre)) >= noise
        scale = (kept / (1 - noise)).astype(np.float32)
        for step in range(1, steps + 1):
            chosen = order[(step - 1) * batch : step * batch]
            signals = examples.signals.take(chosen, axis=0).astype(np.float32, copy=False)
            if noise:
                start = random.randint(batch)
                signals = (signals - self.centre) * scale[start : start + batch] + self.centre
            gradients = network._gradients(signals, examples.labels[chosen], examples.weights[chosen])
            pace = rate * min(step / 10, 1) * (1 - step / (steps + 1))
            unbiased = pace * (1 - _SCALE_MOMENTUM**step) ** 0.5 / (1 - _MOMENTUM**step)
            for values, gradient, mean, square in zip(parameters, gradients, means, squares, strict=True):
                mean += (1 - _MOMENTUM) * (gradient - mean)
                square += (1 - _SCALE_MOMENTUM) * (gradient * gradient + 1e-16 - square)
                values -= unbiased * mean / np.sqrt(square)
                if decay and values.ndim > 1:
                    values *= 1 - pace * decay
        return network
