"""Backfills and nights against the stand-in for YouTube and Trends."""

from collections import deque
from datetime import timedelta

import pytest
from sqlalchemy import insert, select, update
from tagtide.schema.tables import decisions, jobs, listings, models, services, snapshots, videos
from tagtide.tasks.runner import work_once
from tagtide.workers import dispatcher
from tagtide.workers.context import now, open_context
from tagtide.workers.jobs import Kind, request_writes
from tagtide.workers.leases import MOST_ATTEMPTS

from tests.pipeline.made_up import made_up_video, made_up_videos
from tests.standin import Track, video_id

FIRST = made_up_video(0)["id"]


@pytest.fixture
def crumb(youtube):
    return youtube.add_channel("Crumb", made_up_videos(4), country="US", language="en")


def end_pauses(app):
    app.sql(update(services).values(paused_until=now(), next_call_at=now()))


def test_a_channel_goes_in_with_captions_and_trends(app, youtube, crumb, on_both):
    youtube.add_video(crumb, made_up_video(4, privacy="private"))
    live = youtube.add_video(crumb, made_up_video(6, broadcast="upcoming"))
    assert "5 of 5 videos done" in app("backfill", "https://www.youtube.com/@crumb/videos")
    row = app.export()[FIRST]
    assert any("transcript" in suggestion["sources"] for suggestion in row["suggestions"])
    assert row["trends"]
    assert {lookup.region for lookup in youtube.lookups} == {"US"}
    assert any(lookup.keyword for lookup in youtube.lookups)
    assert "YouTube has none" in app("show", f"https://youtu.be/{made_up_video(1)['id']}")
    assert "the stream has not ended" in app("show", live.id)
    assert not any(youtube.api_key.encode() in path.read_bytes() for path in app.folder.glob("home/*"))


def test_fifty_videos_cost_two_units_and_the_ledger_agrees(app, youtube):
    app.set(captions="off", trends="off")
    youtube.add_channel("Big", made_up_videos(530, tags=[], description=""))
    app("backfill", "@big", "--no-wait")
    while work_once(open_context(), deque([Kind.LIST, Kind.METADATA])):
        pass
    assert youtube.units == app.status()["quota_used"] == 1 + 2 * 11
    assert app.status()["pending"] == 530
    assert youtube.seen(("captions", "trends")) == []


def test_a_video_or_playlist_brings_in_only_its_videos(app, youtube, crumb, on_both):
    app.set(captions="off", trends="off")
    other = youtube.add_channel("Other", made_up_videos(2, "other"))
    theirs = made_up_video(0, "other")["id"]
    app("backfill", FIRST)
    assert list(app.export()) == [FIRST]
    youtube.playlists["PL0123456789ab"] = (crumb.id, [FIRST, theirs])
    assert "2 of 2 videos done" in app("backfill", "PL0123456789ab")
    app("forget", other.id, "--yes")
    app("refresh")
    assert list(app.export()) == [FIRST]


def test_fetch_completes_a_file(app, youtube, crumb):
    lines = [{"id": FIRST, "title": "Old title"}, {"id": "draft", "title": "Not uploaded yet"}]
    assert "2 of 2 videos done" in app.backfill(lines, "--fetch")
    row = app.export()[FIRST]
    assert row["title"] == made_up_video(0)["title"]
    assert row["trends"]
    assert "No captions" not in app("show", FIRST)


@pytest.mark.parametrize(
    ("key", "source", "sentence"),
    [
        (None, "@nobody", "YouTube has no channel @nobody"),
        (None, "no such file", "neither a file nor"),
        ("", "@crumb", "set TAGTIDE_YOUTUBE_API_KEY"),
        ("wrong-key", "@crumb", "TAGTIDE_YOUTUBE_API_KEY"),
    ],
)
def test_a_mistake_gets_one_sentence_and_the_next_try_works(app, youtube, crumb, key, source, sentence):
    app.set(youtube_api_key=youtube.api_key if key is None else key, trends="off")
    [line] = app("backfill", source, code=1).splitlines()
    assert sentence in line
    assert "wrong-key" not in line
    app.set(youtube_api_key=youtube.api_key)
    assert "4 of 4 videos done" in app("backfill", "@crumb")
    assert app.status()["failures"] == app.status()["work"] == []


