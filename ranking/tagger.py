"""The ranker as a library: videos in, suggestions out, with no database."""

from collections.abc import Iterable

from ..schema.records import RankingOptions, Suggestion, TagRules, Trend, Video
from .merge import merge
from .rankers import load_ranker
from .training_set import choose_training_set


class Tagger:
    """Learns from one channel's videos, if it is given any."""

    def __init__(self, channel: Iterable[Video] = (), options: RankingOptions | None = None) -> None:
        videos = {video.id: video for video in channel}
        chosen = choose_training_set(
            (video.id, video.published_at, bool(video.tags)) for video in videos.values()
        )
        self._ranker = load_ranker(options or RankingOptions())
        self._model = self._ranker.train([videos[video_id] for video_id in chosen])

    def suggest(
        self, video: Video, trends: Iterable[Trend] = (), rules: TagRules | None = None
    ) -> list[Suggestion]:
        """Up to 50 tags that the video lacks, best first."""
        matches = self._ranker.match_trends(video, tuple(trends), self._model, {})
        rules = rules or TagRules(present=video.tags, rejected=video.rejected)
        return merge(self._ranker.keyphrases(video, self._model), matches, rules)
