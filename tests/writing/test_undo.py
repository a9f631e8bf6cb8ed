from datetime import timedelta

import pytest
from sqlalchemy import delete, update
from tagtide.schema.tables import videos
from tagtide.schema.writing_tables import writes
from tagtide.workers.context import now

from .studio import OAT, RYE


@pytest.fixture
def original(studio, crumb):
    """The videos before a first apply."""
    before = studio.snapshot()
    studio.approve(RYE, "sourdough", "starter")
    studio.approve(OAT, "oats")
    studio.run("apply", "--yes")
    studio.google.requests.clear()
    return before


def test_without_yes_nothing_changes(studio, google, original):
    shown = studio.run("undo")
    assert "- sourdough, starter" in shown
    assert "104 units" in shown
    assert not google.requests
    assert len(studio.history()) == 2


def test_undo_restores_the_videos_and_is_in_the_history(studio, original):
    assert "Removed 3 tags from 2 videos" in studio.run("undo", "--yes")
    assert studio.snapshot() == original
    assert [(write["command"], write["changed"]) for write in studio.history(OAT)] == [
        ("undo", ["oats"]),
        ("apply", ["oats"]),
    ]
    assert (studio.stored(OAT).tags, studio.stored(OAT).written) == (("baking",), ())


def test_the_owner_s_later_edits_stay(studio, google, original):
    vars(google.videos[RYE]).update(title="Later", description="Later", tags=["sourdough", "Starter", "mine"])
    expected = studio.snapshot()[RYE] | {"tags": ["Starter", "mine"]}
    studio.run("undo", "--yes")
    assert studio.snapshot()[RYE] == expected


def test_nothing_is_sent_if_the_owner_has_removed_the_tags(studio, google, original):
    google.videos[OAT].tags = ["mine"]
    studio.run("undo", OAT, "--yes")
    assert not studio.written_videos()
    assert "Nothing to undo" in studio.run("undo", OAT)


def test_a_tag_that_the_owner_removed_and_later_put_back_is_the_owner_s(studio, google, original):
    with studio.context.write() as connection:
        connection.execute(update(writes).values(finished_at=now() - timedelta(days=1)))
    google.videos[RYE].tags.remove("starter")
    studio.run("backfill", RYE)
    google.videos[RYE].tags.append("starter")
    studio.run("undo", "--yes")
    assert studio.tags(RYE) == {"Baking", "baking", "rye", "starter"}


def test_a_repeated_undo_leaves_earlier_applies_alone_until_they_are_named(studio, original):
    after_first = studio.snapshot()
    studio.approve(RYE, "crust")
    studio.run("apply", "--yes")
    studio.run("undo", "--yes")
    assert "Nothing of apply 2 is left" in studio.run("undo", "--yes")
    assert studio.snapshot() == after_first
    studio.run("undo", "--apply", "1", "--yes")
    assert studio.snapshot() == original


def test_undo_of_a_video_covers_every_apply_and_no_other_video(studio, original):
    studio.approve(RYE, "crust")
    studio.run("apply", "--yes")
    studio.run("undo", RYE, "--yes")
    assert studio.snapshot()[RYE] == original[RYE]
    assert "oats" in studio.tags(OAT)


def test_an_undone_tag_is_written_again_only_after_a_new_approval(studio, original):
    studio.run("undo", "--yes")
    studio.run("apply", "--yes")
    assert studio.snapshot() == original
    studio.approve(RYE, "starter")
    studio.run("apply", "--yes")
    assert studio.tags(RYE) == {"Baking", "baking", "rye", "starter"}


def test_undo_stops_an_apply_that_is_under_way(studio, google, crumb):
    before = studio.snapshot()
    studio.approve(RYE, "sourdough", "starter")
    studio.approve(OAT, "oats")
    google.fail("quota", on="videos.update", after=1)
    studio.run("apply", "--yes")
    studio.next_day()
    assert "To cancel: 1 write" in studio.run("undo", "--yes")
    studio.run("refresh")
    assert studio.snapshot() == before
    assert "1 tag on 1 video" in studio.run("apply")


def test_a_video_that_is_no_longer_stored_can_still_be_undone(studio, google, original):
    google.videos[OAT].privacy = "private"
    with studio.context.write() as connection:
        connection.execute(delete(videos).where(videos.c.id == OAT))
    studio.run("undo", OAT, "--yes")
    assert studio.tags(OAT) == {"baking"}


def test_a_failed_undo_can_be_repeated(studio, google, original):
    google.fail("500", on="videos.update", times=4, containing=OAT)
    assert "4 attempts" in studio.run("undo", "--yes", status=1)
    studio.run("undo", "--yes")
    assert studio.snapshot() == original


def test_another_channel_s_apply_is_not_touched(studio, original):
    studio.add_channel("Other", [{"id": "other", "title": "Other", "language": "en"}])
    studio.approve("other", "more")
    studio.run("apply", "--channel", "Other", "--yes")
    studio.run("undo", "--yes", status=1)
    studio.run("undo", "--channel", "Crumb", "--yes")
    assert (studio.tags("other"), studio.tags(OAT)) == ({"more"}, {"baking"})


def test_an_id_may_start_with_a_hyphen(studio):
    video = "-aBhcD3eF5g"
    studio.add_channel(lines=[{"id": video, "title": "Rye", "language": "en"}])
    studio.approve(video, "sourdough")
    studio.run("apply", video, "--yes")
    studio.run("undo", video, "--yes")
    assert [write["changed"] for write in studio.history(video)] == [["sourdough"]] * 2