def test_a_block_pauses_captions_for_longer_each_time_while_ranking_goes_on(app, youtube, crumb, on_both):
    app.set(trends="off")
    youtube.fail("block", on="watch", times=None)
    output = app("backfill", "@crumb")
    assert "4 of 4 videos done" in output
    assert "blocked until" in output
    assert "blocks the requests" in app("show", FIRST)
    app("refresh")
    assert len(youtube.seen("watch")) == 1
    end_pauses(app)
    app("refresh")
    [(until,)] = app.sql(select(services.c.paused_until).where(services.c.name == "captions"))
    assert timedelta(seconds=450) < until - now() <= timedelta(seconds=600)

    youtube.heal()
    end_pauses(app)
    app("refresh")
    healed = app("export")
    app.set(home=app.folder / "second", database_url="")
    app("backfill", "@crumb")
    assert app("export") == healed


def test_captions_and_trends_are_paced(app, youtube, crumb):
    app.set(captions_pace_seconds=600, trends_pace_seconds=600)
    youtube.add_video(crumb, made_up_video(5, category="Gaming"))
    assert "paced, next at" in app("backfill", "@crumb")
    assert (len(youtube.seen("watch")), len(youtube.lookups)) == (1, 16)
    assert {65, 41} <= {lookup.category for lookup in youtube.lookups}

    left = {job.subject for job in app.sql(select(jobs).where(jobs.c.kind == Kind.TRENDS))}
    app("refresh", "--no-wait")
    queue = app.sql(select(jobs.c.subject).where(jobs.c.kind == Kind.TRENDS).order_by(jobs.c.turn))
    assert 0 < len(left) < len(queue)
    assert {job.subject for job in queue[: len(left)]} == left


def test_a_patient_refresh_waits_out_the_pace(app, youtube, crumb, monkeypatch):
    monkeypatch.setattr(dispatcher, "SOON", timedelta())
    app.set(trends="off", captions_pace_seconds=600)
    app("backfill", "@crumb")
    app.set(captions_pace_seconds=0.5)
    app.sql(update(services).values(next_call_at=now() + timedelta(seconds=2)))
    app("refresh", "--patient")
    assert app.status()["work"] == []


def test_work_waits_for_the_reset_when_the_ledger_is_spent(app, youtube, crumb):
    app.set(daily_quota=2)
    assert "waiting for the quota's reset at" in app("backfill", "@crumb")
    status = app.status()
    assert (youtube.units, status["pending"], status["failed"]) == (2, 4, 0)
    assert status["paused"][0]["until"] == status["quota_resets_at"]
    app.set(daily_quota=100)
    assert "4 of 4 videos done" in app("backfill", "@crumb")


def test_passing_errors_are_retried_up_to_a_cap_and_permanent_ones_are_not(app, youtube, crumb, on_both):
    app.set(trends="off")
    refused = youtube.add_video(crumb, made_up_video(9, playability=("UNPLAYABLE", "Members only")))
    youtube.fail("500", on="watch", times=None, containing=FIRST)
    assert "5 of 5 videos done" in app("backfill", "@crumb")
    assert {failure["subject"] for failure in app.status()["failures"]} == {FIRST, refused.id}
    assert sum(FIRST in request.url for request in youtube.seen("watch")) == MOST_ATTEMPTS
    youtube.heal()
    app("refresh")
    assert [failure["subject"] for failure in app.status()["failures"]] == [refused.id]
    assert sum(refused.id in request.url for request in youtube.seen("watch")) == 1
    refused.playability = None
    app("retry")
    assert app.status()["failures"] == []


