"""The channel models that this process has in memory."""

from collections import OrderedDict
from collections.abc import Collection, Iterable

from sqlalchemy import Connection, select, update

from ...ranking.rankers import ChannelModel, load_ranker, ranker_version
from ...schema.errors import UnreadableModelError
from ...schema.tables import channels, models
from ..inputs import Input
from ..jobs import request_training
from ..leases import Lease
from ..settings import Settings

_MOST_BYTES = 48_000_000  # as stored; they take a few times that when loaded
_LEAST_BYTES = 40_000
_loaded: OrderedDict[str, tuple[ChannelModel, int]] = OrderedDict()


def remember(fingerprint: str, model: ChannelModel, size: int) -> None:
    _loaded[fingerprint] = model, max(size, _LEAST_BYTES)
    _loaded.move_to_end(fingerprint)


def trim() -> None:
    total = sum(size for _, size in _loaded.values())
    while total > _MOST_BYTES and len(_loaded) > 1:
        total -= _loaded.popitem(last=False)[1][1]


def model_fingerprint(item: Input, settings: Settings) -> str:
    """A channel whose training keeps failing has no model, and is ranked by the bare ranker."""
    return item.channel.model_fingerprint or ranker_version(settings.ranking)


def load_models(lease: Lease, inputs: Collection[Input]) -> dict[int, ChannelModel]:
    """By channel id. A model that cannot be used is left out and rebuilt, and its videos wait for that."""
    options = lease.context.settings.ranking
    ranker, version = load_ranker(options), ranker_version(options)
    owners = {item.channel.id: item.channel for item in inputs}
    unusable = {id_ for id_, row in owners.items() if row.ranker_version not in (None, version)}
    missing = [
        row.model_id
        for id_, row in owners.items()
        if id_ not in unusable and row.model_fingerprint not in _loaded
    ]
    if missing:
        with lease.context.read() as connection:
            rows = connection.execute(select(models).where(models.c.id.in_(missing))).all()
        for row in rows:
            try:
                remember(row.fingerprint, ranker.read_model(row.content), len(row.content))
            except UnreadableModelError:
                unusable.add(row.channel_id)
    if unusable:
        with lease.context.write() as connection:
            _rebuild(connection, [owners[id_].model_id for id_ in unusable])
            waiting = [item.row.id for item in inputs if item.channel.id in unusable]
            lease.retry(
                connection,
                waiting,
                "Its channel's model is unreadable; give all workers the same version and settings.",
            )
    found = {}
    for id_, row in owners.items():
        if row.model_fingerprint is None:
            found[id_] = ranker.train([])
        elif id_ not in unusable and row.model_fingerprint in _loaded:
            _loaded.move_to_end(row.model_fingerprint)
            found[id_] = _loaded[row.model_fingerprint][0]
    trim()
    return found


def _rebuild(connection: Connection, model_ids: Iterable[int]) -> None:
    drop = (
        update(channels)
        .where(channels.c.model_id.in_(list(model_ids)))
        .values(model_id=None, trained_revision=None)
    )
    request_training(connection, connection.scalars(drop.returning(channels.c.id)).all())
