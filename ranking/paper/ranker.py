"""Both papers behind the ranker interface."""

from collections.abc import Sequence
from functools import partial

from ...schema.records import RankingOptions, Suggestion, Trend, TrendMatch, Video
from ..archive import unpack
from ..multipartite import extract
from ..rankers import Notes, ranker_version
from ..text.document import Document
from .enrichment import enrich
from .keyphrases import rank_keyphrases
from .model import Extractor, PaperModel, train_model
from .pke_adapter import extract_with_pke

_MOST_CANDIDATES = 1000


class PaperRanker:
    def __init__(self, options: RankingOptions) -> None:
        self._options = options
        self._version = ranker_version(options)
        self._extract: Extractor = (
            extract_with_pke if options.ranker == "pke" else partial(extract, most=_MOST_CANDIDATES)
        )

    def train(self, videos: Sequence[Video]) -> PaperModel:
        return train_model(videos, self._extract, self._version)

    def read_model(self, blob: bytes) -> PaperModel:
        return unpack(blob, self._version, PaperModel)

    def keyphrases(self, video: Video, model: PaperModel) -> list[Suggestion]:
        document = Document(video, model.reader(video))
        return rank_keyphrases(document, self._extract(document), model, self._options)

    def match_trends(
        self, video: Video, trends: tuple[Trend, ...], model: PaperModel, notes: Notes
    ) -> list[TrendMatch]:
        return enrich(video, trends, model.reader(video), self._options)
