"""Backfills from files."""

import csv
import io
import json
import random
import subprocess
import sys

import pytest
from sqlalchemy import insert, select, update
from tagtide.ranking.rankers import load_ranker
from tagtide.ranking.text.sentences import SentenceEncoder
from tagtide.schema.tables import channels, decisions, models, videos
from tagtide.workers.context import now, open_context
from tagtide.workers.merging import remerge
from tagtide.workers.settings import load_settings
from tagtide.workers.videos import store_tags

from tests.pipeline.made_up import made_up_video, made_up_videos, write_trends, write_videos

RYE = {"id": "rye", "title": "Rye bread with caraway seeds", "channel": "Crumb", "category": "Howto & Style"}


def ids(found):
    return sorted(video.id for video in found)


def decide(video_id, tag, approved, typed=False):
    with open_context().write() as connection:
        channel_id = connection.scalar(select(videos.c.channel_id).where(videos.c.id == video_id))
        values = {"video_id": video_id, "identity": tag.lower(), "channel_id": channel_id, "tag": tag}
        connection.execute(
            insert(decisions).values(approved=approved, typed=typed, decided_at=now(), **values)
        )
        remerge(connection, [video_id])


def test_a_file_gives_suggestions_and_contacts_no_service(app, youtube, on_both):
    output = app.backfill(made_up_videos(6))
    assert "6 videos added" in output
    assert "6 of 6 videos done" in output
    row = app.export()[made_up_video(0)["id"]]
    assert list(row) == ["id", "title", "tags", "suggestions", "trends"]
    assert list(row["suggestions"][0]) == ["tag", "confidence", "recommended", "sources", "evidence"]
    assert [app.status()[name] for name in ("videos", "done", "pending", "failed")] == [6, 6, 0, 0]
    app("refresh")
    assert youtube.requests == []


def test_the_result_does_not_depend_on_order_or_portions(app):
    lines = made_up_videos(25, channel="Crumb") + made_up_videos(3, "other", channel="Other")
    app.backfill(lines)
    whole = app("export")
    app.set(home=app.folder / "second")
    random.Random(1).shuffle(lines)
    app.backfill(lines[:10])
    app.backfill(lines[10:])
    assert app("export") == whole


def test_only_what_changed_is_done_again(app, calls):
    lines = made_up_videos(6)
    app.backfill(lines)
    calls()
    assert "6 unchanged" in app.backfill(lines)
    app("refresh")
    assert calls() == {}

    app("trends", "import", write_trends(app.folder / "t.csv", ["rye bread"]), "--category", "26")
    assert {name: len(found) for name, found in calls().items()} == {"match_trends": 6}

    new = made_up_video(7)
    app.backfill([new], "--no-train")
    assert {name: ids(found) for name, found in calls().items()} == {
        "keyphrases": [new["id"]],
        "match_trends": [new["id"]],
    }
    app("refresh")
    assert calls() == {}
    app("refresh", "--retrain")
    assert len(calls()["train"]) == 7


def test_a_later_import_adds_and_never_erases(app, on_both):
    app.backfill([RYE | {"description": "A dense loaf.", "tags": ["loaf"]}])
    later = {
        "id": "rye",
        "title": RYE["title"],
        "description": "",
        "tags": [],
        "transcript": "We use molasses.",
    }
    assert "1 changed (captions of 1)" in app.backfill([later], name="later")
    [row] = app.sql(select(videos))
    assert (row.description, row.tags, row.category, row.captions) == (
        "A dense loaf.",
        ("loaf",),
        26,
        "present",
    )
    assert list(app.channels()) == ["Crumb"]


def test_captions_before_their_video_end_up_with_it(app, on_both):
    captions = app.folder / "rye.srt"
    captions.write_text("1\n00:00:01,000 --> 00:00:03,000\nWe use dark molasses.\n")
    app("backfill", captions)
    decide("rye", "molasses", approved=False)
    app("channels", "set", "--never", "caraway")
    app.backfill([RYE])
    [row] = app.sql(select(videos))
    assert (row.title, row.captions) == (RYE["title"], "present")
    assert {name: row["never"] for name, row in app.channels().items()} == {"Crumb": ["caraway"]}
    assert len(app.sql(select(decisions))) == 1
    assert "1 unchanged" in app("backfill", captions)


