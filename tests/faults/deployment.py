"""Real tagtide processes on a Postgres and a Redis, for the fault tests and for bench/soak.py."""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from sqlalchemy import select, update
from tagtide.schema.tables import batches, services
from tagtide.workers.context import Context, now
from tagtide.workers.settings import Settings

from tests.support.waiting import wait_for

# Short waits, so that healing takes seconds.
HASTY = {
    "TAGTIDE_LEASE_SECONDS": "4",
    "TAGTIDE_RETRY_SECONDS": "0.05",
    "TAGTIDE_BLOCK_SECONDS": "0.2",
    "TAGTIDE_CAPTIONS_PACE_SECONDS": "0",
    "TAGTIDE_TRENDS_PACE_SECONDS": "0",
}


class Deployment:
    """A context manager that ends every process it started."""

    def __init__(self, folder, env, database_url=None, broker_url=None):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.env = os.environ | HASTY | env
        self.env |= {"TAGTIDE_HOME": str(self.folder / "home"), "RIGGED_FOLDER": str(self.folder)}
        self.env |= {"TAGTIDE_DATABASE_URL": database_url or "", "TAGTIDE_BROKER_URL": broker_url or ""}
        self.context = Context(
            Settings(home=self.folder / "home", database_url=database_url, broker_url=broker_url)
        )
        self.processes = []
        self.run("migrate")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes:
            self.kill(process)
        self.context.engine.dispose()

    def start(self, *arguments):
        log = self.folder / f"{len(self.processes)}-{arguments[0]}.log"
        with log.open("wb") as output:
            process = subprocess.Popen(
                [sys.executable, Path(__file__).with_name("rigged.py"), *map(str, arguments)],
                env=self.env,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        process.log = log
        self.processes.append(process)
        return process

    def worker(self, *options):
        return self.start("worker", "--concurrency", 1, *options)

    def kill(self, process):
        """With all its children."""
        if process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def finish(self, process, code=0, timeout=600):
        assert process.wait(timeout) == code, process.log.read_text()
        return process.log.read_text()

    def run(self, *arguments):
        return self.finish(self.start(*arguments))

    def export(self):
        return self.run("export")

    def status(self):
        return json.loads(self.run("status", "--json"))

    def logs(self):
        return "".join(process.log.read_text() for process in self.processes)

    def read(self, query):
        with self.context.read() as connection:
            return connection.execute(query).all()

    def leases(self):
        return self.read(select(batches))

    def hold_at(self, video_id):
        """The first process that ranks this video outside a training stops there until `let_go`."""
        (self.folder / "hold").write_text(video_id)

    def held_process(self):
        return int(wait_for(lambda: self._text("held"), "a worker to reach the held video", timeout=300))

    def let_go(self):
        (self.folder / "held").unlink()

    def poison(self, video_id):
        """Any process that ranks this video, or trains on it, dies."""
        (self.folder / "poison").write_text(video_id)

    def cure(self):
        (self.folder / "poison").unlink()

    def _text(self, name):
        return (self.folder / name).read_text() if (self.folder / name).exists() else ""

    def pass_midnight(self):
        """Stands for the hours until the quota's reset. Whether there was a wait to end."""
        with self.context.write() as connection:
            waiting = (services.c.cause == "quota") & (services.c.paused_until > now())
            return connection.execute(update(services).where(waiting).values(paused_until=now())).rowcount
