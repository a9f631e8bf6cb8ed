"""Backfills on Postgres and Redis, with durable commits, beat and real workers."""

import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import psutil

from tests.support.servers import Postgres, Redis

from .harness import HOLLOW, TAGTIDE, Store, per_video


class Run(NamedTuple):
    wall: float
    cpu: dict[str, float]  # by part
    turns: float  # seconds for which workers and beat held the writers' turn; hollow runs only

    @property
    def total(self):
        return sum(self.cpu.values())


def cpu_of(process):
    """With its children, both running and ended."""
    root = psutil.Process(process.pid)
    while True:
        try:
            return sum(sum(each.cpu_times()[:4]) for each in (root, *root.children(recursive=True)))
        except psutil.NoSuchProcess:
            if not root.is_running():
                raise


def on_servers(bench, videos, processes, program=TAGTIDE):
    """Workers run for months, so each has ranked something before the clock starts."""
    with ExitStack() as running:
        folder = Path(running.enter_context(tempfile.TemporaryDirectory()))
        folder.chmod(0o755)  # Root runs Postgres as another user.
        postgres, redis = running.enter_context(Postgres(folder / "postgres")), running.enter_context(Redis())
        urls = {"TAGTIDE_DATABASE_URL": postgres.create_database(), "TAGTIDE_BROKER_URL": redis.url}
        store = Store(bench.folder, program, urls)
        store.import_trends(bench.corpus, {video["category"] for video in videos})
        parts = {
            "workers": running.enter_context(store.serving("worker", "--concurrency", processes)),
            "beat": running.enter_context(store.serving("beat")),
            "Postgres": postgres.process,
            "Redis": redis.process,
        }
        warming = [
            video
            | {
                "id": f"warm-{n}",
                "channel": f"Warm {n % 4}",
                "transcript": (video.get("transcript") or "")[:200],
            }
            for n, video in enumerate(videos[:300])
        ]
        store.run("backfill", store.file_of(warming))

        path, turns = store.file_of(videos), store.folder / "turns"
        turns.write_text("")
        before, started = {name: cpu_of(part) for name, part in parts.items()}, time.perf_counter()
        command = store.run("backfill", path, env={"BENCH_TURNS": str(store.folder / "import-turns")})
        wall = time.perf_counter() - started
        cpu = {name: cpu_of(part) - before[name] for name, part in parts.items()} | {"command": command.cpu}
        held = sum(map(float, turns.read_text().split()))
        store.require_done(len(videos) + len(warming))
    return Run(wall, cpu, held)


def shares(run):
    return ", ".join(f"{name} {seconds:.1f}" for name, seconds in run.cpu.items())


def workers(bench):
    """Two worker processes beside one, the share of Celery and SQL, and how many workers a database feeds."""
    videos = bench.corpus.channels
    one, two = on_servers(bench, videos, 1), on_servers(bench, videos, 2)
    bench.figure(f"One process, {len(videos):,} videos, wall time", per_video(one.wall, len(videos)))
    bench.figure("Two processes, wall time", per_video(two.wall, len(videos)))
    bench.figure("Their CPU seconds", shares(two))
    bench.at_least(f"Speed-up, with all parts on {psutil.cpu_count()} cores", one.wall / two.wall, 1.7)
    hollow = on_servers(bench, videos, 2, HOLLOW)
    bench.figure("CPU seconds with the ranking taken out", shares(hollow))
    bench.at_most("Celery, SQL and reading the file / all CPU time", hollow.total / two.total, 0.2, "{:.1%}")

    count = bench.corpus.scaled(10_000)
    steady = on_servers(bench, list(bench.corpus.long_catalogue(count, 20, None)), 1, HOLLOW)
    bench.figure(f"No ranking, one process, {count:,} videos, wall time", per_video(steady.wall, count))
    bench.figure("CPU seconds", shares(steady))
    # A part that does one thing at a time is full when the workers ask a second of it each second.
    work = one.cpu["workers"] / len(videos)
    serial = {
        "The writers' turn in Postgres": steady.turns,
        "One core of Postgres": steady.cpu["Postgres"],
        "Redis": steady.cpu["Redis"],
    }
    for name, seconds in serial.items():
        each = max(seconds, 0.01) / count
        bench.figure(name, f"{1000 * each:.3f} ms a video: full at about {work / each:,.0f} worker processes")
