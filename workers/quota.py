"""The ledger of Data API units, by Pacific day."""

from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from sqlalchemy import Connection, func, select

from ..schema.errors import QuotaExhaustedError
from ..schema.tables import channels, listings, quota_days
from .context import Context, now
from .settings import Settings
from .sql import upsert

VIDEOS_PER_UNIT = 50
# The share of a day's quota that the night may spend on looking for changed metadata.
NIGHTLY_SHARE = 0.2
LEDGER_IS_SPENT = "Today's TAGTIDE_DAILY_QUOTA is spent; work goes on after the reset."
_PACIFIC = ZoneInfo("America/Los_Angeles")


class ReserveError(QuotaExhaustedError):
    """What is left of the day's quota is kept for reading."""


def quota_day() -> date:
    return now().astimezone(_PACIFIC).date()


def next_reset() -> datetime:
    return datetime.combine(quota_day() + timedelta(days=1), time(), _PACIFIC).astimezone(UTC)


def units_used(connection: Connection) -> int:
    return connection.scalar(select(quota_days.c.used).where(quota_days.c.day == quota_day())) or 0


def reserve(connection: Connection, settings: Settings) -> int:
    """What a night's reading costs, with room for retries and for a small backfill."""
    listed = connection.scalar(select(func.count()).select_from(listings)) or 0
    stored = connection.scalar(select(func.sum(channels.c.video_count)).where(channels.c.live)) or 0
    metadata = min(stored // VIDEOS_PER_UNIT, int(settings.daily_quota * NIGHTLY_SHARE))
    return min(4 * listed + 2 * metadata + settings.daily_quota // 100, settings.daily_quota // 2)


def units_left(connection: Connection, settings: Settings, keep_reserve: bool = False) -> int:
    kept = reserve(connection, settings) if keep_reserve else 0
    return max(0, settings.daily_quota - units_used(connection) - kept)


def spend(context: Context, units: int, keep_reserve: bool = False) -> None:
    """Call it before each request, outside any transaction: a request that fails costs quota too."""
    with context.write() as connection:
        if units > units_left(connection, context.settings, keep_reserve):
            if keep_reserve:
                raise ReserveError("The rest of today's YouTube quota is kept for reading.")
            raise QuotaExhaustedError(LEDGER_IS_SPENT)
        upsert(connection, quota_days, [{"day": quota_day(), "used": units_used(connection) + units}])
