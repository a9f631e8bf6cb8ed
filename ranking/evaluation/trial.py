"""Hides the tags of a channel's newest videos, and scores what each method suggests for them."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Literal, get_args

from msgspec.structs import replace

from ...schema.records import RankingOptions, Trend, Video
from ..paper.pke_adapter import PkeModel, pke_installed, pke_keyphrases
from ..rankers import SHORTLIST, ChannelModel, load_ranker
from ..text.document import Document
from ..text.languages import channel_language, video_language
from ..text.reader import Reader
from ..text.words import word_table
from ..training_set import choose_training_set
from .measures import Measures, measure
from .wordnet import rank_by_wordnet, wordnet

Task = Literal["keyphrases", "trends"]
Method = Callable[[Video], list[str]]
_TAGS_SHOWN = 5  # as in the trend paper
_POOL = 150
_FEWEST_FOR_STANDING = 4


def missing_baselines() -> list[str]:
    return [name for name, there in (("pke", pke_installed()), ("WordNet", wordnet())) if not there]


class Trial:
    """One channel, whose videos are given oldest first."""

    def __init__(self, videos: Sequence[Video], test_share: float, options: RankingOptions) -> None:
        self._options = options
        self._language = channel_language(videos)
        self._reader = Reader(word_table(), self._language, self._language)
        known = round(len(videos) * (1 - test_share))
        self._tested = [video for video in videos[known:] if video.tags]
        shown = [*videos[:known], *(replace(video, tags=()) for video in videos[known:])]
        chosen = set(choose_training_set((video.id, video.published_at, bool(video.tags)) for video in shown))
        self._training = [video for video in shown if video.id in chosen]
        self._models: dict[str, ChannelModel] = {}

        # Tags that stand on most videos are no test of anything, so they count on neither side.
        uses = Counter(key for video in videos for key in set(self._keys(video.tags)))
        standing = {key for key, count in uses.items() if count > len(videos) / 2}
        self._ignored = {0} | (standing if len(videos) >= _FEWEST_FOR_STANDING else set())
        searched = Counter(tag.lower() for video in videos[:known] for tag in video.tags)
        common = sorted(searched, key=lambda tag: (-searched[tag], tag))[:_POOL]
        self._trends = tuple(Trend(tag, 100 * searched[tag] / searched[common[0]]) for tag in common)

    def _keys(self, tags: Sequence[str]) -> list[int]:
        return list(self._reader.keys(self._reader.phrases(tags)).tolist())

    def _model(self, options: RankingOptions) -> ChannelModel:
        """The paper's switches act after training, so its variants share one model."""
        if options.ranker not in self._models:
            self._models[options.ranker] = load_ranker(options).train(self._training)
        return self._models[options.ranker]

    def _keyphrases(self, options: RankingOptions, video: Video) -> list[str]:
        return [found.tag for found in load_ranker(options).keyphrases(video, self._model(options))]

    def _matches(self, options: RankingOptions, video: Video) -> list[str]:
        matches = load_ranker(options).match_trends(video, self._trends, self._model(options), {})
        return [match.query for match in matches]

    def _by_pke(self, model: PkeModel, video: Video) -> list[str]:
        reader = Reader(word_table(), video_language(video, self._language), self._language)
        return [text for text, _ in pke_keyphrases(Document(video, reader), model, SHORTLIST)]

    def _methods(self, task: Task) -> dict[str, Method]:
        paper = replace(self._options, ranker="paper")
        variants = {"learned": replace(self._options, ranker="learned")}
        baselines: dict[str, Method] = {}
        if task == "trends":
            for level in ("word", "sentence", "cluster"):
                variants[f"paper, {level} level"] = replace(paper, trend_level=level)
            if wordnet():
                baselines["WordNet"] = partial(rank_by_wordnet, trends=self._trends)
        else:
            plain = replace(paper, paper_weight=1.0, paper_common_removal=False)
            variants |= {
                "paper": paper,
                "paper, no weighting": replace(paper, paper_weight=1.0),
                "paper, no re-ranking": replace(paper, paper_rerank=False),
                "paper, no common removal": replace(paper, paper_common_removal=False),
                "paper, no weighting or removal": plain,
                "MultipartiteRank alone": replace(plain, paper_rerank=False),
            }
            if pke_installed():
                baselines = {f"pke {model}": partial(self._by_pke, model) for model in get_args(PkeModel)}
        rank = self._matches if task == "trends" else self._keyphrases
        return {**{name: partial(rank, options) for name, options in variants.items()}, **baselines}

    def run(self, task: Task) -> Iterator[dict[str, Measures]]:
        """For each tested video, every method's measures; none where the video has nothing to find."""
        methods = self._methods(task)
        searches = set(self._keys([trend.query for trend in self._trends]))
        for video in self._tested:
            shown = replace(video, tags=video.tags[::2][:_TAGS_SHOWN] if task == "trends" else ())
            ignored = self._ignored.union(self._keys(shown.tags))
            right = set(self._keys(video.tags)) - ignored
            if task == "trends":
                right &= searches
            yield {
                name: measure(
                    [key for key in dict.fromkeys(self._keys(method(shown))) if key not in ignored], right
                )
                for name, method in methods.items()
                if right
            }

    def __len__(self) -> int:
        return len(self._tested)
