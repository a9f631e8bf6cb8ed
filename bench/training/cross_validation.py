"""Quality on channels that the weights never saw: `python -m bench.training.cross_validation SUITES DATA`."""

import importlib
import json
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean
from typing import Any

import click
from tagtide.ranking.learned.ranker import LearnedRanker
from tagtide.ranking.learned.weights import Networks, Weights
from tagtide.ranking.merge import merge
from tagtide.ranking.text.languages import channel_language
from tagtide.schema.records import Suggestion, TagRules

from .corpus import FOLDS, Channel, as_channels, fold_of, read_lines
from .prior import PriorCounts
from .processes import in_parallel
from .school import HeldOut, School
from .trend_lessons import TrendLesson, trend_lessons

_CONFIDENCE_BANDS = (0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 1)
_LANGUAGES_REPORTED = 7


def _percent(values: Iterable[float]) -> float:
    return round(100 * fmean(list(values) or [0]), 1)


def _recommended(suggestions: list[Suggestion]) -> list[str]:
    return [suggestion.tag for suggestion in suggestions if suggestion.recommended]


class CrossValidation:
    """`suites` is the benchmark's own module, so both score by one definition."""

    def __init__(
        self, suites: Any, data: Path, prior: PriorCounts, networks: dict[HeldOut, Networks]
    ) -> None:
        self._suites, self._data, self._prior, self._networks = suites, data, prior, networks

    @contextmanager
    def _ranker(self, channel: str) -> Iterator[LearnedRanker]:
        with self._prior.without(channel) as prior:
            yield LearnedRanker(Weights(self._networks[fold_of(channel)], prior), "")

    def suggestions(self, suite: Any) -> dict[str, list[Suggestion]]:
        def suggest(channel: Channel) -> dict[str, list[Suggestion]]:
            with self._ranker(channel.name) as ranker:
                model = ranker.train(channel.videos)
                return {
                    video.id: merge(ranker.keyphrases(video, model), [], TagRules(present=video.tags))
                    for video in channel.videos
                    if video.id in suite.gold
                }

        found = in_parallel(suggest, as_channels(suite.videos, ""))
        return {video_id: theirs for channel in found for video_id, theirs in channel.items()}

    def _f1(self, suite: Any, videos: list[dict[str, Any]], found: dict[str, list[Suggestion]]) -> float:
        ranked = {video_id: [one.tag for one in theirs] for video_id, theirs in found.items()}
        part = self._suites.Suite(videos, suite.gold, suite.boilerplate)
        return round(float(self._suites.f1_at_10(part, ranked)), 1)

    def _by_language(self, suite: Any, found: dict[str, list[Suggestion]]) -> dict[str, float]:
        languages = {c.name: channel_language(c.videos) for c in as_channels(suite.videos, "")}
        tested = [video for video in suite.videos if video["id"] in suite.gold]
        spoken = [languages[video["channel"].strip()] for video in tested]
        return {
            language: self._f1(
                suite, [v for v, its in zip(tested, spoken, strict=True) if its == language], found
            )
            for language, _ in Counter(spoken).most_common(_LANGUAGES_REPORTED)
        }

    def report(self, suite: Any, found: dict[str, list[Suggestion]]) -> dict[str, Any]:
        recommended, bands = [], defaultdict(list)
        for video in (video for video in suite.videos if video["id"] in suite.gold):
            gold, theirs = suite.gold[video["id"]], found[video["id"]]
            recommended.append([key in gold for key in suite.specific(video, _recommended(theirs))])
            for one in theirs:
                band = next(top for top in _CONFIDENCE_BANDS if one.confidence <= top)
                bands[band] += [(one.confidence, key in gold) for key in suite.specific(video, [one.tag])]
        return {
            "f1_at_10": self._f1(suite, suite.videos, found),
            "recommended_precision": _percent(right for rights in recommended for right in rights),
            "five_recommended_pct": _percent(len(rights) >= 5 for rights in recommended),
            "confidence_and_share_right": [
                [*map(_percent, zip(*bands[band], strict=True))] for band in sorted(bands) if bands[band]
            ],
            "by_language": self._by_language(suite, found),
        }

    def trends(self) -> dict[str, float]:
        categories = read_lines(self._data / "trends.jsonl.gz")
        off_topic = {query for category in categories for query in category["off_topic"]}

        def judge(lesson: TrendLesson) -> tuple[float, bool, bool]:
            video, key = lesson.shown, self._suites.key
            with self._ranker(video.channel) as ranker:
                model = ranker.train(lesson.channel)
                matches = ranker.match_trends(video, lesson.trends, model, {})
                tags = _recommended(
                    merge(ranker.keyphrases(video, model), matches, TagRules(present=video.tags))
                )
            labelled = {"tags": video.tags, "hidden": lesson.hidden}
            return (
                self._suites.average_precision([match.query for match in matches], labelled),
                not set(map(key, tags)).isdisjoint(map(key, lesson.hidden)),
                any(tag.lower() in off_topic for tag in tags),
            )

        columns = zip(*in_parallel(judge, list(trend_lessons(self._data))), strict=True)
        names = ("map_at_10", "right_trend_recommended_pct", "off_topic_recommended_pct")
        return dict(zip(names, map(_percent, columns), strict=True))


@click.command()
@click.argument("suites_folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(suites_folder: Path, data: Path) -> None:
    """Train without each fold of channels in turn, and score the suites of SUITES_FOLDER/suites.py."""
    sys.dont_write_bytecode = True
    sys.path.append(str(suites_folder))
    suites, school = importlib.import_module("suites"), School(data)
    validation = CrossValidation(suites, data, school.prior, school.train(range(FOLDS)))
    for name in suites.SUITES:
        suite = suites.load(name, data)
        click.echo(json.dumps({"suite": name, **validation.report(suite, validation.suggestions(suite))}))
    click.echo(json.dumps({"suite": "trends", **validation.trends()}))


if __name__ == "__main__":
    main()
