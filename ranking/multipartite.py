"""MultipartiteRank (Boudin 2018) on arrays."""

from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from .arrays import Floats, Ints, Keys, best, running_total
from .text.document import Document

TOPIC_DISTANCE = 0.74
FIRST_OCCURRENCE_BOOST = 1.1
DAMPING = 0.85
_LONGEST_CANDIDATE = 5
_OCCURRENCES_A_CANDIDATE = 3
_TOLERANCE = 1e-6


def cluster_topics(stems: Keys) -> Ints:
    """Average linkage over the Jaccard distance of stem sets. Each row is a candidate, padded with 0."""
    count = len(stems)
    if count < 2:
        return np.zeros(count, int)
    rows, _ = np.nonzero(stems)
    _, columns = np.unique(stems[stems != 0], return_inverse=True)
    has = np.zeros((count, columns.max() + 1), np.float32)
    has[rows, columns] = 1
    sizes = has.sum(axis=1)
    shared = has[:, has.sum(axis=0) > 1]
    both = squareform(shared @ shared.T, checks=False).astype(float)
    either = squareform(sizes[:, None] + sizes, checks=False) - both
    tree = linkage((either - both) / either, "average")
    return np.asarray(fcluster(tree, TOPIC_DISTANCE, "distance") - 1)


def rank_candidates(stems: Keys, owners: Ints, offsets: Ints) -> tuple[Ints, Floats]:
    """Topics and scores. Occurrence `i` is of candidate `owners[i]`, sorted by owner and then offset."""
    topics = cluster_topics(stems)
    count = len(stems)
    if count < 2:
        return topics, np.ones(count)
    firsts = np.flatnonzero(np.diff(owners, prepend=-1))
    starts = offsets.astype(np.float32)
    lasts = starts + np.count_nonzero(stems, axis=1).astype(np.float32)[owners] - 1
    forward = starts - lasts[:, None]
    closeness = 1 / np.maximum(np.maximum(forward, forward.T), 1)
    weights = np.add.reduceat(np.add.reduceat(closeness, firsts, axis=0), firsts, axis=1)
    weights[topics[:, None] == topics] = 0

    first_offsets = offsets[firsts]
    order = np.lexsort((first_offsets, topics))
    topic_starts = np.flatnonzero(np.diff(topics[order], prepend=-1))
    leaders = order[topic_starts]
    followers = np.add.reduceat(weights[order], topic_starts, axis=0) - weights[leaders]
    boost = FIRST_OCCURRENCE_BOOST * np.exp(1 / (1 + first_offsets[leaders]))
    weights[:, leaders] += followers.T * boost.astype(np.float32)
    return topics, _pagerank(weights)


def _pagerank(weights: Floats) -> Floats:
    count = len(weights)
    outgoing = weights.sum(axis=1, keepdims=True)
    steps = np.where(outgoing > 0, weights / np.maximum(outgoing, 1e-30), np.float32(1 / count))
    scores = np.full(count, 1 / count, np.float32)
    for _ in range(100):
        scores, before = DAMPING * (scores @ steps) + (1 - DAMPING) / count, scores
        if np.abs(scores - before).sum() < count * _TOLERANCE:
            break
    return scores.astype(float)


class Keyphrases(NamedTuple):
    """A document's candidates, sorted by key, each with its first occurrence."""

    keys: Keys
    starts: Ints
    lengths: Ints
    counts: Ints
    scores: Floats


def extract(document: Document, most: int) -> Keyphrases:
    """Rank the noun phrases. The graph is quadratic, so it takes the `most` that weigh most in the text."""
    starts, lengths = document.noun_phrases
    letters = running_total(document.letters)
    usable = (lengths <= _LONGEST_CANDIDATE) & (letters[starts + lengths] - letters[starts] >= 2)
    starts, lengths = starts[usable], lengths[usable]
    phrases = document.phrases(starts, lengths)
    keys, firsts, owners, counts = np.unique(
        document.reader.keys(phrases), return_index=True, return_inverse=True, return_counts=True
    )
    rarity = 9 - document.zipf[starts[firsts]]
    kept = np.sort(best(counts * rarity + 100 * (starts[firsts] < document.title_end), most))
    numbers = np.full(len(keys), -1)
    numbers[kept] = np.arange(len(kept))
    chosen = np.flatnonzero(numbers[owners] >= 0)
    stride = -(-len(chosen) // (most * _OCCURRENCES_A_CANDIDATE)) or 1
    chosen = np.union1d(chosen[::stride], firsts[kept])
    chosen = chosen[np.argsort(owners[chosen], kind="stable")]
    firsts = firsts[kept]
    stems = document.reader.word_keys(phrases[firsts])
    _, scores = rank_candidates(stems, numbers[owners[chosen]], starts[chosen])
    return Keyphrases(keys[kept], starts[firsts], lengths[firsts], counts[kept], scores)
