"""Whatever happens at whichever request, the videos end as an undisturbed run leaves them."""

import itertools
import json
import os
import signal
from contextlib import contextmanager, suppress

import pytest
from tagtide.sources import owner

from tests.standin import PASSING_FAULTS
from tests.standin.wire import Reply
from tests.support.waiting import wait_for

from .studio import OAT, RYE

ADDED = {RYE: ["sourdough", "starter"], OAT: ["oats"]}
# (endpoint, how many such requests go before it, whether YouTube has carried it out)
POINTS = {
    "signing in": ("oauth.token", 0, True),
    "first reading": ("videos.list", 0, True),
    "write not arrived": ("videos.update", 0, False),
    "write arrived": ("videos.update", 0, True),
    "checking": ("videos.list", 1, True),
    "between videos": ("videos.list", 2, False),
}


@pytest.fixture
def states(studio, crumb):
    """The videos as each command has to leave them."""
    for video, tags in ADDED.items():
        studio.approve(video, *tags)
    before = studio.snapshot()
    after = {id_: video | {"tags": sorted(video["tags"] + ADDED[id_])} for id_, video in before.items()}
    return {"undo": before, "apply": after}


def kill_at(studio, point, *arguments):
    endpoint, earlier, arrived = POINTS[point]
    google, count = studio.google, itertools.count()

    def kill(request):
        if next(count) == earlier:
            process.kill()
            process.wait()

    google.fail("lost reply" if arrived else "drop", on=endpoint, after=earlier)
    google.before(endpoint, kill)
    with studio.start(*arguments) as process:
        assert process.wait(120) == -signal.SIGKILL, process.stdout.read()
    wait_for(lambda: not google.busy, "the stand-in to finish the request")
    google.heal()


def check(studio, states, command):
    assert studio.snapshot() == states[command]
    done = [write for write in studio.history() if write["command"] == command]
    assert {write["video"]: write["changed"] for write in done} == ADDED
    assert {write["state"] for write in done} == {"done"}
    earlier = states["undo" if command == "apply" else "apply"]
    assert all(sorted(write["before"]) == earlier[write["video"]]["tags"] for write in done)
    for video, tags in ADDED.items():
        assert list(studio.stored(video).written) == (tags if command == "apply" else [])


@pytest.mark.parametrize("point", POINTS)
def test_killed_during_apply_and_again_during_undo(studio, states, point):
    for command in ("apply", "undo"):
        studio.google.requests.clear()
        kill_at(studio, point, command, "--yes")
        studio.run(command, "--yes")
        check(studio, states, command)
        assert len(studio.written_videos()) == 2 + (point == "write not arrived")


@pytest.mark.parametrize("point", ["write not arrived", "write arrived"])
def test_undo_straight_after_a_crash(studio, states, point):
    kill_at(studio, point, "apply", "--yes")
    studio.run("undo", "--yes")
    assert studio.snapshot() == states["undo"]
    assert len(studio.written_videos()) == 1 + (point == "write arrived")


@pytest.mark.parametrize("point", ["write not arrived", "write arrived"])
def test_the_owner_edits_between_a_crash_and_the_next_run(studio, google, states, point):
    kill_at(studio, point, "apply", "--yes")
    video = google.videos[RYE]
    video.title, video.tags = "Edited", [*video.tags, "mine"]
    studio.run("apply", "--yes")
    assert (video.title, set(video.tags)) == ("Edited", {*states["apply"][RYE]["tags"], "mine"})
    studio.run("undo", "--yes")
    assert (video.title, set(video.tags)) == ("Edited", {*states["undo"][RYE]["tags"], "mine"})


@pytest.mark.parametrize("fault", ["drop", "lost reply", "500 after", "twice", "empty"])
@pytest.mark.parametrize(
    ("endpoint", "earlier"), [("videos.list", 0), ("videos.update", 0), ("videos.list", 1)]
)
def test_a_fault_at_each_request(studio, google, states, endpoint, earlier, fault):
    for command in ("apply", "undo"):
        google.requests.clear()
        google.fail(fault, on=endpoint, after=earlier)
        studio.run(command, "--yes")
        check(studio, states, command)
        assert len(studio.written_videos()) == 2 + (
            endpoint == "videos.update" and fault in ("drop", "empty")
        )


