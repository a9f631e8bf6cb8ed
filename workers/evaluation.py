"""Quality on a file of tagged videos. Nothing is stored."""

from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, get_args

from ..ranking.evaluation.measures import Measures, average
from ..ranking.evaluation.trial import Task, Trial, missing_baselines
from ..schema.errors import InputError
from ..schema.records import RankingOptions, Video, VideoFacts
from ..sources.files import Skipped, read_videos


class Scores(NamedTuple):
    videos: int
    methods: dict[str, Measures]


class Evaluation(NamedTuple):
    tasks: dict[Task, Scores]
    not_installed: list[str]


def _channels(path: Path) -> list[list[Video]]:
    """Each channel's videos, oldest first; in the file's order where some lack a date."""
    channels: dict[str | None, dict[str, Video]] = defaultdict(dict)
    for item in read_videos(path):
        if isinstance(item, Skipped) and item.is_error:
            raise InputError(f"{item.place}: {item.reason}")
        if isinstance(item, VideoFacts) and item.title:
            channels[item.channel_id or item.channel][item.id] = Video(
                id=item.id,
                title=item.title,
                description=item.description or "",
                channel=item.channel or "",
                published_at=item.published_at,
                language=item.language,
                tags=item.tags or (),
                transcript=item.transcript,
            )
    lists = [list(videos.values()) for videos in channels.values()]
    for videos in lists:
        if all(video.published_at for video in videos):
            videos.sort(key=lambda video: video.published_at.timestamp() if video.published_at else 0)
    return lists


def evaluate_file(
    path: Path, test_share: float, options: RankingOptions, report: Callable[[int, int], None]
) -> Evaluation:
    """`report` is told how many of how many steps are done."""
    missing = missing_baselines()  # first, since one that is installed may fail to load
    trials = [Trial(videos, test_share, options) for videos in _channels(path)]
    tasks: tuple[Task, ...] = get_args(Task)
    done, total = 0, len(tasks) * sum(map(len, trials))
    results: dict[Task, list[dict[str, Measures]]] = defaultdict(list)
    while trials:
        trial = trials.pop()  # its models go with it
        for task in tasks:
            for methods in trial.run(task):
                if methods:
                    results[task].append(methods)
                report(done := done + 1, total)
    if not results:
        raise InputError(
            f"None of the newest videos in {path} has a tag of its own to find: "
            "give a file with more tagged videos, or raise --test-share."
        )
    scores = {
        task: Scores(len(videos), {name: average([video[name] for video in videos]) for name in videos[0]})
        for task, videos in results.items()
    }
    return Evaluation(scores, missing)
