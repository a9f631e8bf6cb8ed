"""The learned ranker behind the ranker interface."""

from collections.abc import Sequence

import numpy as np

from ...schema.records import Suggestion, Trend, TrendMatch, Video
from ..archive import unpack
from ..arrays import Floats, best, look_up
from ..rankers import SHORTLIST
from .memory import Memory
from .network import chance
from .remember import remember
from .rounds import FirstRound, SecondRound
from .screening import acceptable, has_evidence
from .trend_matching import TrendMatcher
from .tutoring import networks_for, tutor
from .weights import Weights
from .writing import write_suggestions

_LEAST_CONFIDENCE = 0.01
_MOST_APPROVAL = 0.5  # in log odds; approvals are often made in bulk, so they must not compound


def _decided(scored: SecondRound) -> Floats:
    """How decisions on other videos move each tag's log odds, weighed against the channel's use of it."""
    precedent, keys = scored.first.precedent, scored.candidates.keys
    memory = precedent.memory
    approved, rejected = look_up(memory.decided, memory.verdicts, keys).T
    uses = look_up(memory.tag_keys, precedent.tag_uses, keys) + 1.5
    return np.asarray(np.minimum(np.log((uses + approved) / (uses + rejected)), _MOST_APPROVAL))


class LearnedRanker:
    def __init__(self, weights: Weights, version: str, sentence_model: str | None = None) -> None:
        self._weights, self._version = weights, version
        self._matcher = TrendMatcher(weights.networks.trends, weights.prior, sentence_model)

    def train(self, videos: Sequence[Video]) -> Memory:
        memory = remember(videos, self._version)
        memory.fitted = tutor(memory, videos, self._weights)
        return memory

    def read_model(self, blob: bytes) -> Memory:
        return unpack(blob, self._version, Memory)

    def keyphrases(self, video: Video, model: Memory) -> list[Suggestion]:
        first = FirstRound(video, model, self._weights.prior)
        if not has_evidence(first.document):
            return []
        scored = SecondRound(first, self._weights.networks.first)
        networks = networks_for(first.precedent, self._weights.networks)
        log_odds = sum(network.log_odds(scored.signals) for network in networks) / len(networks)
        chances = chance(log_odds + _decided(scored))
        chosen = best(chances * (chances >= _LEAST_CONFIDENCE) * acceptable(scored), SHORTLIST)
        return write_suggestions(scored, chosen, chances[chosen])

    def match_trends(
        self, videos: Sequence[Video], trends: tuple[Trend, ...], model: Memory
    ) -> list[list[TrendMatch]]:
        return [self._matcher.match(video, trends, model) if trends else [] for video in videos]