def test_channels_are_known_by_id_then_name_then_file(app):
    app.backfill(
        [{"id": "a", "title": "Rye", "channel": "Crumb"}, {"id": "b", "title": "Spelt"}], name="loose"
    )
    app("channels", "set", "Crumb", "--always", "crumb bakes")
    app.backfill(
        [
            {"id": "a", "title": "Rye", "channel": "Crumb", "channel_id": "UC1"},
            {"id": "c", "title": "Oat", "channel": "Crumb"},
            {"id": "d", "title": "Corn", "channel": "Renamed", "channel_id": "UC1"},
        ]
    )
    found = {
        name: (row["youtube_id"], row["video_count"], row["always"]) for name, row in app.channels().items()
    }
    assert found == {"Crumb": ("UC1", 3, ["crumb bakes"]), "loose": (None, 1, [])}


def test_a_malformed_line_is_named_and_the_others_go_through(app):
    path = write_videos(app.folder / "v.jsonl", [RYE, RYE | {"id": "x" * 400}])
    path.write_text(path.read_text() + '{"id": "cut\n' + json.dumps(RYE | {"id": "oat"}) + "\n")
    assert "line 3" in app("backfill", path, code=1)
    assert sorted(app.export()) == ["oat", "rye"]
    assert app.status()["done"] == 2


def test_one_video_that_cannot_be_ranked_does_not_stop_the_others(app, monkeypatch):
    kind = type(load_ranker(load_settings().ranking))
    keyphrases, lines = kind.keyphrases, made_up_videos(5)
    bad = min(line["id"] for line in lines)
    with monkeypatch.context() as broken:
        broken.setattr(
            kind, "keyphrases", lambda self, v, m: 1 / 0 if v.id == bad else keyphrases(self, v, m)
        )
        assert f"{bad}: Ranking it raised ZeroDivisionError" in app.backfill(lines, code=1)
    assert (app.status()["done"], app.status()["failed"]) == (4, 1)
    assert "Ranking failed" in app("show", bad)
    assert "5 of 5 videos done" in app("retry")


def test_a_model_that_cannot_be_read_is_rebuilt(app):
    from tagtide.workers.steps import models as in_memory

    app.backfill(made_up_videos(4))
    app.sql(update(models).values(content=b"damaged"))
    in_memory._loaded.clear()
    assert "5 of 5 videos done" in app.backfill([made_up_video(4)], "--no-train")
    repaired = app("export")
    app.set(home=app.folder / "second")
    app.backfill(made_up_videos(5))
    assert app("export") == repaired


def test_other_ranker_settings_rank_again(app):
    app.set(ranker="paper")
    app.backfill(made_up_videos(4))
    before = app("export")
    app.set(paper_weight=1)
    app("refresh")
    assert app("export") != before


def test_users_text_stays_text(app, on_both):
    title = "=SUM(1) \x1b[31m [bold]red \x9b \x00 \ud83d bread"
    app.backfill([{"id": "-dash", "title": title, "channel": "\x1b]0;x\x07", "tags": ["@here"]}])
    for output in (app("show", "-dash"), app("channels", "list"), app("export")):
        assert not set(output) & set("\x1b\x9b\x07\x00")
    assert "[bold]red" in app("show", "-dash")
    row = next(csv.DictReader(io.StringIO(app("export", "--format", "csv").lstrip("\ufeff"))))
    assert [row[name][:2] for name in ("id", "title", "tags")] == ["'-", "'=", "'@"]


@pytest.mark.parametrize("form", ["csv", "jsonl"])
def test_an_export_reads_back_unchanged(app, form):
    app.backfill(made_up_videos(3, channel="Crumb", channel_id="UC1", tags=["a, b", "c|d"]))
    path = app.folder / f"out.{form}"
    path.write_text(app("export", "--format", form))
    assert "0 videos added, 0 changed, 3 unchanged" in app("backfill", path)


def test_rules_and_decisions_need_no_ranking_and_last(app, calls, on_both):
    app.backfill([RYE])
    first = app.tags("rye")[0]
    calls()
    decide("rye", first, approved=False)
    assert first not in app.tags("rye")
    app("channels", "set", "crumb", "--always", "Crumb Bakes, home baking", "--never", "caraway")
    assert app.tags("rye")[:2] == ["crumb bakes", "home baking"]
    assert not any("caraway" in tag for tag in app.tags("rye"))
    assert calls() == {}
    app("channels", "set", "--remove", "home baking")
    app.backfill([RYE | {"description": "Rye bread with caraway seeds."}])
    assert {first, "home baking"}.isdisjoint(app.tags("rye"))
    assert "contains a comma or an angle bracket" in app("channels", "set", "--always", "<b>", code=1)


