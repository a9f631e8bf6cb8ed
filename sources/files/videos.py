"""One file of any kind."""

from collections.abc import Iterator
from typing import Literal

from ...schema.errors import InputError
from ...schema.records import VideoFacts
from . import limits
from .captions import looks_like_json_captions
from .columns import header_fit, read_table
from .fields import VideoReader, describes_videos
from .json_records import MANUAL_TRACKS, json_records
from .results import Record, Skipped, WrongKindError
from .rows import best_fit
from .text import OpenFile

Kind = Literal["json", "table", "captions"]
KINDS: dict[str, Kind] = {
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], "json"),
    **dict.fromkeys([".csv", ".tsv", ".tab", ".xlsx", ".xlsm"], "table"),
    **dict.fromkeys([".vtt", ".srt", ".sbv", ".json3", ".txt"], "captions"),
}

# The labels of a video's manual caption tracks, where its file lists them.
ListedVideo = tuple[VideoFacts, frozenset[str] | None]


def kind_of(file: OpenFile) -> Kind:
    if file.is_workbook:
        return "table"
    start, kind = file.start(), KINDS.get(file.suffix)
    if file.suffix != ".json3" and start.startswith(("{", "[")) and start[1:].lstrip()[:1] in ('"', "{"):
        return "captions" if looks_like_json_captions(start) else "json"
    if kind is None or file.suffix == ".txt":  # Excel saves tab-separated tables as .txt
        if best_fit(start, header_fit) > 1:
            return "table"
        if start.startswith("WEBVTT"):
            return "captions"
    if kind is None:
        kinds = "JSON Lines, JSON, CSV, TSV, xlsx, VTT, SRT, SBV, json3 or .txt"
        raise WrongKindError(f"{file.path} is not a kind of file that tagtide reads; give {kinds}.")
    return kind


def _records(file: OpenFile, kind: Kind) -> Iterator[Record | Skipped]:
    if kind == "json":
        return json_records(file)
    return read_table(file, describes_videos, "the video's id and its title, tags or transcript")


def listed_videos(file: OpenFile, kind: Kind) -> Iterator[ListedVideo | Skipped]:
    """The videos of a JSON file or a table."""
    reader = VideoReader(lambda: _records(OpenFile(file.path), kind) if file.path.is_file() else ())
    errors, is_empty = 0, True
    for record in _records(file, kind):
        for item in [record] if isinstance(record, Skipped) else reader.read(record):
            is_empty = False
            if isinstance(item, Skipped):
                errors += item.is_error
                yield item
            elif isinstance(record, Record):
                errors = 0
                yield item, record.values.get(MANUAL_TRACKS)
        if errors >= limits.ERRORS_IN_A_ROW:
            raise InputError(f"{file.path} has {errors:,} bad records in a row; check that it lists videos.")
    if is_empty:
        raise WrongKindError(f"{file.path} lists no videos; give a file with at least one.")