def test_a_night_ranks_what_is_new_and_trains_only_weekly(app, youtube, crumb, calls, on_both):
    app("backfill", "@crumb")
    new = youtube.add_video(crumb, made_up_video(7))
    edited, captioned = (youtube.videos[made_up_video(number)["id"]] for number in (1, 2))
    edited.tags = []
    captioned.tracks = [Track.of("We knead the spelt dough.")]
    youtube.searches = lambda lookup: ([("fresh yeast", 100)], [])
    calls()
    app("refresh")
    seen = calls()
    assert "train" not in seen
    assert {video.id for video in seen["keyphrases"]} == {new.id, edited.id, captioned.id}
    assert app.export()[edited.id]["tags"] == []
    assert {trend.query for row in app.sql(select(snapshots)) for trend in row.trends} == {"fresh yeast"}

    for trained in (5, 0):  # the second week has nothing new to learn
        app.sql(update(models).values(trained_at=now() - timedelta(days=7)))
        app("refresh")
        assert len(calls().get("train", [])) == trained
    assert len(app.sql(select(models))) == 1


def test_snapshots_keep_their_history_and_survive_bad_replies(app, youtube, crumb):
    app("backfill", "@crumb")
    good, lookups = app("export"), len(app.sql(select(snapshots)))
    app.sql(update(snapshots).values(taken_at=now() - timedelta(days=1)))
    app("refresh")
    assert len(app.sql(select(snapshots))) == 2 * lookups

    app.sql(update(snapshots).values(taken_at=now() - timedelta(days=100)))
    youtube.searches = lambda lookup: ([], [])
    youtube.fail("500", on="trends.related", times=5)
    app("refresh")
    assert len(app.sql(select(snapshots))) == lookups
    assert app("export") == good


def test_a_video_is_dropped_after_thirty_days_gone_but_its_decisions_stay(app, youtube, crumb, on_both):
    app.set(trends="off")
    app("backfill", "@crumb")
    decision = {"video_id": FIRST, "identity": "x y", "tag": "x y", "approved": False, "decided_at": now()}
    app.sql(insert(decisions).values(channel_id=app.channels()["Crumb"]["id"], **decision))
    youtube.videos[FIRST].privacy = "deleted"
    app("refresh")
    assert "private or deleted" in app("show", FIRST)
    app.sql(update(videos).where(videos.c.gone_at.is_not(None)).values(gone_at=now() - timedelta(days=31)))
    app("refresh")
    assert FIRST not in app.export()
    assert (app.status()["videos"], len(app.sql(select(decisions)))) == (3, 1)


def test_a_paused_channel_is_left_alone_but_for_the_thirty_day_rule(app, youtube, crumb):
    app("backfill", "@crumb")
    app("channels", "pause", "@crumb")
    youtube.add_video(crumb, made_up_video(8))
    youtube.requests.clear()
    app("refresh")
    assert youtube.requests == []
    app.sql(update(videos).values(fetched_at=now() - timedelta(days=25)))
    app("refresh")
    assert [request.endpoint for request in youtube.requests] == ["videos.list"]
    app("channels", "resume", "@crumb")
    assert "5 of 5 videos done" in app("refresh")


def test_a_new_upload_does_not_wait_behind_a_large_backfill(app, on_both):
    large = [{"id": video_id(n), "title": f"Loaf {n}", "channel": "Large"} for n in range(500)]
    app.backfill(large, "--no-wait")
    app.sql(update(jobs).where(jobs.c.kind == Kind.TRAIN).values(failed=True, error="left out of this test"))
    app.backfill([{"id": "new", "title": "Rye bread", "channel": "Small"}])
    assert app.status("--channel", "Small")["done"] == 1
    assert app.status("--channel", "Large")["pending"] >= 200


def test_a_bad_key_holds_up_reading_but_not_writing(app, youtube, crumb):
    app.set(trends="off")
    app("backfill", "@crumb")
    app.set(youtube_api_key="revoked")
    assert "TAGTIDE_YOUTUBE_API_KEY" in app("refresh", code=1)
    with open_context().write() as connection:
        request_writes(connection, app.channels()["Crumb"]["id"])
    waits = {work["kind"]: work["waits_for"] for work in app.status()["work"]}
    assert (waits["list"], waits["write"]) == ("credentials", None)
    assert app.status()["done"] == 4


def test_a_listing_whose_page_token_went_stale_starts_over(app, youtube, crumb):
    app.set(captions="off", trends="off")
    app("backfill", "@crumb")
    youtube.add_video(crumb, made_up_video(8))
    app.sql(update(listings).values(page_token="stale"))
    assert "5 of 5 videos done" in app("backfill", "@crumb")
