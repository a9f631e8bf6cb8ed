"""Strike backfills on Postgres and Redis with seeded faults, and compare each export with a calm run's.

Usage: python bench/soak.py [--faults 100] [--seed 1] [--videos 300]

Backfills follow each other, each on a new database, until all the faults have struck. Every process gets
each message twice in every second backfill. The seed fixes which faults come and the pauses between them.
"""

import argparse
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from itertools import count
from pathlib import Path

from sqlalchemy import select

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tagtide.schema.tables import jobs

from tests.faults.deployment import Deployment
from tests.pipeline.made_up import made_up_videos
from tests.standin import StandIn
from tests.support.servers import Postgres, Redis
from tests.support.waiting import wait_for

FAULTS_IN_A_BACKFILL = 25
SERVICE_FAULTS = ("500", "503", "429", "empty", "garbled", "hang", "drop", "block")


class Storm:
    """One backfill, and the ways to disturb it."""

    def __init__(self, deployment, youtube, postgres, redis, chance):
        self.deployment, self.youtube, self.postgres, self.redis = deployment, youtube, postgres, redis
        self.chance = chance
        self.workers = [deployment.worker(), deployment.worker()]
        self.beats = [deployment.start("beat")]
        deployment.run("backfill", "@crumb", "@spelt", "--no-wait")

    def kill_child(self):
        parent = self.chance.choice(self.workers).pid
        children = subprocess.run(["pgrep", "-P", str(parent)], capture_output=True, text=True).stdout
        for child in children.split():
            with suppress(ProcessLookupError):
                os.kill(int(child), signal.SIGKILL)

    def kill_worker(self):
        self.deployment.kill(self.workers.pop(self.chance.randrange(len(self.workers))))
        self.workers.append(self.deployment.worker())

    def freeze_worker(self):
        """For longer than its lease, after which it comes back and tries to write."""
        worker = self.chance.choice(self.workers)
        os.killpg(worker.pid, signal.SIGSTOP)
        time.sleep(1.5 * float(self.deployment.env["TAGTIDE_LEASE_SECONDS"]))
        os.killpg(worker.pid, signal.SIGCONT)

    def empty_redis(self):
        self.redis.flush()

    def restart_redis(self):
        self.redis.restart(crash=True)

    def restart_postgres(self):
        self.postgres.restart(crash=True)

    def another_beat(self):
        self.beats.append(self.deployment.start("beat"))
        if len(self.beats) > 2:
            self.deployment.kill(self.beats.pop(0))

    def same_backfill_again(self):
        self.deployment.run("backfill", "@crumb", "@spelt", "--no-wait")

    def service_error(self):
        self.youtube.fail(self.chance.choice(SERVICE_FAULTS))

    def quota_error(self):
        self.youtube.fail("quota")

    def settled(self):
        self.deployment.pass_midnight()
        return not self.deployment.read(select(jobs).where(~jobs.c.failed).limit(1))


FAULTS = [
    Storm.kill_child,
    Storm.kill_worker,
    Storm.freeze_worker,
    Storm.empty_redis,
    Storm.restart_redis,
    Storm.restart_postgres,
    Storm.another_beat,
    Storm.same_backfill_again,
    Storm.service_error,
    Storm.quota_error,
]


def weather(storm, chance, most):
    """The faults that struck while there was work left."""
    struck = []
    while len(struck) < most:
        time.sleep(chance.uniform(0.3, 3))
        if storm.settled():
            break
        fault = chance.choice(FAULTS)
        fault(storm)
        struck.append(fault.__name__)
    wait_for(storm.settled, "the backfill to end by itself", timeout=600, interval=0.5)
    return struck


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--faults", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--videos", type=int, default=300)
    options = parser.parse_args()
    chance, struck, folder = random.Random(options.seed), Counter(), Path(tempfile.mkdtemp(prefix="soak-"))
    print(f"Logs are in {folder}.", flush=True)
    with StandIn() as youtube, Postgres() as postgres, Redis() as redis:
        youtube.add_channel("Crumb", made_up_videos(options.videos), country="US")
        youtube.add_channel("Spelt", made_up_videos(30, "spelt"), country="GB")
        env = youtube.env | {"TAGTIDE_REQUEST_TIMEOUT_SECONDS": "2"}
        with Deployment(folder / "calm", env) as calm:
            calm.run("backfill", "@crumb", "@spelt")
            expected = calm.export()
        for number in count(1):
            started, twice = time.monotonic(), {"RIGGED_TWICE": "" if number % 2 else "yes"}
            youtube.heal()
            redis.flush()
            with Deployment(
                folder / str(number), env | twice, postgres.create_database(), redis.url
            ) as rough:
                storm = Storm(rough, youtube, postgres, redis, chance)
                faults = weather(storm, chance, min(FAULTS_IN_A_BACKFILL, options.faults - struck.total()))
                failures, same = rough.status()["failures"], rough.export() == expected
            struck.update(faults)
            print(
                f"Backfill {number}: {len(faults)} faults in {time.monotonic() - started:.0f} s", flush=True
            )
            if failures or not same:
                sys.exit(f"Same export: {same}. Failures: {failures[:3]}. Faults: {faults}")
            if struck.total() >= options.faults:
                break
    print(f"Every export equals the calm run's, after {struck.total()} faults: {dict(struck.most_common())}")


if __name__ == "__main__":
    main()
