"""Array types, and the few array idioms that the rankers share."""

from collections.abc import Iterable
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
    """Where each key stands in `sorted_keys`, or -1."""
    if not len(sorted_keys):
        return np.full(keys.shape, -1)
    found = sorted_keys.searchsorted(keys)
    found[sorted_keys.take(found, mode="clip") != keys] = -1
    return found


def rows_at(table: Floats, numbers: Ints) -> Floats:
    """The rows with these numbers, and zeros for -1."""
    if not len(table):
        return np.zeros(numbers.shape + table.shape[1:], table.dtype)
    rows = table.take(numbers, axis=0) if table.flags.c_contiguous else table[numbers]  # take would copy it
    rows[numbers < 0] = 0
    return rows


def look_up(sorted_keys: Keys, table: Floats, keys: Keys) -> Floats:
    """Each key's row of the table, and zeros for an unknown key."""
    return rows_at(table, places(sorted_keys, keys))


def padded(table: Floats, last: int = 0) -> Floats:
    """With one more row, for an index of -1 or one past the end."""
    return np.concatenate([table, np.full((1, *table.shape[1:]), last, table.dtype)])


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


def range_sums(rows: Floats, bounds: Ints) -> Floats:
    """The sum of the rows from each bound to the next, which may be none."""
    picks = (np.ones(len(rows), np.float32), np.arange(len(rows)), bounds)
    return np.asarray(csr_array(picks, shape=(len(bounds) - 1, len(rows))) @ rows)


def best(scores: Floats, count: int) -> Ints:
    """Indices of the highest positive scores, highest first; ties keep their order."""
    positive = np.flatnonzero(scores > 0)
    if len(positive) > 3 * count > 0:
        values = scores[positive]
        positive = positive[values >= np.partition(values, -count)[-count]]
    return positive[np.argsort(-scores[positive], kind="stable")[:count]]


def unit(vectors: Floats) -> Floats:
    lengths = np.sqrt(np.einsum("...i,...i", vectors, vectors))
    return np.asarray(vectors / np.maximum(lengths, 1e-9)[..., None])


def joined(parts: Iterable[NDArray[Any]], dtype: Any) -> NDArray[Any]:
    """Concatenation that also takes no parts."""
    return np.concatenate([np.empty(0, dtype), *parts], dtype=dtype, casting="unsafe")
