"""Stages each video as users will meet it: a new upload, half tagged, or on a channel without tags."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from tagtide.ranking.arrays import Ints, Mask, look_up
from tagtide.ranking.learned.candidates import Origin
from tagtide.ranking.learned.memory import Memory, is_standing
from tagtide.ranking.learned.network import Examples, Network
from tagtide.ranking.learned.remember import remember
from tagtide.ranking.learned.rounds import FirstRound, SecondRound
from tagtide.ranking.learned.tutoring import hits
from tagtide.ranking.text.languages import channel_language
from tagtide.schema.records import Video
from tagtide.schema.transcript import Transcript

from .corpus import Channel


class Plan(NamedTuple):
    """How many lessons of each kind a channel gives at most, and what they weigh."""

    new: int
    partial: int
    untagged: int
    weight: float


PLANS = {
    "channels": Plan(55, 45, 80, 1.0),
    "titles": Plan(10, 4, 3, 0.7),
    "catalogue": Plan(2, 1, 1, 0.7),
    "catalogue in English": Plan(4, 2, 4, 0.7),
    "ted": Plan(150, 30, 60, 0.4),
    "inspec": Plan(120, 20, 100, 0.3),
}
_MOST_VIDEOS = {"catalogue": 60, "ted": 900, "inspec": 600}
_MISSES_KEPT = 0.25
_FAVOURITES = 30
_SMALL_CHANNELS_KEPT = {(True, True): 1.0, (True, False): 0.15, (False, True): 0.2, (False, False): 0.02}


class Lesson(NamedTuple):
    memory: Memory
    shown: Video
    tags: tuple[str, ...]
    visible: Mask
    weight: float


def _roughened(videos: list[Video], draw: random.Random) -> list[Video]:
    """As captions often are: unpunctuated, or blocked."""

    def roughen(video: Video) -> Video:
        if video.transcript is None or blocked:
            return replace(video, transcript=None)
        return replace(
            video, transcript=Transcript(re.sub(r"[.,!?;:\"]+(?=\s|$)", "", video.transcript.text).lower())
        )

    blocked = draw.random() < 0.5
    return [roughen(video) for video in videos]


def _staged(videos: list[Video], plan: Plan, draw: random.Random) -> Iterator[Lesson]:
    memory = remember(videos, "")
    ages = np.empty(len(videos), int)
    ages[np.argsort(memory.days, kind="stable")] = np.arange(len(videos))
    tagged = [video for video in videos if video.tags]
    for kind, most in zip(("new", "partial", "untagged"), plan, strict=False):
        for video in draw.sample(tagged, min(most, len(tagged))):
            age = ages[memory.numbers[video.id]]
            gap = draw.uniform(0, 0.3) * len(videos) * (draw.random() < 0.8)
            visible = (
                np.abs(ages - age) > gap
                if age < len(videos) / 2 and draw.random() < 0.9
                else ages < age - gap
            )
            if (
                age < len(videos) / 2 and gap
            ):  # an early video learns from later ones as a late one does from earlier
                visible &= ages > age
            shown: tuple[str, ...] = ()
            if kind == "partial":
                share = draw.choice([0.2, 0.5, 0.5, 0.5, 0.8])
                shown = (
                    video.tags[::2] if share == 0.5 else tuple(t for t in video.tags if draw.random() < share)
                )
                visible |= draw.random() < 0.7
            if kind == "untagged" or (kind == "partial" and draw.random() < 0.05):
                visible[:] = False
            yield Lesson(memory, replace(video, tags=shown), video.tags, visible, plan.weight)


def lessons(channel: Channel) -> Iterator[Lesson]:
    draw = random.Random(channel.name)
    videos, plan = channel.videos[-_MOST_VIDEOS.get(channel.corpus, 1000) :], PLANS[channel.corpus]
    if channel.corpus == "catalogue":
        english = channel_language(videos) == "en"
        plan = PLANS["catalogue in English"] if english else plan
        described = any(video.description for video in videos)
        if len(videos) < (4 if english else 8):
            plan = Plan(int(len(videos) > 1), 0, 1, plan.weight)
            if draw.random() > _SMALL_CHANNELS_KEPT[english, described]:
                return
    yield from _staged(videos, plan, draw)
    if channel.corpus == "channels":
        yield from _staged(_roughened(videos, draw), Plan(15, 10, 20, 0.6), draw)


def _standing(scored: FirstRound | SecondRound, memory: Memory) -> Mask:
    uses = look_up(memory.tag_keys, memory.tag_counts, scored.candidates.keys)
    name = (scored.candidates.origins == Origin.NAME) & (uses > len(memory.ids) / 2)
    return is_standing(uses, len(memory.ids)) | name


def _has_specific_tags(lesson: Lesson, opening: FirstRound) -> bool:
    """A video with only standing tags to find would teach that its own subjects are no tags."""
    memory, reader = lesson.memory, opening.reader
    hidden = np.setdiff1d(reader.keys(reader.phrases(lesson.tags)), opening.own_keys)
    return not is_standing(look_up(memory.tag_keys, memory.tag_counts, hidden), len(memory.ids)).all()


def examples(channel: Channel, prior: Ints, first: Network | None) -> dict[str, Examples]:
    """Rows for the first round's network or, given that network, for the second round's, by name."""
    draw, parts = np.random.RandomState(0), defaultdict(list)
    for lesson in lessons(channel):
        if first is None and draw.rand() < 0.5:  # the first round only has to shortlist
            continue
        opening = FirstRound(lesson.shown, lesson.memory, prior, lesson.visible)
        scored = opening if first is None else SecondRound(opening, first)
        tended = len(opening.precedent.videos) > 0
        right = hits(scored, lesson.tags)
        if first is not None and not _has_specific_tags(lesson, opening):
            continue
        # Every hit and favourite is kept, with a sample of the rest that is weighted up to stand for all.
        shares = np.where(right, 1, _MISSES_KEPT)
        shares[: 0 if first is None else _FAVOURITES] = 1
        kept = draw.rand(len(shares)) < shares
        if not tended:  # a standing tag would count once for each video, and drown the specific ones
            kept &= ~_standing(scored, lesson.memory)
        # Few of a video's many tags fit into a top ten, so each weighs less.
        weight = lesson.weight * (25 / (15 + len(lesson.tags))) ** 0.5
        network = "first" if first is None else "tended" if tended else "untagged"
        parts[network].append(Examples.of(scored.signals[kept], right[kept], weight / shares[kept]))
    return {network: Examples.stack(rows) for network, rows in parts.items()}
