"""A small backfilled store, with shortlists of our own so that no test depends on the ranker."""

import json
import os
import shutil
import subprocess

import pytest
from click.testing import CliRunner
from sqlalchemy import select, update
from tagtide.cli.main import tagtide
from tagtide.schema.records import Suggestion, TrendMatch
from tagtide.schema.tables import channels, decisions, keyphrase_lists, trend_lists
from tagtide.workers.context import open_context
from tagtide.workers.merging import remerge
from tagtide.workers.sql import upsert

RYE, FULL, ODD = "-B3dEfGh1jk", "full", "a/../b?c=1&d #é"
MARKUP = "<img src=x onerror=alert(1)>"
SPEECH = [(0, "Hello again."), (75, f"Dark rye needs {MARKUP} patience."), (130, "Add caraway.")]
FULL_TAGS = [letter * 96 for letter in "abcde"]  # 484 characters
VIDEOS = [
    {"id": RYE, "title": "Dark rye", "published_at": "2024-03-01", "tags": ["home baking"], "category": 26},
    {"id": FULL, "title": "Хлеб with 100% spelt", "published_at": "2024-01-01", "tags": FULL_TAGS},
    {"id": ODD, "title": f"={MARKUP}"},
    {"id": "bare", "title": "Nothing said"},
    {"id": "other", "title": "Scales", "channel": "Bo sings"},
]
VIDEOS[0]["transcript"] = [{"start": start, "text": text} for start, text in SPEECH]


def offered(tag, confidence, **more):
    return Suggestion(tag, confidence, ("title",), "in the title", **more)


SHORTLISTS = {
    RYE: [
        offered("dark rye", 0.9, offset=13),
        offered("pumpernickel", 0.6, similar_video=ODD),
        offered("caraway", 0.45),
        offered("patience", 0.01),
    ],
    FULL: [offered("spelt", 0.8), offered("a tag that is far too long", 0.7)],
    ODD: [offered("=sum", 0.7), offered("caraway seeds", 0.5)],
    "bare": [],
    "other": [offered("scales", 0.9)],
}


def fill(folder, env):
    source = folder / "videos.jsonl"
    source.write_text("".join(json.dumps({"channel": "Ada bakes", **video}) + "\n" for video in VIDEOS))
    subprocess.run(["tagtide", "backfill", source], env=os.environ | env, check=True, capture_output=True)
    with pytest.MonkeyPatch.context() as patch:
        for name, value in env.items():
            patch.setenv(name, value)
        context = open_context()
    with context.write() as connection:
        for id_, entries in SHORTLISTS.items():
            connection.execute(update(keyphrase_lists).filter_by(video_id=id_).values(entries=entries))
        matches = [TrendMatch("dark rye", 0.5, "a top search", on_topic=True)]
        upsert(connection, trend_lists, [{"video_id": RYE, "fingerprint": "ours", "entries": matches}])
        remerge(connection, SHORTLISTS)
    context.engine.dispose()


class Store:
    def __init__(self):
        self.context = open_context()
        with self.context.read() as connection:
            self.channel_id = connection.scalar(select(channels.c.id).filter_by(title="Ada bakes"))

    def run(self, *arguments):
        return CliRunner().invoke(tagtide, list(map(str, arguments)), catch_exceptions=False)

    def decided(self, video_id=None):
        with self.context.read() as connection:
            rows = connection.execute(select(decisions))
            return {row.tag: row.approved for row in rows if video_id in (None, row.video_id)}

    def suggested(self, video_id):
        lines = map(json.loads, self.run("export").stdout.splitlines())
        return next([s["tag"] for s in line["suggestions"]] for line in lines if line["id"] == video_id)


@pytest.fixture(scope="session")
def filled_home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("review")
    fill(folder, {"TAGTIDE_HOME": str(folder / "home")})
    return folder / "home"


@pytest.fixture
def store(request, tmp_path, monkeypatch):
    """On SQLite, or on Postgres if the test is parametrised so."""
    if getattr(request, "param", "sqlite") == "postgres":
        url = request.getfixturevalue("database_url")
        monkeypatch.setenv("TAGTIDE_DATABASE_URL", url)
        fill(tmp_path, {})
    else:
        home = shutil.copytree(request.getfixturevalue("filled_home"), tmp_path / "home")
        monkeypatch.setenv("TAGTIDE_HOME", str(home))
    opened = Store()
    yield opened
    opened.context.engine.dispose()


on_both_databases = pytest.mark.parametrize("store", ["sqlite", "postgres"], indirect=True)
