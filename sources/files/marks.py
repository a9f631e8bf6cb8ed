"""The decisions in an exported table that a person has marked up."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from .columns import Layout, read_table
from .fields import BadRecordError, fields_of, video_id_of
from .results import Record, Skipped
from .text import OpenFile, storable

_YES = (
    "yes y approve approved accept accepted ok keep true 1 + ✓ ✔ ☑ ✅ 👍 ja oui sí si sim да はい wahr vrai"
)
_NO = "no n reject rejected decline declined drop false 0 ✗ ✘ ❌ 👎 nein non não нет いいえ falsch faux"
# "x" is in neither: it is a tick to some people and a cross to others.
_MEANINGS = dict.fromkeys(_YES.split(), True) | dict.fromkeys(_NO.split(), False)
_UNDECIDED = frozenset(["", "-", "?", "maybe", "later", "skip", "n/a"])


class Mark(NamedTuple):
    place: str
    video_id: str
    tag: str
    approved: bool


def _holds_decisions(layout: Layout) -> bool:
    return ("id" in layout or "link" in layout) and "suggestion" in layout and "decision" in layout


def read_marks(path: Path) -> Iterator[Mark | Skipped]:
    needs = "the columns id, tag and decision, as `tagtide export --format csv` writes them"
    for row in read_table(OpenFile(path), _holds_decisions, needs):
        try:
            if mark := row if isinstance(row, Skipped) else _mark(row):
                yield mark
        except BadRecordError as error:
            yield Skipped(row.place, str(error), True)


def _mark(row: Record) -> Mark | None:
    fields = fields_of(row)
    written = fields.get("decision", "")
    word = written.casefold().strip(".!\ufe0f")
    if word in _UNDECIDED:
        return None
    if word not in _MEANINGS:
        raise BadRecordError(
            f"the decision {written[:40]!r} is not clear; write yes or no, or leave it empty"
        )
    if "suggestion" not in fields:
        raise BadRecordError("it has a decision and no tag; fill in the tag, or clear the decision")
    return Mark(
        row.place, video_id_of(fields), " ".join(storable(fields["suggestion"]).split()), _MEANINGS[word]
    )
