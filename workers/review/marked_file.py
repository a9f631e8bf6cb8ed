"""Decisions from an export that somebody has marked up in a spreadsheet."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from ...ranking.tag_rules import tag_identity
from ...sources.files.marks import Mark, read_marks
from ...sources.files.results import Skipped
from ..context import Context, now
from ..sql import chunks
from .bulk import BATCH
from .decisions import Decision, load_states, record


@dataclass
class FileOutcome:
    approved: int = 0
    rejected: int = 0
    unchanged: int = 0
    other_channels: int = 0
    typed: list[Decision] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def decide_from_file(context: Context, path: Path, channel_ids: Collection[int]) -> FileOutcome:
    """The whole file is read first, so one that cannot be read changes nothing."""
    result = FileOutcome()
    marks = _agreeing_marks(path, result.problems)
    channel_ids = set(channel_ids)
    for batch in chunks(marks, BATCH):
        with context.write() as connection:
            states = load_states(connection, batch)
            places: dict[Decision, str] = {}
            for video_id in batch:
                if video_id in states and states[video_id].channel_id not in channel_ids:
                    result.other_channels += len(marks[video_id])
                else:
                    places |= {Decision(video_id, m.tag, m.approved): m.place for m in marks[video_id]}
            outcome = record(connection, states, sorted(places, key=lambda d: bool(d.approved)), now())
        result.approved += sum(bool(decision.approved) for decision in outcome.recorded)
        result.rejected += sum(not decision.approved for decision in outcome.recorded)
        result.unchanged += len(outcome.unchanged)
        result.typed += outcome.typed
        result.problems += [f"{places[decision]}: {reason}" for decision, reason in outcome.refused]
    return result


def _agreeing_marks(path: Path, problems: list[str]) -> dict[str, list[Mark]]:
    """Each video's marks, less any tag that is marked both ways."""
    by_tag: dict[tuple[str, str], list[Mark]] = defaultdict(list)
    for mark in read_marks(path):
        if isinstance(mark, Skipped):
            problems.append(f"{mark.place}: {mark.reason}.")
        else:
            by_tag[mark.video_id, tag_identity(mark.tag)].append(mark)
    by_video = defaultdict(list)
    for first, *others in by_tag.values():
        if clash := next((mark for mark in others if mark.approved != first.approved), None):
            problems.append(
                f"{clash.place}: '{clash.tag}' is both approved and rejected; keep one of the rows."
            )
        else:
            by_video[first.video_id].append(first)
    return by_video
