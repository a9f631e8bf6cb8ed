"""Each fault strikes during a backfill, which has to end by itself with an undisturbed run's export."""

import json
import os
import signal
import subprocess
import sys
from datetime import timedelta

import pytest
from sqlalchemy import select, update
from tagtide.schema.tables import jobs, marks
from tagtide.workers.context import now

from tests.pipeline.made_up import made_up_videos, write_videos
from tests.support.waiting import wait_for


@pytest.fixture
def held(servers, catalogue):
    """A backfill whose only worker stands in the middle of the keyphrase branch."""
    servers.hold_at(catalogue[-1]["id"])
    servers.first_worker = servers.worker()
    servers.backfill = servers.start("backfill", "@crumb")
    servers.child = servers.held_process()
    return servers


def ends_undisturbed(deployment, backfill, undisturbed):
    assert "110 of 110 videos done" in deployment.finish(backfill)
    assert deployment.export() == undisturbed
    assert deployment.read(select(jobs)) == []


def idle(deployment):
    return not deployment.read(select(jobs).where(~jobs.c.failed))


def test_a_worker_child_is_killed(held, undisturbed):
    os.kill(held.child, signal.SIGKILL)
    ends_undisturbed(held, held.backfill, undisturbed)
    assert held.first_worker.poll() is None


def test_a_whole_worker_is_killed(held, undisturbed):
    held.kill(held.first_worker)
    held.worker()
    ends_undisturbed(held, held.backfill, undisturbed)


def test_redis_is_emptied(held, redis_server, undisturbed):
    assert redis_server.client().llen("compute")
    redis_server.flush()
    held.let_go()
    ends_undisturbed(held, held.backfill, undisturbed)


def test_redis_restarts(held, redis_server, undisturbed):
    redis_server.stop(crash=True)
    held.let_go()
    wait_for(
        lambda: "step done" in held.logs().rpartition("train_models")[2], "the branch to end without Redis"
    )
    redis_server.start()
    ends_undisturbed(held, held.backfill, undisturbed)


def test_postgres_restarts(held, postgres, undisturbed):
    postgres.stop(crash=True)
    held.let_go()
    postgres.start()
    ends_undisturbed(held, held.backfill, undisturbed)


def test_a_worker_comes_back_after_its_lease_and_writes(held, undisturbed):
    os.killpg(held.first_worker.pid, signal.SIGSTOP)
    held.worker()
    ends_undisturbed(held, held.backfill, undisturbed)

    (held.folder / "garble").write_text("yes")
    held.let_go()
    before = held.first_worker.log.read_text().count("rank_keyphrases")
    os.killpg(held.first_worker.pid, signal.SIGCONT)
    wait_for(lambda: held.first_worker.log.read_text().count("rank_keyphrases") > before, "its write")
    held.run("channels", "set", "--never", "unheard")  # merges the stored shortlists again
    assert held.export() == undisturbed


def test_every_message_is_delivered_twice(servers, youtube, catalogue, redis_server, undisturbed):
    servers.env["RIGGED_TWICE"] = "yes"
    youtube.requests.clear()
    backfill = servers.start("backfill", "@crumb")
    servers.hold_at(catalogue[-1]["id"])
    servers.worker()
    servers.worker()
    # The other worker meets the copy of a branch that is still running, which must not end the chord.
    servers.held_process()
    redis = redis_server.client()
    wait_for(
        lambda: not redis.llen("compute") and redis.hlen("unacked") == 1, "the other worker to fall idle"
    )
    assert any(lease.running for lease in servers.leases() if "rank_keyphrases" in lease.begun)
    servers.let_go()
    ends_undisturbed(servers, backfill, undisturbed)
    assert "Its branches were not ranked" not in servers.logs()
    assert youtube.units == 1 + 3 + 3
    assert len(youtube.seen("watch")) == 110


