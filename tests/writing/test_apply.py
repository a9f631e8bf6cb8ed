import json

import pytest
from sqlalchemy import select
from tagtide.schema.tables import quota_days
from tagtide.workers.inputs import load_inputs

from tests.standin import video_id
from tests.standin.wire import api_error

from .studio import OAT, RYE


def test_without_yes_the_change_and_its_cost_are_shown_and_nothing_is_sent(studio, google, crumb):
    studio.approve(RYE, "sourdough", "rye bread")
    studio.approve(OAT, "oats")
    shown = studio.run("apply")
    assert "+ rye bread, sourdough" in shown
    assert "3 tags on 2 videos" in shown
    assert "104 units" in shown
    assert not google.requests
    assert not studio.history()


def test_only_approved_tags_are_added_and_all_else_stays(studio, google, crumb):
    expected = studio.snapshot()
    expected[RYE]["tags"] = ["Baking", "baking", "rye", "sourdough"]
    studio.approve(RYE, "sourdough")
    studio.run("reject", OAT, "oats")
    assert "Added 1 tag to 1 video" in studio.run("apply", "--yes")
    assert studio.snapshot() == expected
    assert [request.endpoint for request in google.seen("api")[1:]] == [
        "videos.list",
        "videos.update",
        "videos.list",
    ]
    with studio.context.read() as connection:
        assert connection.scalar(select(quota_days.c.used)) == google.units == 53
    (write,) = studio.history()
    assert (write["state"], write["before"], write["changed"]) == (
        "done",
        ["Baking", "baking", "rye"],
        ["sourdough"],
    )
    assert "Before: Baking, baking, rye" in studio.run("history", f"https://youtu.be/{RYE}")
    assert json.loads(studio.run("status", "--json"))["pending"] == 0


def test_a_second_apply_has_nothing_to_do(studio, crumb):
    studio.approve(RYE, "sourdough")
    studio.run("apply", "--yes")
    assert "No approved tags" in studio.run("apply", "--yes")
    assert studio.written_videos() == [RYE]


def test_one_video_can_go_first_as_a_trial(studio, crumb):
    studio.approve(RYE, "sourdough")
    studio.approve(OAT, "oats")
    studio.run("apply", OAT, "--yes")
    assert studio.written_videos() == [OAT]


def test_edits_since_the_backfill_are_kept(studio, google, crumb):
    studio.approve(RYE, "sourdough", "starter")
    vars(google.videos[RYE]).update(
        title="New title", description="", category=22, tags=["mine", "Sourdough"]
    )
    expected = studio.snapshot()
    expected[RYE]["tags"].append("starter")
    studio.run("apply", "--yes")
    assert studio.snapshot() == expected
    assert studio.stored(RYE).written == ("starter",)


def test_the_budget_is_checked_against_the_video_as_it_is_now(studio, google, crumb):
    studio.approve(RYE, "long fermentation", "loaf")
    google.videos[RYE].tags = [letter * 98 for letter in "abcde"]  # 494 of 500
    assert "No room for 'long fermentation'" in studio.run("apply", "--yes")
    assert studio.tags(RYE) == {"loaf", *(letter * 98 for letter in "abcde")}
    assert "No room within 500 characters: long fermentation" in studio.run("apply", "--yes")
    assert studio.written_videos() == [RYE]


def test_a_tag_that_is_rejected_while_it_waits_is_not_written(studio, crumb):
    studio.approve(RYE, "sourdough", "starter")
    studio.run("apply", "--yes", "--no-wait")
    studio.run("reject", RYE, "starter")
    studio.run("apply", "--yes")
    assert studio.tags(RYE) == {"Baking", "baking", "rye", "sourdough"}


def test_an_approval_after_the_apply_waits_for_the_next_one(studio, crumb):
    studio.approve(RYE, "sourdough")
    studio.run("apply", "--yes", "--no-wait")
    studio.approve(RYE, "starter")
    studio.run("refresh")
    assert studio.tags(RYE) == {"Baking", "baking", "rye", "sourdough"}


def test_two_applies_that_wait_share_one_write(studio, crumb):
    for tag in ("sourdough", "starter"):
        studio.approve(RYE, tag)
        studio.run("apply", "--yes", "--no-wait")
    studio.run("apply", "--yes")
    assert studio.tags(RYE) >= {"sourdough", "starter"}
    assert studio.written_videos() == [RYE]


def test_a_tag_that_the_owner_removed_needs_a_new_approval(studio, google, crumb):
    studio.approve(RYE, "sourdough")
    studio.run("apply", "--yes")
    google.videos[RYE].tags.remove("sourdough")
    studio.fetch([RYE])
    assert "Left out: 1 approved tag" in studio.run("apply", "--yes")
    assert "sourdough" not in studio.tags(RYE)
    studio.approve(RYE, "sourdough")
    studio.run("apply", "--yes")
    assert "sourdough" in studio.tags(RYE)


def test_a_silently_dropped_tag_is_reported_and_not_paid_for_again(studio, google, crumb):
    google.dropped_tags = {"starter"}
    studio.approve(RYE, "sourdough", "starter")
    assert "YouTube did not keep 'starter'" in studio.run("apply", "--yes")
    studio.run("apply", "--yes")
    assert studio.written_videos() == [RYE]
    assert studio.stored(RYE).written == ("sourdough",)


