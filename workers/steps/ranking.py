"""The two branches of ranking and their merge. A branch redoes only the videos whose inputs changed."""

import logging
from collections import OrderedDict
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from msgspec.structs import replace
from sqlalchemy import Column, Connection, Table, delete, select

from ...ranking.rankers import load_ranker
from ...schema.errors import TagtideError
from ...schema.records import Trend
from ...schema.tables import keyphrase_lists, trend_lists
from ..failures import reason_for
from ..inputs import Input, load_inputs, load_transcripts
from ..leases import Lease
from ..lookup import AnyRow
from ..merging import load_lists, merge_video, store_merged
from ..snapshots import Snapshots, load_pool, pool_fingerprint
from ..sql import Values, fingerprint, upsert
from .models import load_models, model_fingerprint

log = logging.getLogger(__name__)
Result = TypeVar("Result")
_MOST_POOLS = 32
_pools: OrderedDict[tuple[str, ...], tuple[Trend, ...]] = OrderedDict()


def keyphrase_fingerprint(item: Input, model: str) -> str:
    return fingerprint(item.video, item.row.transcript_hash, model)


def _trend_fingerprint(item: Input, model: str, serving: Sequence[AnyRow]) -> str | None:
    return fingerprint(item.video, model, pool_fingerprint(serving)) if serving else None


def _stored(connection: Connection, column: Column[Any], ids: Sequence[str]) -> dict[str, Any]:
    video_id = column.table.c.video_id
    query = select(video_id, column).where(video_id.in_(ids), column.is_not(None))
    return dict(connection.execute(query).all())


def _each(
    inputs: Sequence[Input], work: Callable[[Input], Result], failures: dict[str, str]
) -> dict[str, Result]:
    """One bad video never stops the others."""
    results = {}
    for item in inputs:
        try:
            results[item.row.id] = work(item)
        except TagtideError:
            raise  # the ranker's set-up, not this video
        except Exception as error:
            log.exception("cannot rank", extra={"video": item.row.id})
            failures[item.row.id] = f"Ranking it raised {reason_for(error)}"
    return results


def _store(lease: Lease, table: Table, rows: Mapping[str, Values], failures: dict[str, str]) -> None:
    with lease.context.write() as connection:
        held = lease.held(connection)
        upsert(connection, table, [{"video_id": i, **row} for i, row in rows.items() if i in held])
        for video_id, reason in failures.items():
            lease.fail(connection, [video_id], reason)


def rank_keyphrases(lease: Lease) -> None:
    settings = lease.context.settings
    with lease.context.read() as connection:
        inputs = load_inputs(connection, lease.subjects)
        stored = _stored(connection, keyphrase_lists.c.fingerprint, lease.subjects)
        wanted = {i.row.id: keyphrase_fingerprint(i, model_fingerprint(i, settings)) for i in inputs}
        stale = [item for item in inputs if stored.get(item.row.id) != wanted[item.row.id]]
        speech = dict(load_transcripts(connection, stale))
    if not stale:
        return
    ranker, models = load_ranker(settings.ranking), load_models(lease, stale)
    failures: dict[str, str] = {}
    lists = _each(
        [item for item in stale if item.channel.id in models],
        lambda i: ranker.keyphrases(replace(i.video, transcript=speech.get(i.row.id)), models[i.channel.id]),
        failures,
    )
    rows = {i: {"fingerprint": wanted[i], "entries": lists[i]} for i in lists}
    _store(lease, keyphrase_lists, rows, failures)


def _serving(connection: Connection, inputs: Sequence[Input]) -> dict[str, list[AnyRow]]:
    snapshots = Snapshots(connection)
    examples = {(item.channel.id, item.row.category): item for item in inputs}
    pools = {key: snapshots.serving(item.channel, item.row.category) for key, item in examples.items()}
    return {item.row.id: pools[item.channel.id, item.row.category] for item in inputs}


def _pool(lease: Lease, key: tuple[str, ...]) -> tuple[Trend, ...]:
    """Empty if a snapshot was replaced a moment ago, in which case its videos are queued again."""
    if key not in _pools:
        with lease.context.read() as connection:
            if (pool := load_pool(connection, key)) is None:
                return ()
        _pools[key] = pool
        if len(_pools) > _MOST_POOLS:
            _pools.popitem(last=False)
    return _pools[key]


def match_trends(lease: Lease) -> None:
    settings = lease.context.settings
    with lease.context.read() as connection:
        if not Snapshots(connection).newest:
            return
        inputs = load_inputs(connection, lease.subjects)
        stored = _stored(connection, trend_lists.c.fingerprint, lease.subjects)
        notes = _stored(connection, trend_lists.c.note, lease.subjects)
        serving = _serving(connection, inputs)
    wanted = {
        i.row.id: _trend_fingerprint(i, model_fingerprint(i, settings), serving[i.row.id]) for i in inputs
    }
    stale = [item for item in inputs if wanted[item.row.id] not in (None, stored.get(item.row.id))]
    if not stale:
        return
    ranker, models = load_ranker(settings.ranking), load_models(lease, stale)
    # Videos that share a pool go together, so that it is prepared once.
    keys = {item.row.id: pool_fingerprint(serving[item.row.id]) for item in stale}
    pools = {key: _pool(lease, key) for key in set(keys.values())}
    ready = [item for item in stale if item.channel.id in models and pools[keys[item.row.id]]]
    failures: dict[str, str] = {}
    lists = _each(
        sorted(ready, key=lambda item: (keys[item.row.id], item.channel.id)),
        lambda i: ranker.match_trends(i.video, pools[keys[i.row.id]], models[i.channel.id], notes),
        failures,
    )
    rows = {i: {"fingerprint": wanted[i], "entries": lists[i], "note": notes.get(i)} for i in lists}
    _store(lease, trend_lists, rows, failures)


def merge_lists(lease: Lease) -> None:
    settings = lease.context.settings
    with lease.context.read() as connection:
        inputs = load_inputs(connection, lease.subjects)
        lists = load_lists(connection, lease.subjects)
        serving = _serving(connection, inputs)
    current = []
    behind: list[str] = []
    unserved: list[str] = []
    for item in inputs:
        # Checked here because a chord's callback can run without its members having done their work.
        model, found = model_fingerprint(item, settings), lists.get(item.row.id)
        trends = _trend_fingerprint(item, model, serving[item.row.id])
        if not found or found.keyphrase_fingerprint != keyphrase_fingerprint(item, model):
            behind.append(item.row.id)
        elif found.trend_fingerprint == trends:
            current.append(item)
        else:
            (behind if trends else unserved).append(item.row.id)
    failures: dict[str, str] = {}
    merged = _each(current, lambda item: merge_video(item, lists[item.row.id], is_news=True), failures)

    with lease.context.write() as connection:
        held = lease.held(connection, unchanged=True)
        store_merged(connection, [result for video_id, result in merged.items() if video_id in held])
        dropped = set(lease.subjects) - {item.row.id for item in inputs}
        lease.finish(connection, [*merged, *dropped])
        for video_id, reason in failures.items():
            lease.fail(connection, [video_id], reason)
        if outdated := held.intersection(unserved):  # they stay queued, and are merged without
            connection.execute(delete(trend_lists).where(trend_lists.c.video_id.in_(outdated)))
        if late := held.intersection(behind):
            lease.retry(connection, late, "Its branches were not ranked; give all workers the same settings.")
