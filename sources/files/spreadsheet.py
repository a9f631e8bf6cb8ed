"""Cells that a spreadsheet shows as text, and that read back as they were."""

import ast
import json
import re
import warnings
from collections.abc import Sequence
from contextlib import suppress

# Leading apostrophes are part of the pattern so that the guard can be told from the text's own.
_FORMULA = re.compile(r"'*\s*[=+\-@\t\r＝＋－＠]")
_SEPARATORS = "|,;\n"  # the earlier wins a tie


def as_text(cell: str) -> str:
    """Put an apostrophe before what a spreadsheet would run as a formula."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def from_text(cell: str) -> str:
    """Undo `as_text`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def split_tags(cell: str) -> list[str]:
    """Tags from a JSON or Python list, or from text split at its most frequent separator."""
    cell = cell.strip()
    if cell.lower() == "[none]":  # the widely copied trending data sets
        return []
    if cell.startswith("[") and cell.endswith("]"):
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                with warnings.catch_warnings(action="ignore"):
                    tags = parse(cell)
                if isinstance(tags, list) and all(isinstance(tag, str | int | float) for tag in tags):
                    return [str(tag) for tag in tags]
    pieces = (piece.strip() for piece in cell.split(max(_SEPARATORS, key=cell.count)))
    return [tag for piece in pieces if (tag := _unquoted(piece))]


def _unquoted(tag: str) -> str:
    return tag[1:-1] if tag.count('"') == 2 and tag[0] == tag[-1] == '"' else tag


def join_tags(tags: Sequence[str]) -> str:
    """One cell: with commas where that reads back the same, else as a JSON list."""
    plain = ", ".join(tags)
    return plain if split_tags(plain) == list(tags) else json.dumps(list(tags), ensure_ascii=False)