def test_training_keeps_written_tags_apart_from_the_creators(app, calls):
    app.backfill([RYE | {"tags": ["loaf"]}])
    decide("rye", "rye bread", approved=True)
    decide("rye", "Borodinsky", approved=True, typed=True)
    decide("rye", "seeds", approved=False)
    with open_context().write() as connection:
        store_tags(connection, "rye", ["loaf", "rye bread", "Borodinsky"], ["rye bread", "Borodinsky"])
    calls()
    app("refresh", "--retrain")
    [video] = calls()["train"]
    assert (video.tags, video.approved, video.rejected) == (
        ("loaf", "Borodinsky"),
        ("rye bread",),
        ("seeds",),
    )
    assert "rye bread" not in app.tags("rye")


def test_imported_trends_serve_their_category_and_region(app, on_both):
    top, rising = (
        write_trends(app.folder / "a.csv", ["rye bread"]),
        write_trends(app.folder / "b.csv", [], ["caraway"]),
    )
    assert "2 searches" in app(
        "trends", "import", top, rising, "--category", "howto and style", "--region", "us"
    )
    app.backfill([RYE, RYE | {"id": "game", "category": "Gaming"}])
    assert "rye bread" in [trend["query"] for trend in app.export()["rye"]["trends"]]
    assert app.export()["game"]["trends"] == []
    app("channels", "set", "--region", "BR")
    assert app.export()["rye"]["trends"] == []
    assert "No trends" in app("show", "rye")


def test_new_trends_reuse_a_videos_sentence_vector_until_its_text_changes(app, monkeypatch):
    encoded, encode = [], SentenceEncoder._vector
    monkeypatch.setattr(SentenceEncoder, "_vector", lambda *given: encoded.append(given[1]) or encode(*given))

    def import_trends(*searches):
        app("trends", "import", write_trends(app.folder / "t.csv", searches), "--category", "26")

    import_trends("rye bread")
    app.backfill([RYE])
    import_trends("rye flour", "bread knife")
    assert sum(RYE["title"] in text for text in encoded) == 1
    renamed = RYE | {"title": "Dark pumpernickel"}
    app.backfill([renamed])
    stepwise = app("export")
    app.set(home=app.folder / "second")
    import_trends("rye flour", "bread knife")
    app.backfill([renamed])
    assert app("export") == stepwise


def test_since_gives_videos_with_new_recommendations(app):
    app.backfill([RYE])
    moment = now().isoformat()
    app.backfill([RYE | {"id": "oat", "title": "Oat cookies with raisins", "channel": "Other"}])
    assert list(app.export("--since", moment)) == ["oat"]
    assert list(app.export("--since", "yesterday")) == ["oat", "rye"]
    assert list(app.export("--channel", "Crumb")) == ["rye"]


def test_videos_with_only_standing_tags_are_marked(app):
    lines = made_up_videos(4, tags=["baking"])
    lines[0]["tags"] = ["baking", "rye"]
    lines[1]["tags"] = []
    app.backfill(lines)
    assert app.sql(select(channels.c.standing)) == [(("baking",),)]
    marked = {row.id for row in app.sql(select(videos).where(videos.c.only_standing))}
    assert marked == {line["id"] for line in lines[2:]}


def test_forget_asks_and_leaves_nothing(app):
    app.backfill([RYE, {"id": "oat", "title": "Oat cookies", "channel": "Other"}])
    decide("rye", "caraway", approved=True)
    app("forget", "Crumb", input="n\n", code=1)
    assert len(app.export()) == 2
    app("forget", "Crumb", input="y\n")
    assert list(app.export()) == ["oat"]
    assert not any(b"caraway" in path.read_bytes() for path in (app.folder / "home").iterdir())


def test_light_commands_load_nothing_heavy(app):
    app.backfill([RYE])
    script = (
        "import sys; from tagtide.cli.main import tagtide; tagtide(sys.argv[1:], standalone_mode=False);"
        "heavy = {'numpy', 'scipy', 'gensim', 'celery', 'alembic', 'pandas', 'googleapiclient'};"
        "sys.exit(sorted(heavy & set(sys.modules)) or 0)"
    )
    for arguments in (
        ["--help"],
        ["status"],
        ["show", "rye"],
        ["export"],
        ["backfill", app.folder / "videos.jsonl"],
    ):
        done = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, "")


def test_a_ranker_that_cannot_start_says_why_and_loses_nothing(app):
    (app.folder / "vectors.kv").write_text("not vectors")
    app.set(ranker="paper", word_vectors=app.folder / "vectors.kv")
    app("trends", "import", write_trends(app.folder / "t.csv", ["rye bread"]), "--category", "26")
    assert "TAGTIDE_WORD_VECTORS" in app.backfill([RYE], code=1).splitlines()[-1]
    assert (app.status()["pending"], app.status()["failed"]) == (1, 0)
    app.set(word_vectors="")
    assert "1 of 1 video done" in app.backfill([RYE])
