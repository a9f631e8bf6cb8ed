"""xlsx workbooks."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from ...schema.errors import InputError
from . import limits
from .results import WrongKindError
from .text import OpenFile, too_large

_PACKED_BYTES = 128 * limits.MEGABYTE
_HELD_BYTES = 64 * limits.MEGABYTE
_HELD_TAGS = 1_000_000


def read_workbook(file: OpenFile) -> Iterator[tuple[str, Iterator[list[str]]]]:
    """The name and the rows of each visible sheet."""
    packed = io.BytesIO()
    for chunk in file.content():
        packed.write(chunk)
        if packed.tell() > _PACKED_BYTES:
            raise too_large(file.path, f"more than {_PACKED_BYTES // limits.MEGABYTE} MB")
    with _damage_explained(file), warnings.catch_warnings(action="ignore"):
        _check_unpacked_size(file, packed)
        book = openpyxl.load_workbook(packed, read_only=True, data_only=True, keep_links=False)
    for sheet in book.worksheets:
        if sheet.sheet_state == "visible":
            yield sheet.title, _rows(file, sheet)


@contextmanager
def _damage_explained(file: OpenFile) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise
        raise InputError(f"{file.path} is a damaged workbook; open it and save it again as xlsx.") from error


def _check_unpacked_size(file: OpenFile, packed: io.BytesIO) -> None:
    """openpyxl holds a whole row in memory, and the whole of every part that has no rows."""
    allowed = min(limits.WORKBOOK_BYTES, limits.unpacked_bytes_allowed(packed.tell()))
    archive = zipfile.ZipFile(packed)
    if "[Content_Types].xml" not in archive.namelist():
        raise WrongKindError(f"{file.path} is not an xlsx workbook; unpack it, or save it as xlsx or CSV.")
    if sum(part.file_size for part in archive.infolist()) > allowed:
        raise too_large(file.path, f"more than {allowed // limits.MEGABYTE:,} MB once unpacked")
    for part in archive.infolist():
        is_sheet = "worksheets/" in part.filename
        tags = size = 0
        with archive.open(part) as content:
            while chunk := content.read(2**16):
                if is_sheet and b"row>" in chunk:
                    tags = size = 0
                tags, size = tags + chunk.count(b"<"), size + len(chunk)
                if tags > _HELD_TAGS or size > _HELD_BYTES:
                    raise too_large(file.path, "too many cells in a row, or too much text (CSV holds more)")


def _rows(file: OpenFile, sheet: Any) -> Iterator[list[str]]:
    with _damage_explained(file):
        sheet.reset_dimensions()  # many programs state them wrongly
        for row in sheet.iter_rows():
            yield [_shown(cell) for cell in row[: limits.TABLE_COLUMNS]]


def _shown(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, int | float) and not isinstance(value, bool):
        return f"{value * 100:.0f}%" if "%" in cell.number_format else f"{value:.15g}"
    return unescape(str(value)).replace("\r\n", "\n")