@pytest.mark.parametrize("seed", range(4))
def test_a_storm_of_faults(studio, google, states, seed):
    google.hang_seconds = 0.05
    for command in ("apply", "undo"):
        google.fail_randomly(
            seed, 0.5, (*PASSING_FAULTS, "lost reply", "500 after", "twice"), on="api", times=3
        )
        studio.run(command, "--yes")
        google.heal()
        check(studio, states, command)


def test_readings_that_lag_behind_a_write_cause_no_second_one(studio, google, states):
    snippet = {
        "title": "Rye",
        "channelId": google.videos[RYE].channel_id,
        "tags": states["undo"][RYE]["tags"],
    }
    stale = {"kind": "youtube#videoListResponse", "items": [{"id": RYE, "snippet": snippet}]}
    google.fail(Reply(json.dumps(stale)), on="videos.list", after=1, times=2)
    studio.run("apply", "--yes")
    check(studio, states, "apply")
    assert len(studio.written_videos()) == 2


def test_a_reading_that_has_grown_old_is_never_sent(studio, google, states, monkeypatch):
    monkeypatch.setattr(owner, "FRESH_SECONDS", -1)
    readings = itertools.count()

    def edit_and_hurry(request):
        if next(readings) == 1:
            google.videos[RYE].title = "Edited"
            monkeypatch.setattr(owner, "FRESH_SECONDS", 60)

    google.before("videos.list", edit_and_hurry)
    studio.run("apply", "--yes")
    assert [request.json()["snippet"]["title"] for request in google.seen("videos.update")] == [
        "Edited",
        "Oat loaf",
    ]


def test_two_applies_at_once_write_each_video_once(studio, states):
    with studio.start("apply", "--yes") as first, studio.start("apply", "--yes") as second:
        assert (first.wait(120), second.wait(120)) == (0, 0)
    check(studio, states, "apply")
    assert len(studio.written_videos()) == 2


class TestWithWorkers:
    @pytest.fixture(autouse=True)
    def _servers(self, monkeypatch, database_url, broker_url):
        monkeypatch.setenv("TAGTIDE_DATABASE_URL", database_url)
        monkeypatch.setenv("TAGTIDE_BROKER_URL", broker_url)
        monkeypatch.setenv("TAGTIDE_LEASE_SECONDS", "4")

    @contextmanager
    def worker(self, studio):
        with studio.start(
            "worker", "--queue", "network", "--concurrency", "1", start_new_session=True, stdout=None
        ) as process:
            try:
                yield process
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)

    def finish(self, studio, command):
        with studio.start(command, "--yes") as process:
            assert process.wait(120) == 0, process.stdout.read()

    def test_a_worker_dies_as_its_write_arrives(self, studio, google, states):
        with self.worker(studio) as doomed, studio.start("apply", "--yes") as command:
            google.after("videos.update", lambda request: os.killpg(doomed.pid, signal.SIGKILL))
            doomed.wait(120)
            google.heal()
            with self.worker(studio):
                assert command.wait(120) == 0, command.stdout.read()
                check(studio, states, "apply")
                self.finish(studio, "undo")
        check(studio, states, "undo")
        assert len(studio.written_videos()) == 4

    def test_a_frozen_worker_comes_back_after_its_write_was_done_and_undone(self, studio, google, states):
        with self.worker(studio) as frozen, studio.start("apply", "--yes") as command:
            google.after("videos.list", lambda request: os.killpg(frozen.pid, signal.SIGSTOP))
            wait_for(lambda: google.seen("videos.list") and not google.busy, "the first reading")
            google.heal()
            with self.worker(studio):
                assert command.wait(120) == 0, command.stdout.read()
                self.finish(studio, "undo")
            check(studio, states, "undo")
            os.killpg(frozen.pid, signal.SIGCONT)
            # It has one process, so this write comes after whatever it does with the old one.
            studio.approve(OAT, "porridge")
            self.finish(studio, "apply")
        assert studio.snapshot()[RYE] == states["undo"][RYE]
        assert len(studio.written_videos()) == 5
