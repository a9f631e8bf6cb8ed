"""Turns scored candidates into suggestions: their spelling and their evidence."""

import numpy as np

from ...schema.records import Suggestion, TagSource
from ..arrays import Floats, places, rows_at
from ..evidence import Mentions
from .candidates import Candidates, Origin, channel_names, stock, without_accents
from .memory import is_standing
from .patterns import SLOT, fill, join_words
from .precedent import Precedent
from .rounds import FirstRound, SecondRound

_CLOSE_VIDEOS = 10


class Speller:
    def __init__(self, scored: SecondRound, candidates: Candidates) -> None:
        self._scored, self._candidates = scored, candidates
        precedent = scored.first.precedent
        self._precedent: Precedent = precedent
        self.mentions = Mentions(scored.first.document, candidates.keys)
        tags = places(precedent.memory.tag_keys, candidates.keys)
        self.uses = rows_at(precedent.tag_uses, tags).astype(int).tolist()
        self.tags: list[int] = tags.tolist()
        self._subjects: Speller | None = None
        self._spelled: dict[int, str] = {}

    def subject(self, number: int) -> str:
        self._subjects = self._subjects or Speller(self._scored, self._scored.subjects)
        return self._subjects.spelling(number)

    def spelling(self, index: int) -> str:
        if index not in self._spelled:
            self._spelled[index] = self._spell(index)
        return self._spelled[index]

    def pattern(self, index: int) -> str | None:
        origin, source = self._candidates.origins[index], self._candidates.sources[index]
        if origin == Origin.OWN_PATTERN:
            return str(self._precedent.memory.patterns[source])
        return (
            stock(self._scored.first.reader).patterns.texts[source]
            if origin == Origin.COMMON_PATTERN
            else None
        )

    def _spell(self, index: int) -> str:
        first: FirstRound = self._scored.first
        memory = self._precedent.memory
        origin, source = int(self._candidates.origins[index]), int(self._candidates.sources[index])
        topics = stock(first.reader).topics
        if self.uses[index]:
            return memory.tag_texts[self.tags[index]]
        if origin == Origin.OWN:
            return first.own_tags[source]
        if origin == Origin.NAME:
            return channel_names(first.document.video.channel)[source]
        if written := self.mentions.spelling(index):
            return written
        if origin == Origin.TOPIC and topics:
            return topics.texts[source]
        if origin == Origin.THEME:
            return memory.themes[source]
        subject = self.subject(int(self._candidates.subjects[index]))
        if pattern := self.pattern(index):
            return fill(pattern, subject)
        if origin == Origin.PAIR:
            return join_words(subject, self.subject(source))
        word = first.reader.table.words[int(self._candidates.phrases[index, 0])]
        if origin == Origin.ACRONYM:
            return word.upper()
        return without_accents(subject) if source else word


def _close_videos(scored: SecondRound) -> dict[int, int]:
    """For each tag of the most similar videos, the most similar one that has it."""
    precedent = scored.first.precedent
    nearest = precedent.videos[
        np.argsort(-precedent.similarity[precedent.videos], kind="stable")[:_CLOSE_VIDEOS]
    ]
    uses = precedent.memory.uses
    tags = len(precedent.memory.tag_keys)
    rows = ((video, uses.row(video)) for video in reversed(nearest.tolist()))
    return {tag: video for video, row in rows for tag in row[row < tags].tolist()}


def write_suggestions(scored: SecondRound, candidates: Candidates, chances: Floats) -> list[Suggestion]:
    speller, precedent = Speller(scored, candidates), scored.first.precedent
    memory, tagged = precedent.memory, len(precedent.videos)
    close = _close_videos(scored)
    are_standing = is_standing(np.array(speller.uses), tagged).tolist()
    suggestions = []
    for index, (confidence, origin) in enumerate(
        zip(chances.tolist(), candidates.origins.tolist(), strict=True)
    ):
        found, said, offset = speller.mentions.mention(index)
        sources: list[TagSource] = list(found)
        reasons, uses, similar = list(said), speller.uses[index], None
        standing = are_standing[index]
        if uses:
            sources.append("channel")
            if not standing and (video := close.get(speller.tags[index])) is not None:
                sources.append("similar")
                similar = memory.ids[video]
                more = f" and {uses - 1} more" if uses > 1 else ""
                reasons.append(f"on the similar video “{memory.titles[video]}”{more}")
            else:
                reasons.append(f"on {uses} of the channel's {tagged} other tagged videos")
        elif origin == Origin.NAME:
            standing = True
            sources.append("channel")
            reasons.append("the channel's name")
        elif not reasons:
            source, reason = _inferred(speller, index, candidates)
            sources.append(source)
            reasons.append(reason)
        suggestions.append(
            Suggestion(
                speller.spelling(index),
                round(confidence, 3),
                tuple(sources),
                "; ".join(reasons),
                standing=standing,
                offset=offset,
                similar_video=similar,
            )
        )
    return suggestions


def _inferred(speller: Speller, index: int, candidates: Candidates) -> tuple[TagSource, str]:
    """The reason for a tag that neither the video nor the channel's tags contain."""
    origin = candidates.origins[index]
    if origin == Origin.TOPIC:
        return "topic", "a broader topic of the video"
    if origin == Origin.THEME:
        return "channel", "comes up in the channel's other videos"
    if pattern := speller.pattern(index):
        who = "the channel tags" if origin == Origin.OWN_PATTERN else "people search for"
        return "pattern", f"{who} “{pattern.replace(SLOT, '…')}”"
    if origin == Origin.PAIR:
        return "pattern", "joins two of the video's subjects"
    return "pattern", f"another way to write “{speller.subject(int(candidates.subjects[index]))}”"
