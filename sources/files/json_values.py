"""JSON Lines, a JSON array, or documents one after another, read one value at a time."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from . import limits
from .results import Skipped
from .text import NOT_UTF8, is_encodable, too_large

_DECODER = json.JSONDecoder()
_BETWEEN_VALUES = re.compile(r"[\s,\ufeff]*")
_NEXT_OBJECT = re.compile(r"\n(?=[ \t]*\{)")
_REMARK = re.compile(r"[#/`].*")  # a comment, or the fence around pasted code
_ESCAPE = re.compile(r"\\.")
_STRING = re.compile(r'"[^"\n]*"')
_BRACKET = re.compile(r"[][{}]")
_TOO_DEEP = f"it is nested more than {limits.NESTING} levels deep, which no video needs; flatten it"


def _is_too_deep(source: str) -> bool:
    if source.count("[") + source.count("{") <= limits.NESTING:
        return False
    depth = 0
    for bracket in _BRACKET.findall(_STRING.sub("", _ESCAPE.sub("", source))):
        depth += 1 if bracket in "[{" else -1
        if depth > limits.NESTING:
            return True
    return False


class JsonValues:
    """Gives (place, value) for each value, taking an outermost array apart so that it is never held whole."""

    def __init__(self, path: Path, chunks: Iterator[str]) -> None:
        self._path, self._name, self._chunks = path, str(path), chunks
        self._buffer, self._position, self._line = "", 0, 1

    def __iter__(self) -> Iterator[tuple[str, Any] | Skipped]:
        in_array = False
        while first := self._next_character():
            if first == ("]" if in_array else "["):
                in_array = not in_array
                self._advance(self._position + 1)
            elif remark := _REMARK.match(self._buffer, self._position):
                if remark.end() < len(self._buffer) or not self._read_more():
                    self._advance(remark.end())
            else:
                yield self._value()
        if in_array:
            yield Skipped(self._name, "it ends before its closing bracket; export or download it again", True)

    def _next_character(self) -> str:
        while True:
            if gap := _BETWEEN_VALUES.match(self._buffer, self._position):
                self._advance(gap.end())
            if self._position < len(self._buffer) or not self._read_more():
                return self._buffer[self._position : self._position + 1]

    def _value(self) -> tuple[str, Any] | Skipped:
        place = f"{self._name}, line {self._line}"
        while True:
            try:
                value, end = _DECODER.raw_decode(self._buffer, self._position)
            except json.JSONDecodeError as error:
                # No token spans lines, so only a fault in the last line can be due to the buffer's end.
                if self._buffer.find("\n", error.pos) < 0 and self._read_more():
                    continue
                problem = self._explain(error)
            except RecursionError:
                problem = _TOO_DEEP
            except ValueError:
                problem = "it holds a number with thousands of digits; remove that"
            else:
                source = self._buffer[self._position : end]
                self._advance(end)
                if not is_encodable(source):
                    return Skipped(place, NOT_UTF8, True)
                return Skipped(place, _TOO_DEEP, True) if _is_too_deep(source) else (place, value)
            self._skip_to_next_object()
            return Skipped(place, problem, True)

    def _explain(self, error: json.JSONDecodeError) -> str:
        if "\0" in self._buffer[self._position : error.pos + 2]:
            return NOT_UTF8
        line = self._line + self._buffer.count("\n", self._position, error.pos)
        where = f"column {error.colno}" if line == self._line else f"line {line}"
        fault = error.msg.removesuffix(" at").removesuffix(" starting").lower()
        return f"it is not valid JSON ({fault} at {where}); mend or remove it"

    def _skip_to_next_object(self) -> None:
        while not (found := _NEXT_OBJECT.search(self._buffer, self._position)):
            self._advance(max(self._position, self._buffer.rfind("\n")))
            if not self._read_more():
                self._advance(len(self._buffer))
                return
        self._advance(found.end())

    def _advance(self, position: int) -> None:
        self._line += self._buffer.count("\n", self._position, position)
        self._position = position

    def _read_more(self) -> bool:
        """Double what is unread, so that a long value is parsed only a few times."""
        unread = self._buffer[self._position :]
        parts, length = [unread], len(unread)
        if length > limits.RECORD_CHARACTERS:
            what = f"more than {limits.RECORD_CHARACTERS:,} characters in the record at line {self._line}"
            raise too_large(self._path, what)
        for chunk in self._chunks:
            parts.append(chunk)
            length += len(chunk)
            if length > min(2 * len(unread), limits.RECORD_CHARACTERS):
                break
        if length == len(unread):
            return False
        self._buffer, self._position = "".join(parts), 0
        if length > limits.RECORD_VALUES and sum(map(self._buffer.count, ",[{")) > limits.RECORD_VALUES:
            what = f"more than {limits.RECORD_VALUES:,} values in the record at line {self._line}"
            raise too_large(self._path, what)
        return True
