"""1,143 real videos through real processes."""

import gzip
import json

import pytest

from tests.faults.deployment import Deployment
from tests.standin import StandIn

VIDEOS = 1143
PATIENT = {"TAGTIDE_LEASE_SECONDS": "120"}


@pytest.fixture
def real_videos(shared, tmp_path):
    path = tmp_path / "channels.jsonl"
    path.write_bytes(gzip.decompress((shared / "data" / "channels.jsonl.gz").read_bytes()))
    return path


def test_sqlite_and_two_workers_give_the_same_export(real_videos, tmp_path, database_url, broker_url):
    with (
        Deployment(tmp_path / "embedded", PATIENT) as embedded,
        Deployment(tmp_path / "servers", PATIENT, database_url, broker_url) as servers,
    ):
        workers = [servers.worker(), servers.worker()]
        runs = {deployment: deployment.start("backfill", real_videos) for deployment in (embedded, servers)}
        for deployment, backfill in runs.items():
            deployment.finish(backfill, timeout=1800)
            assert deployment.status()["done"] == VIDEOS
        assert servers.export() == embedded.export()
        assert all("rank_keyphrases" in worker.log.read_text() for worker in workers)


def test_a_worker_backfills_them_over_http(real_videos, tmp_path, database_url, broker_url):
    with (
        StandIn() as youtube,
        Deployment(tmp_path, PATIENT | youtube.env, database_url, broker_url) as servers,
    ):
        youtube.add_file(real_videos, "Real")
        servers.start("worker", "--concurrency", 2)
        servers.finish(servers.start("backfill", "@real"), timeout=1800)
        rows = [json.loads(line) for line in servers.export().splitlines()]
        assert servers.status()["done"] == len(rows) == VIDEOS
        assert youtube.units == 1 + 2 * 23
        spoken = [row for row in rows if any("transcript" in s["sources"] for s in row["suggestions"])]
        assert len(spoken) > 0.8 * sum(bool(video.tracks) for video in youtube.videos.values())
        assert sum(bool(row["trends"]) for row in rows) > VIDEOS / 2
