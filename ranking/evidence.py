"""How a phrase is written as a tag, and the sentence that says why it is suggested."""

import unicodedata
from collections import Counter
from typing import NamedTuple

from ..schema.records import TagSource, Trend
from .arrays import Keys
from .text.document import Document
from .text.grammar import Role
from .text.languages import ENGLISH
from .text.words import Case, Gap

BREAKOUT = 5000
_SPELLINGS_COMPARED = 5
_ORDINARY_ZIPF = 3.6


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
        title = document.cases[: document.title_end][document.content[: document.title_end]]
        self._headline = (title > Case.LOWER).sum() > 0.7 * len(title)
        # Automatic captions can be all in one case, which says nothing about names.
        spoken = document.cases[document.description_end :]
        self._cased_speech = 0.02 * len(spoken) < (spoken > Case.LOWER).sum() < 0.6 * len(spoken)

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
        """The form that the title has, capitalised as running text has it."""
        document = self._document
        title, description, transcript, end = self._edges[index]
        if title == end:
            return None
        _, starts, lengths = document.occurrences
        running_end = min(end if self._cased_speech else transcript, description + _SPELLINGS_COMPARED)
        running = Counter(
            document.written(start, length)
            for start, length in zip(
                starts[description:running_end].tolist(),
                lengths[description:running_end].tolist(),
                strict=True,
            )
            if document.gaps[start] < Gap.BREAK
        )
        start, length = int(starts[title]), int(lengths[title])
        first = document.written(start, length)
        for form, _ in running.most_common():
            if description == title or form.lower() == first.lower():
                return _tidy(form)
        return _tidy(self._recased(start, length))

    def _recased(self, start: int, length: int) -> str:
        """Undo the capitals of a headline, of shouting and of a sentence's first word, but not of names."""
        document = self._document
        end = start + length
        written = document.written(start, length)
        cases, roles = document.cases[start:end].tolist(), document.roles[start:end].tolist()
        english = document.reader.language == ENGLISH
        parts, done = [], int(document.starts[start])
        for place, case, role in zip(range(start, end), cases, roles, strict=True):
            begin, finish = int(document.starts[place]), int(document.ends[place])
            word = document.text[begin:finish]
            ordinary = document.zipf[place] >= _ORDINARY_ZIPF and (role < Role.NAME or not english)
            if case == Case.UPPER and len(word) > (4 if role else 1):
                word = word.lower() if ordinary and document.reader.language != "de" else word.capitalize()
            elif case == Case.CAPITAL and english and ordinary and len(word) > 1 and max(roles) < Role.NAME:
                if document.gaps[place] >= Gap.BREAK or (self._headline and place < document.title_end):
                    word = word.lower() if length == 1 or self._headline or cases[1] == Case.LOWER else word
            elif case == Case.LOWER and role == Role.NAME and place >= document.description_end:
                word = word if self._cased_speech or document.zipf[place] > 5 else word.capitalize()
            parts += [document.text[done:begin], word]
            done = finish
        return "".join(parts) or written


def _tidy(phrase: str) -> str:
    """Drop what a title puts between clauses: commas, brackets, emoji."""
    if phrase.replace(" ", "").isalnum() and phrase.isascii():
        return " ".join(phrase.split())
    normal = unicodedata.normalize("NFKC", phrase)
    kept = (
        c if c in ".-'’&+#/・\u200c\u200d" or unicodedata.category(c)[0] in "LNM" else " " for c in normal
    )
    words = (word.lstrip("#") for word in "".join(kept).replace("\ufe0f", "").split())
    return " ".join(word for word in words if word.strip(".-'’/"))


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
