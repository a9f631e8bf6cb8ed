"""The trend paper: granular tags, seven distances, a unanimous vote, and ranking by cosine."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from ...schema.errors import InputError
from ...schema.records import RankingOptions, Trend, TrendMatch, Video
from ..arrays import Floats, Ints, best, unit
from ..evidence import describe_trend
from ..rankers import TREND_SHORTLIST
from ..text.document import Document
from ..text.grammar import Role
from ..text.reader import Reader

_CLUSTERS = 3
_MINKOWSKI_POWER = 3  # the paper gives none, and 1 and 2 are the Manhattan and Euclidean distances
_METRICS = ("cityblock", "euclidean", "canberra", "cosine", "braycurtis")
_CLOSE_ENOUGH = 0.6  # the cosine above which the paper found its trends relevant

Embedding = Callable[[Ints], Floats]


@cache
def _keyed_vectors(path: str) -> Any:
    from gensim.models import KeyedVectors

    try:
        if path.endswith((".kv", ".model")):
            return KeyedVectors.load(path, mmap="r")
        return KeyedVectors.load_word2vec_format(path, binary=".bin" in path)
    except Exception as error:  # gensim raises whatever its parsers do
        raise InputError(
            f"{path} is not a gensim KeyedVectors or word2vec file ({type(error).__name__}); "
            "correct TAGTIDE_WORD_VECTORS."
        ) from None


def _embedding(reader: Reader, path: str | None) -> Embedding:
    if path is None:
        return reader.vectors.__getitem__
    vectors = _keyed_vectors(path)

    def look_up(words: list[str]) -> Floats:
        found = np.zeros((len(words), vectors.vector_size), np.float32)
        for row, word in enumerate(words):
            if form := next(
                (form for form in (word, word.capitalize(), word.upper()) if form in vectors), None
            ):
                found[row] = vectors[form]
        return found

    return reader.table.column(("file", path), look_up).__getitem__


def _token_vectors(texts: Sequence[str], reader: Reader, embed: Embedding) -> list[Floats]:
    """Each text's word vectors, without stop words, numbers and unknown words."""
    _, tokens, bounds = reader.split_all(texts)
    roles, vectors = reader.grammar[tokens.words][:, 0], embed(tokens.words).astype(float)
    kept = (roles != Role.FUNCTION) & (roles != Role.NUMBER) & vectors.any(axis=1)
    return [vectors[start:end][kept[start:end]] for start, end in pairwise(bounds)]


def _clusters(tokens: Floats) -> list[Floats]:
    """k-means by cosine, started from the tokens that are farthest apart so that it needs no seed."""
    tokens = np.unique(tokens, axis=0)
    directions = unit(tokens)
    centres = directions[:1]
    while len(centres) < min(_CLUSTERS, len(tokens)):
        centres = np.vstack([centres, directions[(directions @ centres.T).max(axis=1).argmin()]])
    for _ in range(20):
        groups = (directions @ centres.T).argmax(axis=1)
        centres = unit(np.array([directions[groups == group].sum(axis=0) for group in np.unique(groups)]))
    return [tokens[groups == group] for group in np.unique(groups)]


def granular_tags(tags: list[Floats], level: str) -> list[Floats]:
    if level == "word":
        return tags
    return [np.vstack(tags)] if level == "sentence" else _clusters(np.vstack(tags))


def word_movers_distance(first: Floats, second: Floats) -> float:
    costs = cdist(unit(first), unit(second))
    if 1 in costs.shape:  # one word has to go everywhere, so there is nothing to solve
        return float(costs.mean())
    from ot.lp.emd_wrap import emd_c

    rows, columns = costs.shape
    return float(emd_c(np.full(rows, 1 / rows), np.full(columns, 1 / columns), costs, 100_000, 1)[1])


def distances(tags: list[Floats], trends: list[Floats], trend_means: Floats) -> Floats:
    """Seven matrices, each of granular tags by trends."""
    tag_means = np.array([tag.mean(axis=0) for tag in tags])
    return np.array(
        [
            cdist(tag_means, trend_means, "minkowski", p=_MINKOWSKI_POWER),
            *(cdist(tag_means, trend_means, metric) for metric in _METRICS),
            [[word_movers_distance(tag, trend) for trend in trends] for tag in tags],
        ]
    )


def unanimous(measured: Floats) -> Floats:
    """The trends that some granular tag is closer to than the mean, by every distance."""
    return np.asarray((measured <= measured.mean(axis=(1, 2), keepdims=True) + 1e-12).all(axis=0).any(axis=0))


def enrich(
    video: Video, trends: tuple[Trend, ...], reader: Reader, options: RankingOptions
) -> list[TrendMatch]:
    embed = _embedding(reader, options.word_vectors)
    tags = [tag for tag in _token_vectors(video.tags or [video.title], reader, embed) if len(tag)]
    queries = _token_vectors([trend.query for trend in trends], reader, embed)
    known = [index for index, query in enumerate(queries) if len(query)]
    if not tags or not known:
        return []
    queries = [queries[index] for index in known]
    means = np.array([query.mean(axis=0) for query in queries])
    voted = unanimous(distances(granular_tags(tags, options.trend_level), queries, means))
    cosines = unit(means) @ unit(np.vstack(tags).mean(axis=0))

    # The vote passes about half of all searches, so recommending takes more: shared words, or a close cosine.
    own_text = Document(Video(id=video.id, title=video.title, description=" . ".join(video.tags)), reader)
    matches = []
    for index in best(cosines * voted, TREND_SHORTLIST).tolist():
        trend, cosine = trends[known[index]], float(cosines[index])
        words = reader.word_keys(reader.table.split(trend.query).words)
        shared = np.isin(words, own_text.word_keys)
        trusted = reader.knows_meaning or options.word_vectors is not None
        on_topic = bool(shared.all() or (trusted and shared.any() and cosine >= _CLOSE_ENOUGH))
        matches.append(TrendMatch(trend.query, round(cosine, 4), describe_trend(trend), on_topic))
    return matches
