"""The tasks, and the graph that each kind of batch runs through. A message holds a batch's id and a label."""

import logging
from collections.abc import Callable
from importlib import import_module
from typing import Any

from celery import chord
from celery.exceptions import Ignore

from ..workers import dispatcher
from ..workers.context import Context
from ..workers.dispatcher import Batch
from ..workers.failures import server_problem
from ..workers.jobs import Kind
from ..workers.leases import Lease, RepeatedStepError, run_step
from .app import app, configure, current_context

log = logging.getLogger(__name__)


def _task(module: str, name: str, queue: str, *, last: bool = True) -> Any:
    def run(batch: str, channel: str) -> None:
        context = current_context()
        # Imported here, so that a worker of one queue never loads the other's libraries.
        step: Callable[[Lease], None] = getattr(import_module(f"..workers.steps.{module}", __package__), name)
        try:
            run_step(context, batch, step, last=last)
        except RepeatedStepError:
            raise Ignore from None  # or the chord would count the copy as done while the first still runs
        if last and not context.settings.embedded:
            dispatch(context)

    app.conf.task_routes[f"tagtide.{name}"] = {"queue": queue}
    # A chord counts its members by their results.
    return app.task(run, name=f"tagtide.{name}", ignore_result=last, shared=False, lazy=False)


list_uploads = _task("uploads", "list_uploads", "network")
fetch_metadata = _task("uploads", "fetch_metadata", "network")
fetch_captions = _task("captions", "fetch_captions", "network")
fetch_trends = _task("trends", "fetch_trends", "network")
write_tags = _task("writes", "write_tags", "network")
train_models = _task("training", "train_models", "compute")
rank_keyphrases = _task("ranking", "rank_keyphrases", "compute", last=False)
match_trends = _task("ranking", "match_trends", "compute", last=False)
merge_lists = _task("ranking", "merge_lists", "compute")

_SINGLE_STEPS = {
    Kind.LIST: list_uploads,
    Kind.METADATA: fetch_metadata,
    Kind.CAPTIONS: fetch_captions,
    Kind.TRENDS: fetch_trends,
    Kind.WRITE: write_tags,
    Kind.TRAIN: train_models,
}


def graph(batch: Batch) -> Any:
    arguments = {"channel": batch.label, "batch": batch.id}
    if batch.kind == Kind.RANK:
        return chord(
            [rank_keyphrases.si(**arguments), match_trends.si(**arguments)], merge_lists.si(**arguments)
        )
    return _SINGLE_STEPS[batch.kind].si(**arguments)


def send(context: Context, claimed: list[Batch]) -> None:
    """Called after the claim is committed. What cannot be sent is given back at once."""
    configure(context)
    for number, batch in enumerate(claimed):
        try:
            graph(batch).apply_async()
        except BaseException:
            dispatcher.give_back(context, claimed[number:])
            raise


def dispatch(context: Context) -> None:
    """Fill the queues. If a server is away, the next tick of beat does it."""
    try:
        send(context, dispatcher.claim(context))
    except Exception as error:
        if not (problem := server_problem(error)):
            raise
        log.warning("cannot dispatch", extra={"reason": problem})
