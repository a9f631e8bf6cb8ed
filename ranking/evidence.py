"""The sentence that says why a tag is suggested."""

from typing import NamedTuple

from ..schema.records import TagSource, Trend
from .arrays import Keys
from .spelling import Spelling
from .text.document import Document

BREAKOUT = 5000


class Mention(NamedTuple):
    """What a video's own text says of a phrase."""

    sources: tuple[TagSource, ...]
    reasons: tuple[str, ...]
    offset: int | None


class Mentions:
    """Looks up a list of phrases in a document."""

    def __init__(self, document: Document, keys: Keys) -> None:
        self._document = document
        self._edges = document.find(keys).tolist()
        self._spelling = Spelling(document)

    def mention(self, index: int) -> Mention:
        document = self._document
        title, description, transcript, end = self._edges[index]
        sources: list[TagSource] = []
        if description > title:
            sources.append("title")
        if transcript > description:
            sources.append("description")
        reasons = [f"in the {' and '.join(sources)}"] if sources else []
        offset = None
        if end > transcript and document.video.transcript:
            sources.append("transcript")
            offset = (
                int(document.starts[document.occurrences.starts[transcript]]) - document.transcript_offset
            )
            reasons.append(_said(end - transcript, document.video.transcript.seconds_at(offset)))
        return Mention(tuple(sources), tuple(reasons), offset)

    def spelling(self, index: int) -> str | None:
        return self._spelling.of(self._edges[index])


def _said(count: int, seconds: float | None) -> str:
    said = {1: "said once", 2: "said twice"}.get(count, f"said {count} times")
    if seconds is None:
        return said
    hours, rest = divmod(int(seconds), 3600)
    clock = f"{hours}:{rest // 60:02}:{rest % 60:02}" if hours else f"{rest // 60}:{rest % 60:02}"
    return f"{said}, {'at' if count == 1 else 'first at'} {clock}"


def describe_trend(trend: Trend) -> str:
    if trend.growth is not None and trend.growth >= BREAKOUT:
        return "a breakout search"
    if trend.growth is not None and trend.growth > 0:
        return f"a rising search (+{trend.growth:,.0f}%)"
    return "a top search" if trend.popularity is None else f"a top search ({trend.popularity:.0f} of 100)"
