import gzip
import json

import numpy as np
import pytest
from tagtide.ranking.multipartite import rank_candidates


def ranked(candidates):
    numbers = {}
    stems = np.zeros((len(candidates), 10), np.uint64)
    for row, (words, _) in zip(stems, candidates, strict=True):
        row[: len(words)] = [numbers.setdefault(word, len(numbers) + 1) for word in words]
    owners = [number for number, (_, offsets) in enumerate(candidates) for _ in offsets]
    offsets = [offset for _, theirs in candidates for offset in theirs]
    return rank_candidates(stems, np.array(owners, int), np.array(offsets, int))


def test_topics_and_scores_equal_pkes(shared):
    with gzip.open(shared / "data/multipartite.jsonl.gz", "rt") as lines:
        documents = [json.loads(line)["candidates"] for line in lines]
    assert len(documents) == 50
    for candidates in documents:
        topics, scores = ranked([(candidate["stems"], candidate["offsets"]) for candidate in candidates])
        assert topics.tolist() == [candidate["topic"] for candidate in candidates]
        assert scores == pytest.approx([candidate["score"] for candidate in candidates], rel=0.005)


def test_a_topics_first_candidate_outranks_its_later_ones():
    topics, scores = ranked([(["bread"], [1]), (["rye", "bread"], [20]), (["oven"], [10])])
    assert topics[0] == topics[1] != topics[2]
    assert scores[0] > scores[1]
    assert scores.sum() == pytest.approx(1)


@pytest.mark.parametrize("count", [0, 1, 2])
def test_one_topic_or_none_shares_the_score_evenly(count):
    _, scores = ranked([(["bread"], [0]), (["rye", "bread"], [5])][:count])
    assert scores.tolist() == pytest.approx([1 / max(count, 1)] * count)
