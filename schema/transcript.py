"""What is said in a video, and when."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from typing import Self

from msgspec import Struct

# Captions put sounds in square brackets in every language. Round ones also hold speech, so they need a list.
_SOUNDS_IN_ROUND_BRACKETS = (
    r"(?:\w+ ){0,2}(?:music|applause|laugh\w*|cheer\w*|sigh\w*|cough\w*|gasp\w*|sob\w*|singing|inaudible"
    r"|silence|audio|video|música|musique|musik|musica|aplausos|applaudissements|applaus|applausi|risas"
    r"|risos|rires|lachen|gelächter|risate|музыка|смех|аплодисменты|音楽|拍手|笑い?|音乐|掌声|笑声|음악|박수|웃음"
    r"|संगीत|तालियाँ|हँसी|موسيقى|تصفيق|ضحك)(?: \w+){0,2}"
)
# Each branch opens with one literal, so that `re` can skip to the next of them.
_IN_ROUND_BRACKETS = rf"(?i:{_SOUNDS_IN_ROUND_BRACKETS})[)）]"
_NOT_SPEECH = re.compile(rf"\[[^\[\]\n]{{1,60}}\]|\({_IN_ROUND_BRACKETS}|（{_IN_ROUND_BRACKETS}|♪|♫|♬|>>+")
_SENTENCE_END = re.compile(r"[.!?]\s|[。！？।]")
_QUOTE_REACH = 110


def _speech(text: str) -> str:
    return " ".join(_NOT_SPEECH.sub(" ", text).split())


class Transcript(Struct, frozen=True):
    """Speech without sound markers. Cue `i` starts at character `offsets[i]`, `seconds[i]` into the video."""

    text: str
    offsets: tuple[int, ...] = ()
    seconds: tuple[float, ...] = ()

    @classmethod
    def from_text(cls, text: str) -> Self:
        return cls(_speech(text))

    @classmethod
    def from_cues(cls, cues: Iterable[tuple[float, str]]) -> Self:
        """Join (start in seconds, text) pairs."""
        lines, offsets, seconds, length = [], [], [], 0
        for start, text in cues:
            if line := _speech(text):
                lines.append(line)
                offsets.append(length)
                seconds.append(round(start, 2))
                length += len(line) + 1
        return cls(" ".join(lines), tuple(offsets), tuple(seconds))

    def seconds_at(self, offset: int) -> float | None:
        cue = bisect_right(self.offsets, offset) - 1
        return self.seconds[cue] if cue >= 0 else None

    def sentence_at(self, offset: int) -> str:
        """The sentence around a character, or the nearby words where captions have no punctuation."""
        start, end = max(0, offset - _QUOTE_REACH), offset + _QUOTE_REACH
        before, after = self.text[start:offset], self.text[offset:end]
        if stops := list(_SENTENCE_END.finditer(before)):
            before = before[stops[-1].end() :]
        elif start:
            before = "…" + before.split(" ", 1)[-1]
        if stop := _SENTENCE_END.search(after):
            after = after[: stop.end()]
        elif end < len(self.text):
            after = after.rsplit(" ", 1)[0] + "…"
        return (before + after).strip()
