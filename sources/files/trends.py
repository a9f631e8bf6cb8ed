"""The related searches that the Google Trends website exports."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from ...schema.errors import InputError
from ...schema.records import Trend
from . import limits
from .results import Skipped
from .rows import Row, read_sheets
from .spreadsheet import from_text
from .text import OpenFile, storable, too_large

BREAKOUT_GROWTH = 5000.0

# Values decide which list a row is in. These words only help where a list has no percentages.
_RISING_HEADINGS = re.compile(
    r"rising|zunehmend|steigend|en aumento|en hausse|en progression|em ascensão|in aumento|stijgend|в тренде"
    r"|набирающие популярность|yükselen|注目|급상승|搜索量上升",
    re.IGNORECASE,
)
_BREAKOUTS = re.compile(
    r"breakout|ausreißer|aumento puntual|aumento repentino|record|impennata|snelle stijger|сверхпопулярность"
    r"|büyük çıkış|przebicie|pesat|急激増加|급등|飙升|竄升",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"([<+-]?)(%?)(\d+(?:[.,]\d{3})*)(?:[.,](\d\d?))?(%?)(\+?)")
_ABSENT = frozenset(["", "-", "n/a", "na", "null"])
_MARKS = str.maketrans({"−": "-", "–": "-", "٪": "%", "٬": ",", "'": None, "’": None})
_CHART_COLUMN = re.compile(r".+: \(.+\)")
_DATE = re.compile(r"\d{4}-\d\d(-\d\d)?(T[\d:]+)?|\d\d?/\d\d?/\d{2,4}")
_LOST_LETTERS = re.compile(r"[?\s]*\?\?[?\s]*|#NAME\?")
_COLUMNS = {
    **dict.fromkeys(["query", "queries", "topic", "term", "keyword"], 0),
    **dict.fromkeys(["searchinterest", "interest", "value"], 1),
    **dict.fromkeys(["increasepercent", "increase", "change"], 2),
}
_LONGEST_QUERY = 500


def read_trends(path: Path | str, on_skip: Callable[[Skipped], None] | None = None) -> list[Trend]:
    """Each search once, in the file's order. `on_skip` hears of rows whose letters were lost in saving."""
    path = Path(path)
    rows = list(islice(chain.from_iterable(read_sheets(OpenFile(path), _fit)), limits.TRENDS_ROWS + 1))
    if len(rows) > limits.TRENDS_ROWS:
        raise too_large(path, f"more than {limits.TRENDS_ROWS:,} rows")
    skipped = [row for row in rows if isinstance(row, Skipped)]
    trends: dict[str, Trend] = {}
    for place, trend in _trends(row for row in rows if isinstance(row, Row)):
        if _LOST_LETTERS.fullmatch(trend.query):
            skipped.append(Skipped(place, "its search was lost when the file was saved; use the original"))
            continue
        known = trends.get(trend.query, trend)
        popularity, growth = _higher(known.popularity, trend.popularity), _higher(known.growth, trend.growth)
        trends[trend.query] = Trend(trend.query, popularity, growth)
    if len(skipped) > len(trends):
        raise InputError(f"{skipped[0].place}: {skipped[0].reason}.")
    if not trends:
        raise InputError(
            f'{path} holds no searches; download the CSV of "Related queries" from Google Trends.'
        )
    if on_skip:
        for row in skipped:
            on_skip(Skipped(row.place, row.reason))
    return list(trends.values())


def _higher(first: float | None, second: float | None) -> float | None:
    return max((value for value in (first, second) if value is not None), default=None)


def _fit(rows: list[list[str]]) -> int:
    # With the wrong separator, `a;+1,200%` splits too, but leaves the real one in the first cell.
    return sum(
        any(_number(cell) or _BREAKOUTS.fullmatch(cell) for cell in row[1:])
        * (2 - any(s in row[0] for s in ";\t"))
        for row in rows
    )


def _number(cell: str) -> tuple[float, bool] | None:
    """The value, and whether it is written as a change. Changes are whole, so 2.700% is 2700."""
    plain = "".join(c for c in cell.translate(_MARKS) if unicodedata.category(c) not in ("Zs", "Cf"))
    if len(plain) > 20 or not (found := _NUMBER.fullmatch(plain)):
        return None
    sign, percent_before, whole, decimals, percent_after, plus_after = found.groups()
    value = float(f"{re.sub('[.,]', '', whole)}.{decimals or 0}")
    if sign == "<":
        return value / 2, False
    return -value if sign == "-" else value, bool(sign or percent_before or percent_after or plus_after)


def _trends(rows: Iterable[Row]) -> Iterator[tuple[str, Trend]]:
    order: list[int] = []
    rising = has_data = False
    for place, cells in rows:
        named = {_COLUMNS.get(re.sub(r"[\W_]", "", cell.lower())): index for index, cell in enumerate(cells)}
        if 0 in named and (1 in named or 2 in named):
            order = [named.get(column, -1) for column in range(3 if 2 in named else 2)]
            continue
        filled = [cell for cell in cells if cell]
        if len(filled) == 1:
            rising = bool(_RISING_HEADINGS.fullmatch(filled[0])) or (has_data and filled[0].upper() != "TOP")
            continue
        query, *values = [cells[i] if 0 <= i < len(cells) else "" for i in order] if order else filled
        if not any(_number(value) or _BREAKOUTS.fullmatch(value) for value in values):
            if _CHART_COLUMN.fullmatch(values[0]) and not has_data and ":" not in query:
                raise _not_searches(place)
            if ":" in query or not (has_data or rising):  # a title or a translated header
                rising = rising and has_data
                continue
        if not has_data and _DATE.fullmatch(query):
            raise _not_searches(place)
        trend = _trend(place, storable(from_text(query)), values, rising)
        rising, has_data = trend.popularity is None, True
        if trend.query:
            yield place, trend


def _trend(place: str, query: str, values: list[str], rising: bool) -> Trend:
    if len(query) > _LONGEST_QUERY:
        raise InputError(f"{place}: the search is longer than {_LONGEST_QUERY} characters; remove that row.")
    query, first = " ".join(query.split()), _number(values[0])
    if len(values) > 2 or (len(values) == 2 and values[0].startswith("+")):
        raise InputError(
            f"{place}: the row has too many cells; put quotes around any that hold the separator."
        )
    if len(values) == 2:
        popularity = None if values[0].lower() in _ABSENT else _popularity(place, values[0])
        return Trend(query, popularity, _growth(values[1]))
    if rising or (first and first[1]) or _BREAKOUTS.fullmatch(values[0]):
        return Trend(query, None, _growth(values[0]))
    return Trend(query, _popularity(place, values[0]))


def _popularity(place: str, cell: str) -> float:
    number = _number(cell)
    if number is None or not 0 <= number[0] <= 100:
        raise InputError(f"{place}: {cell[:40]!r} is not a search interest from 0 to 100; mend that row.")
    return number[0]


def _growth(cell: str) -> float | None:
    if number := _number(cell):
        return number[0]
    # Whatever word stands here is "Breakout" in the website's language.
    return None if cell.lower() in _ABSENT or cell.startswith("#") else BREAKOUT_GROWTH


def _not_searches(place: str) -> InputError:
    return InputError(f'{place}: this is a chart of interest by time or place; download "Related queries".')