def test_a_video_without_an_audio_language_does_not_become_english(studio, google):
    text = "Hoy preparamos pan de centeno con masa madre, paso a paso y sin amasadora."
    other = {"id": OAT, "title": "Cómo hacer un bizcocho de avena muy fácil y rápido para el desayuno"}
    studio.add_channel(lines=[{"id": RYE, "title": "Pan de centeno en casa", "description": text}, other])
    studio.approve(RYE, "masa madre")
    assert "was given es" in studio.run("apply", "--yes")
    assert (google.videos[RYE].audio_language, google.videos[RYE].default_language) == ("es", None)


@pytest.mark.parametrize(
    ("state", "words"),
    [
        ({"audio_language": "zxx"}, "its language"),
        ({"privacy": "deleted"}, "deleted"),
        ({"tags": ["C", "baking"]}, "would lose the video's own tag 'C'"),
        ({"tags": ["salt, flour"]}, "would lose the video's own tag"),
    ],
)
def test_a_video_that_cannot_be_written_safely_is_left_alone_and_stops_no_other(
    studio, google, crumb, state, words
):
    studio.approve(RYE, "sourdough", "starter")
    studio.approve(OAT, "oats")
    vars(google.videos[RYE]).update(state)
    before = studio.snapshot()
    assert words in studio.run("apply", "--yes", status=1)
    assert studio.snapshot()[RYE] == before[RYE]
    assert "oats" in studio.tags(OAT)
    assert studio.stored(RYE).written == ()


def test_a_private_video_is_written_and_stays_private(studio, google, crumb):
    studio.approve(RYE, "sourdough")
    video = google.videos[RYE]
    video.privacy = "private"
    studio.run("apply", "--yes")
    assert ("sourdough" in video.tags, video.privacy, video.embeddable) == (True, "private", True)


def test_a_failed_write_is_tried_again_as_part_of_the_same_apply(studio, google, crumb):
    studio.approve(RYE, "sourdough")
    studio.approve(OAT, "oats")
    before = studio.snapshot()
    google.fail(api_error(403, "forbidden"), on="videos.update", containing=RYE)
    studio.run("apply", "--yes", status=1)
    assert [write["video"] for write in studio.history("--failed")] == [RYE]
    studio.run("apply", "--yes")
    assert not studio.history("--failed")
    assert "sourdough" in studio.tags(RYE)
    studio.run("undo", "--yes")
    assert studio.snapshot() == before


def test_training_does_not_take_written_suggestions_for_the_creator_s_tags(studio, crumb):
    studio.run("refresh")
    tag = json.loads(studio.run("export").splitlines()[0])
    video, suggestion = tag["id"], tag["suggestions"][0]["tag"]
    studio.approve(video, suggestion)
    studio.run("apply", "--yes")
    studio.fetch([video])
    with studio.context.read() as connection:
        (item,) = load_inputs(connection, [video])
    assert suggestion in item.row.tags
    assert set(item.video.tags) == set(tag["tags"])


def test_control_characters_do_not_reach_the_terminal(studio):
    studio.add_channel(lines=[{"id": RYE, "title": "Rye\x1b[2J", "tags": ["a\x07b"], "language": "en"}])
    studio.approve(RYE, "sourdough")
    shown = studio.run("apply", "--yes") + studio.run("history", RYE) + studio.run("history", "--json")
    assert not set(shown) & set("\x1b\x07")
    assert studio.tags(RYE) == {"a\x07b", "sourdough"}


def many(studio, title, count):
    """The lower a video's number, the fewer tags it has, and the more it gains."""
    lines = [
        {
            "id": video_id((title, n)),
            "title": f"Loaf {n}",
            "tags": [f"own{k}" for k in range(n)],
            "language": "en",
        }
        for n in range(count)
    ]
    studio.add_channel(title, lines)
    for line in lines:
        studio.approve(line["id"], "bread")
    return [line["id"] for line in lines]


def test_channels_share_each_day_best_videos_first_and_reading_keeps_a_reserve(studio, google, monkeypatch):
    monkeypatch.setenv("TAGTIDE_DAILY_QUOTA", "260")
    big, small = many(studio, "Big", 7), many(studio, "Small", 3)
    assert "--all" in studio.run("apply", "--yes", status=1)
    assert "at least 2 more days" in studio.run("apply", "--all")

    assert "Waiting: 6 writes" in studio.run("apply", "--all", "--yes")
    assert set(studio.written_videos()) == {*big[:2], *small[:2]}
    spent = google.units
    studio.run("apply", "--all", "--yes")
    assert google.units == spent < 260
    studio.run("backfill", "@small")
    assert google.units > spent

    for _ in range(2):
        studio.next_day()
        studio.run("refresh")
    assert [video for video in studio.written_videos() if video in big] == big
    assert {(write["number"], write["state"]) for write in studio.history()} == {(1, "done")}
    assert len(studio.written_videos()) == 10


def test_when_youtube_says_that_the_quota_is_spent_the_write_waits(studio, google, crumb):
    studio.approve(RYE, "sourdough")
    google.fail("quota", on="videos.update")
    assert "Waiting: 1 write. Run this command or `tagtide refresh` after" in studio.run("apply", "--yes")
    assert studio.stored(RYE).written == ()
    studio.next_day()
    studio.run("refresh")
    assert "sourdough" in studio.tags(RYE)
