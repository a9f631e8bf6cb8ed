"""Which language a video is in, and how words of that language are stemmed."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import Stemmer

from ...schema.records import Video

ENGLISH = "en"
_NO_LANGUAGE = {"", "zxx", "und", "mul", "mis"}
_USUAL_CODES = {
    "iw": "he",
    "in": "id",
    "nb": "no",
    "nn": "no",
    "fil": "tl",
    "bh": "hi",
    "yue": "zh",
    "cmn": "zh",
}
_SAMPLE_CHARACTERS = 600
# A few words hardly tell languages apart, so the channel's usual one wins unless another is this sure.
_SURE = 0.98


def stated_language(code: str | None) -> str | None:
    """The language of a code such as `pt-BR`, if it names one."""
    language = (code or "").strip().lower().replace("_", "-").partition("-")[0]
    if language in _NO_LANGUAGE or len(language) > 3:
        return None
    return _USUAL_CODES.get(language, language)


def video_language(video: Video, usual: str = ENGLISH) -> str:
    return stated_language(video.language) or detect(_sample(video), usual)


def channel_language(videos: Iterable[Video]) -> str:
    """The language that most videos state, or else the one detected in their text together."""
    videos = list(videos)
    stated = Counter(filter(None, (stated_language(video.language) for video in videos)))
    if stated:
        return min(stated, key=lambda language: (-stated[language], language))
    return detect(" ".join(_sample(video)[:200] for video in videos[:30]), ENGLISH)


def detect(text: str, usual: str) -> str:
    if not text.strip():
        return usual
    language, probability = _identifier().classify(text.lower())
    unsure = probability < _SURE and (text.isascii() or usual != ENGLISH)
    return usual if unsure else stated_language(language) or usual


def _sample(video: Video) -> str:
    body = video.transcript.text if video.transcript else video.description
    return f"{video.title} {body[:_SAMPLE_CHARACTERS]}"


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


@cache
def stemmer(language: str) -> Callable[[list[str]], list[str]]:
    """Snowball's stemmer for the language; words of other languages stay whole."""
    try:
        stem: Callable[[list[str]], list[str]] = Stemmer.Stemmer(language, 0).stemWords
    except KeyError:
        return list
    return stem
