"""The rows of a CSV, TSV or xlsx file, as text."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from . import limits
from .results import Skipped
from .text import NOT_UTF8, OpenFile, is_encodable, lines_of, too_large

HEADER_REACH = 50  # how many rows may stand above the header
_DELIMITERS = ",;\t|"


class Row(NamedTuple):
    place: str
    cells: list[str]  # stripped, and not all empty


Sheet = Iterator[Row | Skipped]


def read_sheets(file: OpenFile, fit: Callable[[list[list[str]]], int]) -> Iterator[Sheet]:
    """Each sheet's rows. The separator is the one under which `fit` rates the first rows highest."""
    if file.is_workbook:
        from .workbook import read_workbook

        for name, rows in read_workbook(file):
            yield _filled_rows(file.path, f"{file.path}, sheet {name}, row", enumerate(rows, 1))
    else:
        csv.field_size_limit(limits.RECORD_CHARACTERS)
        start = file.start()
        delimiter = max(_DELIMITERS, key=lambda delimiter: fit(first_rows(start, delimiter)))
        yield _filled_rows(file.path, f"{file.path}, line", _csv_rows(file, delimiter))


def first_rows(start: str, delimiter: str) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(csv.Error):
        reader = csv.reader(io.StringIO(start), delimiter=delimiter, skipinitialspace=True)
        rows.extend(islice(filter(any, ([cell.strip() for cell in row] for row in reader)), HEADER_REACH))
    return rows


def best_fit(start: str, fit: Callable[[list[list[str]]], int]) -> int:
    return max(fit(first_rows(start, delimiter)) for delimiter in _DELIMITERS)


def _filled_rows(path: Path, prefix: str, rows: Iterable[tuple[int, list[str] | None]]) -> Sheet:
    for count, (number, row) in enumerate(rows):
        if count >= limits.TABLE_ROWS:
            raise too_large(path, f"more than {limits.TABLE_ROWS:,} rows")
        if row is None:
            reason = "a quotation mark is not closed; quote the whole cell and double the marks inside it"
            yield Skipped(f"{prefix} {number}", reason, True)
        elif any(row) and any(cells := [cell.strip() for cell in row]):
            place = f"{prefix} {number}"
            yield Row(place, cells) if all(map(is_encodable, cells)) else Skipped(place, NOT_UTF8, True)


def _csv_rows(file: OpenFile, delimiter: str) -> Iterator[tuple[int, list[str] | None]]:
    """Each row with the line where it starts. None is a row whose quotes do not match."""
    taken: list[str] = []
    characters = cells = 0

    def lines() -> Iterator[str]:
        nonlocal characters, cells
        for line in lines_of(file.path, file.text()):
            taken.append(line)
            characters += len(line)
            cells += line.count(delimiter) + 1
            if characters > limits.RECORD_CHARACTERS or cells > limits.RECORD_VALUES:
                limit = f"{limits.RECORD_CHARACTERS:,} characters or {limits.RECORD_VALUES:,} cells"
                raise too_large(file.path, f"more than {limit} in the row at line {number}")
            yield line

    # Strict, because an unclosed quote would otherwise swallow the rows below it in silence.
    reader = csv.reader(lines(), delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        number = reader.line_num + 1
        taken.clear()
        characters = cells = 0
        try:
            yield number, next(reader)
        except StopIteration:
            return
        except csv.Error:
            yield number, _loosely_quoted(taken, delimiter)


def _loosely_quoted(lines: list[str], delimiter: str) -> list[str] | None:
    """A typed row whose quotes do close, with a space or more words after them."""
    if "".join(lines).count('"') % 2 or len(lines) > 1:
        return None
    return next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
