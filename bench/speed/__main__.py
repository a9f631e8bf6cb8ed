import os
import platform
import sys
import tempfile
import time
from pathlib import Path

import click

from tests.support import CHECKOUT

from .backfills import backfill, large, long, many, night
from .corpus import Corpus
from .harness import Bench
from .servers import workers
from .stores import stores

ROWS = {row.__name__: row for row in (backfill, night, workers, large, many, long, stores)}


@click.command(epilog="\b\n" + "\n".join(f"{name:9} {row.__doc__}" for name, row in ROWS.items()))
@click.argument("rows", metavar="[ROW]...", nargs=-1, type=click.Choice(list(ROWS)))
@click.option(
    "--data",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    default=CHECKOUT.parent / "shared/data",
    help="Folder of channels, ted, catalogue and trends, each as .jsonl.gz.",
)
@click.option(
    "--scale", type=click.FloatRange(0.01, 1), default=1.0, help="Shrink the inputs, for a quick look."
)
@click.option(
    "--pke-python", default=sys.executable, help="A Python that has pke and spaCy's en_core_web_sm."
)
@click.option(
    "--pke-sample", type=click.IntRange(0), default=50, show_default=True, help="Texts for pke. 0 is all."
)
def main(rows, data, scale, pke_python, pke_sample):
    """Time each ROW, or all of them, beside its peer and its target. Use an idle machine."""
    machine = (
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}"
    )
    click.echo(f"{machine}, Python {platform.python_version()}")
    if scale < 1:
        click.echo(f"At scale {scale} start-up weighs more than the targets allow for.")
    misses = []
    for name in rows or ROWS:
        click.secho(f"\n{name}: {ROWS[name].__doc__}", bold=True)
        started = time.monotonic()
        with tempfile.TemporaryDirectory(prefix="tagtide-bench-") as folder:
            ROWS[name](Bench(Corpus(data, scale), Path(folder), pke_python, pke_sample, misses))
        click.echo(f"  ({time.monotonic() - started:.0f} s)")
    click.echo("\n  ".join([f"\nTargets missed: {len(misses)}", *misses]))


main(prog_name="python -m bench.speed")
