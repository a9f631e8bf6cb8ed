"""Array types, and the few array idioms that the rankers share."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

# The names say what an array holds; NumPy's own typing cannot follow widths through arithmetic.
Floats = NDArray[Any]
Ints = NDArray[Any]
Keys = NDArray[Any]
Mask = NDArray[Any]


def places(sorted_keys: Keys, keys: Keys) -> Ints:
    """Where each key stands in `sorted_keys`, or -1, which picks the blank last row of a padded table."""
    if not len(sorted_keys):
        return np.full(keys.shape, -1)
    found = np.minimum(sorted_keys.searchsorted(keys), len(sorted_keys) - 1)
    return np.where(sorted_keys[found] == keys, found, -1)


def padded(table: Floats) -> Floats:
    return np.concatenate([table, np.zeros((1, *table.shape[1:]), table.dtype)])


def before(values: NDArray[Any], first: Any = 0) -> NDArray[Any]:
    """Each element's predecessor."""
    shifted = np.empty_like(values)
    shifted[:1], shifted[1:] = first, values[:-1]
    return shifted


def after(values: NDArray[Any], last: Any = 0) -> NDArray[Any]:
    """Each element's successor."""
    return before(values[::-1], last)[::-1]


def running_total(values: NDArray[Any]) -> NDArray[Any]:
    """Sums from the start, with a leading 0, so that the sum of a range is a difference."""
    totals = np.zeros((len(values) + 1, *values.shape[1:]), np.result_type(values.dtype, np.int32))
    values.cumsum(axis=0, out=totals[1:])
    return totals


def best(scores: Floats, count: int) -> Ints:
    """Indices of the highest positive scores, highest first; ties keep their order."""
    positive = np.flatnonzero(scores > 0)
    return positive[np.argsort(-scores[positive], kind="stable")[:count]]


def unit(vectors: Floats) -> Floats:
    lengths = np.sqrt(np.einsum("...i,...i", vectors, vectors))
    return np.asarray(vectors / np.maximum(lengths, 1e-9)[..., None])


def joined(parts: Iterable[NDArray[Any]], dtype: Any) -> NDArray[Any]:
    """Concatenation that also takes no parts."""
    return np.concatenate([np.empty(0, dtype), *parts], dtype=dtype, casting="unsafe")


def sparse_rows(columns: Sequence[Ints], width: int, values: Sequence[Floats] | None = None) -> csr_array:
    """A matrix with a row for each list of columns."""
    indices = joined(columns, np.int32)
    data = np.ones(len(indices), np.float32) if values is None else joined(values, np.float32)
    starts = np.cumsum([0, *map(len, columns)], dtype=np.int32)
    return csr_array((data, indices, starts), shape=(len(columns), width))
