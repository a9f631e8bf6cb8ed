"""The pace and the pauses of each service, which all workers share through the database."""

from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from sqlalchemy import Connection, select, update

from ..schema.tables import services
from .context import now
from .jobs import Kind
from .lookup import AnyRow
from .quota import LEDGER_IS_SPENT, next_reset
from .settings import Settings
from .sql import upsert

Cause = Literal["blocked", "quota", "credentials", "setup"]
NEEDS_A_PERSON = ("credentials", "setup")
# The key is everyone's. Writing and official captions use an owner's grant, which concerns one channel.
WITH_API_KEY = (Kind.LIST, Kind.METADATA)
_LONGEST_PAUSE = 24 * 3600
_SHORTEST_PAUSE_FOR_A_PERSON = 300


class Pace(NamedTuple):
    seconds: float  # between calls, on average
    fewest: int  # calls in a batch
    most: int
    saved: float  # seconds of rest that may be made up for


def service_of(kind: Kind, settings: Settings) -> str:
    if kind == Kind.TRENDS or (kind == Kind.CAPTIONS and settings.captions != "official"):
        return kind.value
    return "ranker" if kind in (Kind.TRAIN, Kind.RANK) else "youtube"


def pace_of(service: str, settings: Settings) -> Pace | None:
    if service == "captions":
        return Pace(settings.captions_pace_seconds, 1, 25, 2)
    if service == "trends":
        # Google counts requests over about half an hour, so a rested client may send a short run of them.
        # Lookups always go several together, since each batch makes videos be matched again.
        return Pace(settings.trends_pace_seconds, 8, 16, 15 * settings.trends_pace_seconds)
    return None


class Limits:
    def __init__(self, connection: Connection, settings: Settings) -> None:
        self._connection, self._settings = connection, settings
        self.rows = {row.name: row for row in connection.execute(select(services))}

    def ready_by(self, kind: Kind, moment: datetime) -> bool:
        ready_at = self.ready_at(kind)
        return ready_at is None or ready_at <= moment

    def ready_at(self, kind: Kind) -> datetime | None:
        row, paused = self.rows.get(service_of(kind, self._settings)), self.pause_of(kind)
        moments = (row.next_call_at if row else None, paused.paused_until if paused else None)
        return max(filter(None, moments), default=None)

    def pause_of(self, kind: Kind) -> AnyRow | None:
        row = self.rows.get(service_of(kind, self._settings))
        if row is None or row.paused_until is None or row.paused_until <= now():
            return None
        return None if row.cause == "credentials" and kind not in WITH_API_KEY else row

    def _rested_since(self, service: str, pace: Pace) -> datetime:
        earliest = now() - timedelta(seconds=pace.saved)
        row = self.rows.get(service)
        return max(earliest, row.next_call_at) if row and row.next_call_at else earliest

    def allowance(self, service: str, pace: Pace) -> int:
        """How many calls a service that is ready may be sent now."""
        if not pace.seconds:
            return pace.most
        earned = 1 + round((now() - self._rested_since(service, pace)).total_seconds(), 1) / pace.seconds
        return max(pace.fewest, min(pace.most, int(earned)))

    def take(self, service: str, pace: Pace, calls: int) -> None:
        next_call_at = self._rested_since(service, pace) + timedelta(seconds=calls * pace.seconds)
        upsert(self._connection, services, [{"name": service, "next_call_at": next_call_at}])


def pause(connection: Connection, settings: Settings, service: str, cause: Cause, reason: str) -> None:
    """Until the quota's reset, or for twice as long as the last time."""
    row = connection.execute(select(services).where(services.c.name == service)).first()
    if row and row.cause == cause and row.paused_until > now():
        return  # another worker met the same refusal
    blocks = row.blocks if row else 0
    if cause == "quota":
        until = next_reset()
    else:
        first = max(settings.block_seconds, _SHORTEST_PAUSE_FOR_A_PERSON if cause in NEEDS_A_PERSON else 0)
        until = now() + timedelta(seconds=min(first * 2 ** min(blocks, 20), _LONGEST_PAUSE))
        blocks += 1
    values = {"name": service, "paused_until": until, "cause": cause, "reason": reason, "blocks": blocks}
    upsert(connection, services, [values])


def note_success(connection: Connection, service: str) -> None:
    over = (services.c.name == service) & (services.c.paused_until <= now())
    connection.execute(update(services).where(over).values(paused_until=None, cause=None, blocks=0))


def try_again_now(connection: Connection) -> None:
    """A person is here and may have mended a setting. Google's own refusals are still waited out."""
    mended = services.c.cause.in_(NEEDS_A_PERSON) | (services.c.reason == LEDGER_IS_SPENT)
    connection.execute(update(services).where(mended).values(paused_until=None, cause=None, blocks=0))
