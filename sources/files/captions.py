"""The speech in a caption file: VTT, SRT, SBV, json3 or plain text."""

import html
import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from ...schema.errors import InputError
from ...schema.transcript import Transcript
from . import limits
from .json_values import JsonValues
from .results import Skipped, WrongKindError
from .text import OpenFile, storable, too_large, whole_text

Cue = tuple[float, list[str]]

_STAMP = r"(?:\d{1,3}:)?\d\d?:\d\d?[.,]\d{1,3}"
_TIMING = re.compile(rf"^[ \t]*({_STAMP})[ \t]*(?:-->|,)[ \t]*({_STAMP}).*(?:\n[ \t]+$)*", re.MULTILINE)
_CUE_NUMBER = re.compile(r"^[ \t]*\d+[ \t]*\n(?=[ \t]*\d+:\d[^\n]{0,20}-->)", re.MULTILINE)
_MARKUP = re.compile(r"</?[a-zA-Z\d][^<>\n]{0,200}>|\{\\[^{}\n]{0,200}\}")
# The transcript panel of the watch page, copied: each line of speech follows its time.
_COPIED_TIME = re.compile(r"^[ \t]*[\[(]?((?:\d\d?:)?\d\d?:\d\d)(?:[.,]\d{1,3})?[\])]?(?=\s)", re.MULTILINE)
_NOT_SPEECH = re.compile(r"# (Netscape )?HTTP Cookie File|youtube [\w-]{11}\s|(https?://\S++\s*+)++$")
_JSON_START = re.compile(r'\{\s*"|\[\s*\{')
_JSON_CAPTIONS = re.compile(r'\{\s*"(wireMagic|events)"|\[\s*\{\s*"(text|start|duration)"\s*:')


def looks_like_json_captions(start: str) -> bool:
    return bool(_JSON_CAPTIONS.match(start)) and '"title"' not in start


def read_captions(file: OpenFile) -> Transcript:
    """The content decides the format, since caption files are often renamed."""
    start = file.start()
    if file.suffix == ".json3" or _JSON_START.match(start):
        transcript = Transcript.from_cues(_json_cues(file))
    elif _NOT_SPEECH.match(start):
        raise WrongKindError(f"{file.path} is a list of cookies, downloads or links, not captions.")
    else:
        transcript = _from_text(file, unicodedata.normalize("NFC", whole_text(file.path, file.text())))
    _check_length(file, transcript.text)
    if not transcript.text:
        raise WrongKindError(f"{file.path} holds no speech; give a file with captions in it.")
    return transcript


def timed_transcript(text: str) -> Transcript | None:
    """From VTT, SRT or SBV that is already in memory. None if the text has no timings."""
    text = text.replace("\r\n", "\n")
    return Transcript.from_cues(_spoken_cues(text)) if _TIMING.search(text) else None


def _check_length(file: OpenFile, speech: str) -> None:
    if len(speech) > (limit := limits.FIELD_CHARACTERS["transcript"]):
        raise too_large(file.path, f"a transcript of more than {limit:,} characters")


def _from_text(file: OpenFile, text: str) -> Transcript:
    if text.count("\n") > limits.CAPTION_LINES:
        raise too_large(file.path, f"more than {limits.CAPTION_LINES:,} lines of captions")
    if _TIMING.search(text):
        cues = _spoken_cues(text)
        _check_length(file, "".join(speech for _, speech in cues))
        return Transcript.from_cues(cues)
    if text.lstrip().startswith("WEBVTT") and "-->" not in text:
        return Transcript("")
    if file.suffix != ".txt" and text.strip():
        raise InputError(f"{file.path} has no caption timings; if it is plain text, name it .txt.")
    _check_length(file, text)
    before, *parts = _COPIED_TIME.split(text)
    if len(parts) < 4:
        return Transcript.from_text(text)
    return Transcript.from_cues([(0.0, before), *zip(map(_seconds, parts[::2]), parts[1::2], strict=True)])


def _seconds(stamp: str) -> float:
    parts = stamp.replace(",", ".").split(":")
    return float(sum(float(part) * 60**power for power, part in enumerate(reversed(parts))))


def _spoken_cues(text: str) -> list[tuple[float, str]]:
    cues = _unrolled(_timed_cues(_MARKUP.sub("", text)))
    return [(start, storable(html.unescape(" ".join(lines)))) for start, lines in cues]


def _timed_cues(text: str) -> list[Cue]:
    """SRT and SBV differ from WebVTT only in their timing lines, so its parser reads all three."""
    from webvtt.utils import iter_blocks_of_lines
    from webvtt.vtt import WebVTTCueBlock

    if text.count("\n") <= 2 * text.count("\n\n") + 1:  # every line end was doubled on its way from Windows
        text = text.replace("\n\n", "\n")
    text = _TIMING.sub(_as_vtt_timing, _CUE_NUMBER.sub("", text))
    # Its full caption objects would take twice as long.
    blocks = filter(WebVTTCueBlock.is_valid, iter_blocks_of_lines(text.split("\n")))
    cues = map(WebVTTCueBlock.from_lines, blocks)
    return [(_seconds(cue.start), list(map(_respaced, cue.payload))) for cue in cues]


def _respaced(line: str) -> str:
    return line.replace("\xa0", " ").strip()


def _as_vtt_timing(timing: re.Match[str]) -> str:
    return f"\n{timing[1]} --> {timing[2]}".replace(",", ".")


def _repeated(earlier: list[str], later: list[str]) -> int:
    """How many lines at the top of a cue were at the bottom of the one before."""
    return next((n for n in range(min(len(earlier), len(later), 4), 0, -1) if earlier[-n:] == later[:n]), 0)


def _unrolled(cues: list[Cue]) -> list[Cue]:
    """Rolling captions show each line again above the next. In other files a repeat was really said twice."""
    cues = [cue for cue in cues if cue[1]]
    repeats = [0, *(_repeated(earlier, later) for (_, earlier), (_, later) in pairwise(cues))]
    rolls = any(0 < count < len(lines) for count, (_, lines) in zip(repeats, cues, strict=False))
    if not rolls or sum(map(bool, repeats)) * 3 < len(cues):
        return cues
    return [(start, lines[count:]) for count, (start, lines) in zip(repeats, cues, strict=True)]


def _json_cues(file: OpenFile) -> Iterator[tuple[float, str]]:
    """YouTube's json3, or the list of snippets that youtube-transcript-api writes."""
    for count, item in enumerate(JsonValues(file.path, file.text())):
        if isinstance(item, Skipped):
            raise InputError(f"{item.place}: {item.reason}.")
        if count > limits.CAPTION_LINES:
            raise too_large(file.path, f"more than {limits.CAPTION_LINES:,} lines of captions")
        try:
            yield from _json_value_cues(item[1])
        except (AttributeError, LookupError, TypeError, ValueError, OverflowError) as error:
            raise InputError(f"{file.path} is not in YouTube's json3 format; download it again.") from error


def _json_value_cues(value: Any) -> Iterator[tuple[float, str]]:
    if "text" in value:
        yield int(float(value["start"]) * 1000) / 1000, storable(html.unescape(value["text"]))
        return
    for event in value["events"]:
        text = "".join(segment.get("utf8") or "" for segment in event.get("segs") or ())
        yield int(event.get("tStartMs") or 0) / 1000, storable(text)
