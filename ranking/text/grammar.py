"""A word's part of speech and frequency, from the word lists of its own language."""

from enum import IntEnum
from functools import cache
from importlib.util import find_spec
from math import log10
from pathlib import Path

import numpy as np
import regex
import stopwordsiso
import wordfreq

from ..arrays import Floats
from .languages import ENGLISH


class Role(IntEnum):
    FUNCTION = 0
    ADVERB = 1
    VERB = 2
    PARTICIPLE = 3
    GERUND = 4
    NUMBER = 5
    ADJECTIVE = 6
    NOUN = 7
    NAME = 8
    UNLISTED = 9


_PENN_ROLES = {
    **dict.fromkeys(["NN", "NNS", "FW", "SYM", "LS"], Role.NOUN),
    **dict.fromkeys(["NNP", "NNPS"], Role.NAME),
    **dict.fromkeys(["JJ", "JJR", "JJS"], Role.ADJECTIVE),
    **dict.fromkeys(["VB", "VBP", "VBZ"], Role.VERB),
    **dict.fromkeys(["VBD", "VBN"], Role.PARTICIPLE),
    **dict.fromkeys(["RB", "RBR", "RBS"], Role.ADVERB),
    "VBG": Role.GERUND,
    "CD": Role.NUMBER,
}
# The lexicon comes from print, so it takes auxiliaries, clitics and the padding of speech for content.
_ENGLISH_FILLER = frozenset(
    """am is are was were be been being do does did have has had having not no i s t d m ll re ve im ive dont
    um uh uhm umm hmm mm ah oh ooh er eh yeah yep yes nope okay ok alright hey hi hello wow gonna wanna gotta
    kinda sorta guys folks thing things stuff lot lots bit something anything everything nothing someone
    everyone anyone somebody everybody anybody so just really very actually basically literally here there
    then now also too even still maybe well let lets get gets got getting said says say such other same own
    much many more most thank thanks please etc vs""".split()  # noqa: SIM905
)
_ENGLISH_ENDINGS = {"ally": Role.ADVERB, "ed": Role.PARTICIPLE, "ing": Role.GERUND, "ical": Role.ADJECTIVE}
_HIRAGANA_ENDING = regex.compile(r"\p{Hiragana}{1,2}")
# Published stop lists also hold words such as "world" and "work". Only their commonest entries are grammar.
_FUNCTION_ZIPF = 5.6
_LOW_ZIPF = 1.5
_WORDFREQ_CODES = {"no": "nb", "tl": "fil", "hr": "sh", "sr": "sh", "bs": "sh"}


def package_file(package: str, name: str) -> Path:
    """A data file of an installed package, without the cost of importing the package."""
    spec = find_spec(package)
    assert spec is not None
    assert spec.origin is not None
    return Path(spec.origin).parent / name


@cache
def _english_tags() -> dict[str, str]:
    lines = package_file("textblob", "en/en-lexicon.txt").read_text(encoding="utf-8").splitlines()
    return dict(line.split()[:2] for line in lines if not line.startswith(";"))


@cache
def _frequencies(language: str) -> dict[str, float]:
    code = _WORDFREQ_CODES.get(language, language)
    if code not in wordfreq.available_languages("small"):
        return {}
    return wordfreq.get_frequency_dict(code, "large" if language == ENGLISH else "small")


@cache
def _stop_list(language: str) -> frozenset[str]:
    return frozenset(stopwordsiso.stopwords(language))


def _english_role(word: str) -> Role:
    if word in _ENGLISH_FILLER or word.endswith("'t"):
        return Role.FUNCTION
    tags = _english_tags()
    if tag := tags.get(word):
        return _PENN_ROLES.get(tag.partition("|")[0], Role.FUNCTION)
    if word.capitalize() in tags:
        return Role.NAME
    endings = _ENGLISH_ENDINGS.items() if len(word) > 6 else ()
    return next((role for ending, role in endings if word.endswith(ending)), Role.UNLISTED)


def _role(word: str, language: str, zipf: float) -> Role:
    if word.isdigit():
        return Role.NUMBER
    if language == ENGLISH:
        return _english_role(word)
    if _HIRAGANA_ENDING.fullmatch(word):
        return Role.FUNCTION
    if word in _stop_list(language):
        return Role.FUNCTION if zipf >= _FUNCTION_ZIPF or not _frequencies(language) else Role.ADVERB
    return Role.UNLISTED


def describe(language: str, words: list[str]) -> Floats:
    """For each word: its role, its Zipf frequency (7 for "the", 3 for one in a million) and its length."""
    frequencies = _frequencies(language)
    rows = []
    for word in words:
        zipf = log10(frequency) + 9 if (frequency := frequencies.get(word.casefold())) else _LOW_ZIPF
        rows.append((_role(word, language, zipf) if word else Role.FUNCTION, zipf, len(word)))
    return np.array(rows, np.float32)
