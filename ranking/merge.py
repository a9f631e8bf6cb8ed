"""Joins the two branches' shortlists, and picks the tags to recommend."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

import regex
from msgspec.structs import replace

from ..schema.records import Suggestion, TagRules, TrendMatch
from .tag_rules import fitting, tag_identity, tag_problem

MOST_SUGGESTIONS = 50
_MOST_RECOMMENDED = 15
_MOST_STANDING = 8
# The best few specific tags need less confidence than each further one: a video is found by its main
# subjects, while a long tail of guesses is padding.
_CORE_SIZE = 6
_CORE_CONFIDENCE = 0.045
_CONFIDENT = 0.4
_WORTH_REPEATING = 0.1  # below this, a part of a recommended tag gives way to other subjects
_MOST_REPEATS = 4  # recommended tags that may share a word before other subjects go first

_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*[+#]*")
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")
_PLURAL = re.compile(r"(?<=\w\w[^su])(?<!new)s$")


@lru_cache(maxsize=50_000)
def _words(tag: str) -> tuple[str, ...]:
    """Tags with the same words differ only in case, punctuation or a plural ending."""
    return tuple(_PLURAL.sub("", word) for word in _WORD.findall(tag_identity(tag)))


def _is_banned(tag: str, never: Iterable[str]) -> bool:
    spaced = f" {' '.join(_words(tag))} "
    for phrase in never:
        banned = " ".join(_words(phrase))
        if banned and (banned if _UNSPACED.search(banned) else f" {banned} ") in spaced:
            return True
    return False


def _joined(keyphrases: Sequence[Suggestion], trends: Sequence[TrendMatch]) -> list[Suggestion]:
    tags: dict[tuple[str, ...], Suggestion] = {}
    for suggestion in keyphrases:
        tags.setdefault(_words(suggestion.tag), suggestion)
    for match in trends:
        known = tags.get(words := _words(match.query))
        if known is None:
            # A search that the video does not bear out stays in the trend list: as a tag it could mislead.
            if match.on_topic:
                tags[words] = Suggestion(
                    match.query, match.score, ("trends",), match.evidence, trend=match.query
                )
        elif known.trend is None:
            tags[words] = replace(
                known,
                confidence=max(known.confidence, match.score if match.on_topic else 0),
                sources=(*known.sources, "trends"),
                evidence=f"{known.evidence}; {match.evidence}",
                trend=match.query,
            )
    return sorted(tags.values(), key=lambda suggestion: (-suggestion.confidence, suggestion.tag))


def _wanted(suggestions: Sequence[Suggestion], taken: Iterable[str]) -> list[str]:
    """The tags worth applying, in the order in which they get room."""
    seen = {form for tag in taken for form in _variants(tag)}
    repeats: dict[str, int] = {}
    specific: list[str] = []
    always, standing = [], []
    for suggestion in suggestions:
        tag, confidence = suggestion.tag, suggestion.confidence
        if "always" in suggestion.sources:
            always.append(tag)
        elif confidence < _CORE_CONFIDENCE:
            break
        elif suggestion.standing:
            if confidence >= _CONFIDENT:
                standing.append(tag)
        elif confidence >= _CONFIDENT or len(specific) < _CORE_SIZE:
            words = _words(tag)
            worn = all(repeats.get(word, 0) >= _MOST_REPEATS for word in words)
            part = confidence < _WORTH_REPEATING and any(set(words) < set(_words(t)) for t in specific)
            if not worn and not part and seen.isdisjoint(_variants(tag)):
                specific.append(tag)
                seen.update(_variants(tag))
                repeats.update({word: repeats.get(word, 0) + 1 for word in words})
    core, further = specific[:_CORE_SIZE], specific[_CORE_SIZE:_MOST_RECOMMENDED]
    return [*always, *core, *standing[:_MOST_STANDING], *further]


def _variants(tag: str) -> tuple[str, str]:
    """Word order and spacing make no new tag worth recommending."""
    words = _words(tag)
    return " ".join(sorted(words)), "".join(words)


def merge(
    keyphrases: Sequence[Suggestion], trends: Sequence[TrendMatch], rules: TagRules
) -> list[Suggestion]:
    """The tags that the video lacks, best first."""
    always = [Suggestion(tag, 1.0, ("always",), "the channel always adds it") for tag in rules.always]
    excluded = {(), *map(_words, (*rules.present, *rules.rejected))}
    found = [s for s in _joined(keyphrases, trends) if not (rules.never and _is_banned(s.tag, rules.never))]
    suggestions = []
    for suggestion in (*always, *found):
        if (words := _words(suggestion.tag)) not in excluded and not tag_problem(suggestion.tag):
            excluded.add(words)
            suggestions.append(suggestion)
            if len(suggestions) == MOST_SUGGESTIONS:
                break
    wanted = _wanted(suggestions, rules.present)
    with_room = set(map(tag_identity, fitting(rules.present, (*rules.approved, *wanted))))
    recommended = {tag for tag in wanted if tag_identity(tag) in with_room}
    return [replace(s, recommended=True) if s.tag in recommended else s for s in suggestions]
