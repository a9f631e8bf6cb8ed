"""Spreads work over the cores."""

import multiprocessing
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

Item, Result = TypeVar("Item"), TypeVar("Result")
_job: list[Any] = []


def _do(index: int) -> Any:
    work, items = _job
    return work(items[index])


def in_parallel(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """The processes are forked, so they share the data and the prior without copying them."""
    _job[:] = work, items
    with multiprocessing.get_context("fork").Pool() as pool:
        return pool.map(_do, range(len(items)), chunksize=len(items) // 400 + 1)
