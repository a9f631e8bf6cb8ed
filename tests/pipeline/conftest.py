import json

import pytest
from click.testing import CliRunner
from sqlalchemy import URL
from tagtide.cli.main import tagtide
from tagtide.ranking.rankers import load_ranker
from tagtide.workers.context import engine_for, open_context
from tagtide.workers.settings import load_settings

from tests.faults.deployment import HASTY
from tests.pipeline.made_up import write_videos
from tests.standin import StandIn


class App:
    """The command, run in the test's process on a store of its own."""

    def __init__(self, folder, monkeypatch):
        self.folder, self._monkeypatch = folder, monkeypatch

    def set(self, **settings):
        for name, value in settings.items():
            self._monkeypatch.setenv(f"TAGTIDE_{name.upper()}", str(value))

    def __call__(self, *arguments, code=0, input=None):
        result = CliRunner().invoke(tagtide, list(map(str, arguments)), catch_exceptions=False, input=input)
        assert result.exit_code == code, result.output
        return result.output

    def backfill(self, videos, *options, name="videos", code=0):
        return self("backfill", write_videos(self.folder / f"{name}.jsonl", videos), *options, code=code)

    def export(self, *options):
        return {row["id"]: row for row in map(json.loads, self("export", *options).splitlines())}

    def tags(self, video_id):
        return [suggestion["tag"].lower() for suggestion in self.export()[video_id]["suggestions"]]

    def status(self, *options):
        return json.loads(self("status", "--json", *options))

    def channels(self):
        return {row["title"]: row for row in map(json.loads, self("channels", "list", "--json").splitlines())}

    def sql(self, statement):
        with open_context().write() as connection:
            result = connection.execute(statement)
            return result.all() if result.returns_rows else None


@pytest.fixture
def app(tmp_path, monkeypatch):
    for name, value in HASTY.items():
        monkeypatch.setenv(name, value)
    app = App(tmp_path, monkeypatch)
    app.set(home=tmp_path / "home", retry_seconds=0, block_seconds=300)
    yield app
    if (tmp_path / "home").is_dir():
        engine_for(URL.create("sqlite", database=str(tmp_path / "home" / "tagtide.db"))).dispose()


@pytest.fixture(params=["sqlite", "postgres"])
def on_both(request, app):
    if request.param == "postgres":
        app.set(database_url=request.getfixturevalue("database_url"))


@pytest.fixture
def youtube(monkeypatch):
    with StandIn() as standin:
        for name, value in standin.env.items():
            monkeypatch.setenv(name, value)
        yield standin


@pytest.fixture
def calls(app, monkeypatch):
    """A function that gives the videos which each method of the real ranker has seen since its last call."""
    kind = type(load_ranker(load_settings().ranking))
    seen = {"train": [], "keyphrases": [], "match_trends": []}

    def watch(name, method):
        def watched(self, videos, *rest):
            seen[name] += videos if name == "train" else [videos]
            return method(self, videos, *rest)

        monkeypatch.setattr(kind, name, watched)

    for name in seen:
        watch(name, getattr(kind, name))

    def taken():
        found = {name: list(videos) for name, videos in seen.items() if videos}
        for videos in seen.values():
            videos.clear()
        return found

    return taken
