"""The training data as channels, each in one cross-validation fold."""

import gzip
import json
from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC
from pathlib import Path
from typing import Any
from zlib import crc32

from dateutil.parser import isoparse
from tagtide.schema.records import Video
from tagtide.schema.transcript import Transcript

CORPORA = ("channels", "titles", "catalogue", "ted", "inspec")
FOLDS = 4


@dataclass(frozen=True)
class Channel:
    name: str
    corpus: str
    videos: list[Video]


def read_lines(path: Path) -> list[dict[str, Any]]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def as_video(line: dict[str, Any]) -> Video:
    published = line.get("published_at")
    return Video(
        id=line["id"],
        title=line["title"],
        description=line.get("description") or "",
        channel=line["channel"].strip(),
        published_at=isoparse(published).replace(tzinfo=UTC) if published else None,
        language=line.get("language"),
        tags=tuple(line["tags"]),
        transcript=Transcript.from_text(line["transcript"]) if line.get("transcript") else None,
    )


def as_channels(lines: list[dict[str, Any]], corpus: str) -> list[Channel]:
    videos = defaultdict(list)
    for video in map(as_video, lines):
        videos[video.channel].append(video)
    return [Channel(name, corpus, videos[name]) for name in sorted(videos)]


def load_channels(data: Path) -> list[Channel]:
    return [
        channel
        for corpus in CORPORA
        for channel in as_channels(read_lines(data / f"{corpus}.jsonl.gz"), corpus)
    ]


def fold_of(name: str) -> int:
    """By name, so that a channel which is in two corpora is in one fold."""
    return crc32(name.strip().casefold().encode()) % FOLDS
