"""The trend paper's baseline: path similarity in WordNet."""

from collections.abc import Sequence
from functools import cache
from statistics import fmean
from typing import Any

from ...schema.records import Trend, Video


@cache
def wordnet() -> Any:
    """NLTK's WordNet, or None where its data is not installed."""
    from nltk.corpus import wordnet as corpus

    try:
        corpus.ensure_loaded()
    except LookupError:
        return None
    return corpus


@cache
def _commonest_sense(word: str) -> Any:
    return next(iter(wordnet().synsets(word)), None)


@cache
def _word_similarity(first: str, second: str) -> float:
    if first == second:
        return 1.0
    one, other = _commonest_sense(first), _commonest_sense(second)
    return float(one.path_similarity(other) or 0) if one and other else 0.0


def phrase_similarity(tag: str, query: str) -> float:
    """Equations 3 to 5: each word's best match in the other phrase, averaged both ways."""
    table = [
        [_word_similarity(word, other) for other in query.lower().split()] for word in tag.lower().split()
    ]
    if not table or not table[0]:
        return 0.0
    return (fmean(map(max, table)) + fmean(map(max, zip(*table, strict=True)))) / 2


def rank_by_wordnet(video: Video, trends: Sequence[Trend]) -> list[str]:
    tags = video.tags or (video.title,)
    scores = {trend.query: fmean(phrase_similarity(tag, trend.query) for tag in tags) for trend in trends}
    return sorted(scores, key=lambda query: (-scores[query], query))