def test_two_beats_and_two_backfills(servers, youtube, undisturbed):
    beats = [servers.start("beat"), servers.start("beat")]
    servers.worker("--queue", "network")
    servers.worker("--queue", "compute")
    youtube.requests.clear()
    first, second = servers.start("backfill", "@crumb"), servers.start("backfill", "@Crumb")
    ends_undisturbed(servers, first, undisturbed)
    ends_undisturbed(servers, second, undisturbed)
    assert len(youtube.seen("watch")) == 110

    youtube.requests.clear()
    before = servers.logs().count("refresh queued")
    with servers.context.write() as connection:  # three nights were missed
        connection.execute(
            update(marks).where(marks.c.name == "nightly").values(at=now() - timedelta(days=3))
        )
    wait_for(lambda: youtube.seen("videos.list") and idle(servers), "the nightly refresh")
    assert servers.logs().count("refresh queued") == before + 1
    assert len(youtube.seen("playlistItems.list")) == 1
    assert servers.export() == undisturbed
    assert [beat.poll() for beat in beats] == [None, None]
    assert youtube.api_key not in servers.logs()
    assert all(json.loads(line)["event"] for line in beats[0].log.read_text().splitlines())


def test_the_services_fail_in_every_way(servers, youtube, undisturbed):
    servers.env["TAGTIDE_REQUEST_TIMEOUT_SECONDS"] = "1"
    servers.env["TAGTIDE_RETRY_SECONDS"] = "0.01"
    faults = ["500", "429", "empty", "hang"]
    for endpoint in ("channels.list", "playlistItems.list", "videos.list", "timedtext", "trends.related"):
        for fault in faults:
            youtube.fail(fault, on=endpoint)
    youtube.fail("quota", on="videos.list", after=1)
    servers.worker()  # with no beat, it has to find by itself that the wait is over
    output = servers.run("backfill", "@crumb")
    assert "waiting for the quota's reset at" in output
    assert 0 < servers.status()["pending"] < 110

    assert servers.pass_midnight()
    wait_for(lambda: idle(servers), "the rest of the backfill", timeout=300)
    assert servers.export() == undisturbed
    assert servers.status()["failures"] == []
    assert youtube.api_key not in servers.logs()


def test_a_video_that_kills_its_worker_is_isolated(servers):
    videos = made_up_videos(12, channel="Crumb")
    path = write_videos(servers.folder / "videos.jsonl", videos)
    servers.env["TAGTIDE_LEASE_SECONDS"] = "2"
    servers.poison(videos[5]["id"])
    servers.worker()
    output = servers.finish(servers.start("backfill", path), code=1)
    assert f"{videos[5]['id']}: Its worker died" in output
    status = servers.status()
    assert (status["done"], status["pending"], status["failed"], status["failure_count"]) == (11, 0, 1, 1)

    servers.cure()
    assert "12 of 12 videos done" in servers.run("retry")


@pytest.mark.parametrize(("how", "code"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_an_embedded_backfill_is_interrupted_and_run_again(
    embedded, youtube, catalogue, undisturbed, how, code
):
    embedded.env["TAGTIDE_LEASE_SECONDS"] = "3000"  # the second run must not wait for it
    embedded.hold_at(catalogue[-1]["id"])
    first = embedded.start("backfill", "@crumb")
    os.kill(embedded.held_process(), how)
    assert "Traceback" not in embedded.finish(first, code)
    youtube.requests.clear()
    ends_undisturbed(embedded, embedded.start("backfill", "@crumb"), undisturbed)
    assert youtube.seen("captions") == []


def test_the_same_embedded_backfill_starts_twice(embedded, undisturbed):
    for backfill in [embedded.start("backfill", "@crumb") for _ in range(2)]:
        ends_undisturbed(embedded, backfill, undisturbed)


@pytest.mark.parametrize("store", ["sqlite", "postgres"])
def test_processes_that_start_together_migrate_once(store, database_url):
    env = os.environ | {"TAGTIDE_HOME": "fresh", "TAGTIDE_DATABASE_URL": database_url * (store == "postgres")}
    command = [sys.executable, "-c", "from tagtide.cli.main import main; main()", "migrate"]
    started = [subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL) for _ in range(3)]
    assert [process.wait(120) for process in started] == [0, 0, 0]
