"""The related searches that the Google Trends website exports."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from itertools import chain, islice, zip_longest
from pathlib import Path

from ...schema.errors import InputError
from ...schema.records import Trend
from . import limits
from .results import Skipped
from .rows import HEADER_REACH, Row, read_sheets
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
_ABSENT = frozenset(["", "-", "n/a", "na", "nan", "null"])
_MARKS = str.maketrans({"−": "-", "–": "-", "٪": "%", "٬": ",", "'": None, "’": None})
_CHART_COLUMN = re.compile(r".+: \(.+\)")
_DATE = re.compile(r"\d{4}-\d\d(-\d\d)?(T[\d:]+)?|\d\d?/\d\d?/\d{2,4}")
_LOST_LETTERS = re.compile(r"[?\s\ufffd]*|#NAME\?")
_COLUMNS = {
    **dict.fromkeys(["query", "queries", "topic", "term", "keyword"], 0),
    **dict.fromkeys(["searchinterest", "interest", "value"], 1),
    **dict.fromkeys(["increasepercent", "increase", "change"], 2),
}
_CUT_PERCENTAGE = re.compile(r"\d{3}%")
_LONGEST_QUERY = 500
_WIDEST_ROW = 20


def read_trends(path: Path | str, on_skip: Callable[[Skipped], None] | None = None) -> list[Trend]:
    """Each search once, in the file's order. `on_skip` hears of rows whose letters were lost in saving."""
    path = Path(path)
    rows = list(islice(chain.from_iterable(read_sheets(OpenFile(path), _fit)), limits.TRENDS_ROWS + 1))
    if len(rows) > limits.TRENDS_ROWS:
        raise too_large(path, f"more than {limits.TRENDS_ROWS:,} rows")
    skipped = [row for row in rows if isinstance(row, Skipped)]
    trends: dict[str, Trend] = {}
    for place, trend in _trends([row for row in rows if isinstance(row, Row)]):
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
    return sum(any(map(_is_value, row[1:])) * (2 - any(s in row[0] for s in ";\t")) for row in rows)


def _number(cell: str) -> tuple[float, bool] | None:
    """The value, and whether it is written as a change. Changes are whole, so 2.700% is 2700."""
    plain = "".join(c for c in cell[:40].translate(_MARKS) if unicodedata.category(c) not in ("Zs", "Cf"))
    if len(plain) > 20 or not (found := _NUMBER.fullmatch(plain)):
        return None
    sign, percent_before, whole, decimals, percent_after, plus_after = found.groups()
    value = float(f"{re.sub('[.,]', '', whole)}.{decimals or 0}")
    if sign == "<":
        return value / 2, False
    return -value if sign == "-" else value, bool(sign or percent_before or percent_after or plus_after)


def _is_value(cell: str) -> bool:
    return bool(_number(cell) or _BREAKOUTS.fullmatch(cell))


def _column_order(rows: list[Row]) -> list[int]:
    """Where the search and its one or two values stand: by the header, else by what the columns hold."""
    for _, cells in rows[:HEADER_REACH]:
        named = {_COLUMNS.get(re.sub(r"[\W_]", "", cell.lower())): index for index, cell in enumerate(cells)}
        if 0 in named and (1 in named or 2 in named):
            return [named.get(column, -1) for column in range(3 if 2 in named else 2)]
    data = [cells for _, cells in rows if sum(map(bool, cells)) > 1 and any(map(_is_value, cells))]
    columns = list(enumerate(zip_longest(*(cells[:_WIDEST_ROW] for cells in data), fillvalue="")))
    values = [index for index, column in columns if 2 * sum(map(_is_value, column)) > len(data)]
    texts = [(len(set(column)), -index) for index, column in columns if any(column) and index not in values]
    if not (texts and values):
        return [0, 1] if len(data) == 1 else []
    query = -max(texts)[1]
    return [query, *([index for index in values if index > query] or values)[:2]]


def _trends(rows: list[Row]) -> Iterator[tuple[str, Trend]]:
    if not (order := _column_order(rows)):
        return
    rising = has_data = False
    for place, cells in rows:
        query, *values = (cells[index] if 0 <= index < len(cells) else "" for index in order)
        filled = [cell for cell in cells if cell]
        if any(map(_RISING_HEADINGS.fullmatch, filled)) and not any(map(_is_value, values)):
            rising = True
        elif not (query and any(values)):  # a heading: in any language, the second list is the rising one
            rising = has_data and "TOP" not in map(str.upper, filled)
        elif not (has_data or any(map(_is_value, values))) and (not rising or ":" in query):
            if _CHART_COLUMN.fullmatch(values[0][:_LONGEST_QUERY]) and ":" not in query:
                raise _not_searches(place)
        elif _DATE.fullmatch(query) and not has_data:
            raise _not_searches(place)
        elif any(map(_CUT_PERCENTAGE.fullmatch, cells[max(order) + 1 :])):
            raise InputError(f"{place}: a percentage is split at its comma; put quotes around it.")
        elif not (query.lower() == "total" and place == rows[-1].place):
            trend = _trend(place, " ".join(storable(from_text(query)).split()), values, rising)
            rising, has_data = trend.popularity is None, True
            yield place, trend


def _trend(place: str, query: str, values: list[str], rising: bool) -> Trend:
    if len(query) > _LONGEST_QUERY:
        raise InputError(f"{place}: the search is longer than {_LONGEST_QUERY} characters; remove that row.")
    if len(values) == 2:
        popularity = None if values[0].lower() in _ABSENT else _popularity(place, values[0])
        return Trend(query, popularity, _growth(values[1]))
    number = _number(values[0])
    if rising or (number and number[1]) or _BREAKOUTS.fullmatch(values[0]):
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
    return None if cell.lower() in _ABSENT or re.search(r"[#\d]", cell) else BREAKOUT_GROWTH


def _not_searches(place: str) -> InputError:
    return InputError(f'{place}: this is a chart of interest by time or place; download "Related queries".')
