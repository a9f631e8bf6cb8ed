"""Running real tagtide commands, and reporting what they cost."""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import click

from .corpus import Corpus, write_trends, write_videos

HERE = Path(__file__).parent
TAGTIDE = [str(Path(sys.executable).with_name("tagtide"))]
HOLLOW = [sys.executable, str(HERE / "hollow.py")]


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float


class Store:
    """A folder with a store of its own, and the commands that run on it."""

    def __init__(self, parent, program=TAGTIDE, env=None):
        self.folder = Path(tempfile.mkdtemp(dir=parent))
        self.home, self.program = self.folder / "home", program
        # The ranker can be chosen. Any other setting could lead to a real store or service.
        kept = {k: v for k, v in os.environ.items() if not k.startswith("TAGTIDE_") or k == "TAGTIDE_RANKER"}
        self.env = kept | {"TAGTIDE_HOME": str(self.home), "BENCH_TURNS": str(self.folder / "turns")}
        self.env |= env or {}

    def run(self, *arguments, keep_output=True, env=None):
        """Afterwards `output` and `errors` hold what it printed."""
        report = self.folder / "cost"
        result = subprocess.run(
            [sys.executable, "-I", "-S", HERE / "meter.py", report, *self.program, *map(str, arguments)],
            env=self.env | (env or {}),
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE if keep_output else subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.output, self.errors = result.stdout, result.stderr
        if result.returncode:
            raise click.ClickException(f"tagtide {arguments[0]} failed:\n{result.stderr[-3000:]}")
        cpu, wall, peak = map(float, report.read_text().split())
        return Cost(cpu, wall, peak / 1e6)

    @contextmanager
    def serving(self, *arguments):
        with (self.folder / "log").open("ab") as log:
            command = [*self.program, *map(str, arguments)]
            process = subprocess.Popen(command, env=self.env, cwd=self.folder, stdout=log, stderr=log)
        try:
            yield process
        finally:
            process.terminate()
            process.wait()

    def file_of(self, videos):
        return write_videos(self.folder / "videos.jsonl", videos)

    def import_trends(self, corpus, categories):
        for category in sorted(categories):
            path = write_trends(self.folder / "trends.csv", *corpus.searches(category))
            self.run("trends", "import", path, "--category", category)

    def require_done(self, count):
        """A fast run that left work undone is no result."""
        self.run("status", "--json")
        if (done := json.loads(self.output)["done"]) != count:
            raise click.ClickException(f"{done:,} videos are done, where {count:,} should be.")


@dataclass
class Bench:
    corpus: Corpus
    folder: Path
    pke_python: str
    pke_sample: int
    misses: list[str] = field(default_factory=list)

    def backfill(self, videos):
        """A first backfill with both branches on an empty embedded store: the store, and the cost."""
        store = Store(self.folder)
        store.import_trends(self.corpus, {video["category"] for video in videos})
        cost = store.run("backfill", store.file_of(videos))
        store.require_done(len(videos))
        return store, cost

    def figure(self, name, value):
        click.echo(f"  {name:58} {value}")

    def at_most(self, name, value, target, form="{:.2f}x"):
        self._judge(name, form.format(value), f"at most {form.format(target)}", value <= target)

    def at_least(self, name, value, target, form="{:.2f}x"):
        self._judge(name, form.format(value), f"at least {form.format(target)}", value >= target)

    def _judge(self, name, value, target, met):
        verdict = click.style("met", fg="green") if met else click.style("MISSED", fg="red")
        self.figure(name, f"{value:10} {verdict} ({target})")
        if not met:
            self.misses.append(f"{name}: {value}, for {target}")


def per_video(seconds, count):
    return f"{seconds:.1f} s, {1000 * seconds / count:.1f} ms a video"
