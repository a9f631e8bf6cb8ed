import json
import subprocess
from math import log2

import pytest
from tagtide.ranking.evaluation.measures import measure

from tests.ranking.made_up import cooking_channel


def evaluate(path, videos, *options):
    path.write_text("".join(json.dumps(video) + "\n" for video in videos))
    return subprocess.run(
        ["tagtide", "evaluate", path, *options], capture_output=True, text=True, check=False
    )


def as_line(video):
    fields = {name: getattr(video, name) for name in ("id", "title", "description", "language", "tags")}
    return {**fields, "transcript": video.transcript.text}


def test_measures_of_a_known_ranking():
    ideal = 1 + 1 / log2(3) + 1 / 2 + 1 / log2(5)
    expected = (0.2, 0.5, 4 / 14, (1 + 2 / 3) / 4, (1 + 1 / 2) / ideal)
    assert measure([1, 9, 2, 8], {1, 2, 3, 4}) == pytest.approx(expected)


def test_learned_beats_the_paper_on_a_channel_with_habits(tmp_path):
    report = json.loads(evaluate(tmp_path / "videos.jsonl", map(as_line, cooking_channel()), "--json").stdout)
    methods = report["keyphrases"]["methods"]
    assert report["keyphrases"]["videos"] == 7
    assert methods["learned"]["recall"] == 100
    assert 0 < methods["paper"]["recall"] < 50
    assert {"paper, no re-ranking", "MultipartiteRank alone"} < methods.keys()
    assert ("pke TopicRank" in methods) != ("pke" in report["not_installed"])


def test_tables_are_printed_for_both_tasks(tmp_path):
    videos = [{**as_line(video), "tags": video.tags[1:]} for video in cooking_channel()[:12]]
    printed = evaluate(tmp_path / "videos.jsonl", videos).stdout
    assert all(
        text in printed for text in ("of 4 videos", "nDCG", "paper, no weighting", "paper, cluster level")
    )


def test_a_file_without_tags_gets_one_sentence(tmp_path):
    done = evaluate(tmp_path / "videos.jsonl", [{"id": "a", "title": "Bread"}])
    assert done.returncode == 1
    assert done.stderr.startswith("Error: None of the newest videos")
