"""The learned ranker behind the ranker interface."""

from collections.abc import Sequence

from ...schema.records import Suggestion, Trend, TrendMatch, Video
from ..archive import unpack
from ..arrays import best
from ..rankers import SHORTLIST, Notes
from .memory import Memory
from .passages import with_passage_subjects
from .remember import remember
from .rounds import FirstRound, SecondRound
from .scoring import chances_of
from .screening import acceptable, borrowed, fragments, has_evidence
from .trend_matching import TrendMatcher
from .tutoring import tutor
from .weights import Weights
from .writing import write_suggestions

_SUSPECT_SHARE = 0.3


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
        chances = chances_of(scored, self._weights.networks)
        chances[fragments(scored, chances, self._weights.prior) | borrowed(scored)] *= _SUSPECT_SHARE
        candidates, chances = with_passage_subjects(
            first, scored.candidates, chances * acceptable(scored, chances), self._weights
        )
        chosen = best(chances, SHORTLIST)
        return write_suggestions(scored, candidates.take(chosen), chances[chosen])

    def match_trends(
        self, video: Video, trends: tuple[Trend, ...], model: Memory, notes: Notes
    ) -> list[TrendMatch]:
        return self._matcher.match(video, trends, model, notes) if trends else []
