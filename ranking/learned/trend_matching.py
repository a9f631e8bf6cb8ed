"""The learned trend branch: scores every search for a video, and says which are truly about it."""

from functools import lru_cache

from ...schema.records import Trend, TrendMatch, Video
from ..arrays import Ints, best
from ..evidence import describe_trend
from ..rankers import TREND_SHORTLIST, Notes
from ..text.reader import Reader
from ..text.words import WordTable
from .memory import Memory
from .network import Network, chance
from .trend_signals import TrendPool

_BROAD_TOPIC_CHANCE = 0.25
_BROAD_TOPIC_NEARNESS = 0.1
_HABITUAL_SHARE = 0.3


class TrendMatcher:
    def __init__(self, network: Network, prior: Ints, model_folder: str | None) -> None:
        self._network, self._prior, self._model_folder = network, prior, model_folder
        self._pool = lru_cache(maxsize=16)(self._prepare)

    def _prepare(
        self, trends: tuple[Trend, ...], table: WordTable, language: str, channel_language: str
    ) -> TrendPool:
        return TrendPool(trends, Reader(table, language, channel_language), self._prior, self._model_folder)

    def match(
        self, video: Video, trends: tuple[Trend, ...], memory: Memory, notes: Notes
    ) -> list[TrendMatch]:
        reader = memory.reader(video)
        pool = self._pool(trends, reader.table, reader.language, reader.channel_language)
        fit = pool.fit(video, memory, notes.get(video.id, b""))
        notes[video.id] = fit.note
        chances = chance(self._network.log_odds(fit.signals))
        chosen = best(chances * fit.new, TREND_SHORTLIST)
        # A search is about the video if the video has its subject words. Otherwise it has to be a broad topic
        # that is both likely and near, or a tag that the channel habitually uses.
        broad = pool.broad & (chances >= _BROAD_TOPIC_CHANCE) & (fit.nearness >= _BROAD_TOPIC_NEARNESS)
        on_topic = (
            fit.has_subject
            | broad
            | (fit.channel_share >= _HABITUAL_SHARE) & (chances >= _BROAD_TOPIC_CHANCE)
        )
        return [
            TrendMatch(trends[index].query, round(score, 3), describe_trend(trends[index]), about)
            for index, score, about in zip(
                chosen.tolist(), chances[chosen].tolist(), on_topic[chosen].tolist(), strict=True
            )
        ]
