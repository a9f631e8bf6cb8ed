"""`export`."""

import csv
import io
import re
import sys
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import BinaryIO

import click
import msgspec

from ..schema.errors import InputError
from ..workers.context import now, open_context
from ..workers.export import exported
from ..workers.lookup import AnyRow
from .selection import channel_option, optional_channel
from .terminal import safe

_COLUMNS = (
    "id",
    "title",
    "channel",
    "tags",
    "tag",
    "confidence",
    "recommended",
    "sources",
    "evidence",
    "decision",
)
# JSON leaves these control characters as they are, and a terminal obeys some.
_RAW_CONTROLS = re.compile(rb"\x7f|\xc2[\x80-\x9f]|\xe2\x80[\xa8\xa9]")


def _moment(text: str) -> datetime:
    midnight = now().astimezone().replace(hour=0, minute=0, second=0, microsecond=0)
    if (days := {"today": 0, "yesterday": 1}.get(text.lower())) is not None:
        return midnight - timedelta(days=days)
    try:
        return datetime.fromisoformat(text).astimezone()
    except (ValueError, OverflowError):
        raise InputError(
            f"'{text[:60]}' is not a date: write it like 2026-01-31 or 2026-01-31T18:00, or say yesterday."
        ) from None


def _write_jsonl(rows: Iterable[AnyRow], output: BinaryIO) -> None:
    for video_id, title, _, tags, suggestions, trends in rows:
        line = {
            "id": video_id,
            "title": title,
            "tags": tags,
            "suggestions": [
                {
                    "tag": s.tag,
                    "confidence": s.confidence,
                    "recommended": s.recommended,
                    "sources": s.sources,
                    "evidence": s.evidence,
                }
                for s in suggestions or ()
            ],
            "trends": [{"query": match.query, "score": match.score} for match in trends or ()],
        }
        encoded = msgspec.json.encode(line)
        if not encoded.isascii() or b"\x7f" in encoded:
            encoded = _RAW_CONTROLS.sub(lambda found: b"\\u%04x" % ord(found[0].decode()), encoded)
        output.write(encoded + b"\n")


def _write_csv(rows: Iterable[AnyRow], output: BinaryIO) -> None:
    from ..sources.files.spreadsheet import as_text, join_tags

    # Excel needs the byte-order mark to read UTF-8.
    text = io.TextIOWrapper(output, encoding="utf-8-sig", newline="")
    writer = csv.writer(text)
    cell = (lambda value: as_text(safe(value))) if output.isatty() else as_text
    writer.writerow(_COLUMNS)
    for row in rows:
        video = [cell(value) for value in (row.id, row.title, row.channel, join_tags(row.tags))]
        for s in row.suggestions or ():
            recommended = "yes" if s.recommended else "no"
            writer.writerow(
                [*video, cell(s.tag), s.confidence, recommended, " ".join(s.sources), cell(s.evidence), ""]
            )
        if not row.suggestions:
            writer.writerow([*video, *[""] * (len(_COLUMNS) - len(video))])
    text.detach()


@click.command()
@click.option(
    "--format",
    "form",
    type=click.Choice(["jsonl", "csv"], case_sensitive=False),
    default="jsonl",
    show_default=True,
)
@click.option("--since", metavar="DATE", help="Only videos with new recommendations since then (local time).")
@channel_option
def export(form: str, since: str | None, channel: str | None) -> None:
    """Write every video's suggestions to standard output.

    JSON Lines has one video a line. CSV has one suggestion a row, and a decision column that
    `tagtide approve --from` reads back.
    """
    moment = None if since is None else _moment(since)
    context = open_context()
    with context.read() as connection:
        channel_id = optional_channel(connection, channel)
    write = _write_csv if form == "csv" else _write_jsonl
    write(exported(context, channel_id, moment), sys.stdout.buffer)
    sys.stdout.buffer.flush()
