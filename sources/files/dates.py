"""Publication dates as programs and spreadsheets spell them."""

import re
import warnings
from collections.abc import Callable, Iterable
from datetime import UTC, datetime, timedelta
from functools import cached_property

_NUMBER = re.compile(r"\d+(\.\d+)?")
_RUN_TOGETHER = re.compile(r"\d{4}|\d{8}|\d{14}")  # 2024, 20240131, 20240131120000
_YEAR_LAST = re.compile(r"(\d\d?)([/.-]) ?(\d\d?)\2 ?(\d\d|\d{4})\b")
_EXCEL_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_YEARS = range(1900, 2200)


class AmbiguousDateError(ValueError):
    pass


def _is_day_first(text: str) -> bool | None:
    """What one date shows about the order of day and month, if anything."""
    if found := _YEAR_LAST.match(text):
        if int(found[1]) > 12 or (found[2] == "." and int(found[3]) <= 12):
            return True
        if int(found[3]) > 12:
            return False
    return None


class DateReader:
    """Reads one file's dates. `all_dates` is called only if one of them could be either of two days."""

    def __init__(self, all_dates: Callable[[], Iterable[str]]) -> None:
        self._all_dates = all_dates

    @cached_property
    def _file_is_day_first(self) -> bool | None:
        orders = set(map(_is_day_first, self._all_dates())) - {None}
        return orders.pop() if len(orders) == 1 else None

    def read(self, text: str) -> datetime:
        """A date without a time zone is taken as UTC. Raises ValueError."""
        try:
            moment = self._parse(text)
            moment = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
        except (OverflowError, OSError) as error:
            raise ValueError(text) from error
        if moment.year not in _YEARS:
            raise ValueError(text)
        return moment

    def _parse(self, text: str) -> datetime:
        if _NUMBER.fullmatch(text) and not _RUN_TOGETHER.fullmatch(text):
            return _from_number(float(text))
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            return self._parse_spelled(text)

    def _parse_spelled(self, text: str) -> datetime:
        from dateutil import parser

        day_first = _is_day_first(text)
        if day_first is None and (found := _YEAR_LAST.match(text)) and int(found[1]) != int(found[3]):
            day_first = self._file_is_day_first
            if day_first is None:
                raise AmbiguousDateError(text)
        with warnings.catch_warnings(action="ignore"):  # unknown time zone names
            # A missing year comes out as 1, which `read` refuses.
            return parser.parse(
                text[:100], dayfirst=bool(day_first), default=datetime.min.replace(tzinfo=UTC)
            )


def _from_number(number: float) -> datetime:
    if 20_000 < number < 100_000:
        return _EXCEL_EPOCH + timedelta(seconds=round(number * 86_400))
    if number < 1e8:
        raise ValueError(number)
    return datetime.fromtimestamp(number / 1000 if number > 1e11 else number, UTC)
