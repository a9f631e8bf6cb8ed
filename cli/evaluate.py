"""`tagtide evaluate`."""

import json
from pathlib import Path

import click
from rich import box
from rich.console import Console
from rich.progress import Progress
from rich.table import Table

from ..workers.evaluation import Evaluation, evaluate_file
from ..workers.settings import load_settings
from .terminal import counted

_COLUMNS = ("precision", "recall", "F1", "mAP", "nDCG")
_TITLES = {
    "keyphrases": "Finding all the tags of {videos}",
    "trends": "Picking from the channel's most used tags as if they were searches, for {videos}",
}


def _print_tables(evaluation: Evaluation) -> None:
    console = Console(highlight=False)
    for task, scores in evaluation.tasks.items():
        console.print(_TITLES[task].format(videos=counted(scores.videos, "video")), style="bold")
        table = Table("best ten, in percent", box=box.SIMPLE_HEAD)
        for column in _COLUMNS:
            table.add_column(column, justify="right")
        for name, measures in scores.methods.items():
            table.add_row(name, *(f"{100 * value:.1f}" for value in measures))
        console.print(table)
    if evaluation.not_installed:
        console.print(f"Not installed, so left out: {', '.join(evaluation.not_installed)}.")


@click.command()
@click.argument("file", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--test-share",
    type=click.FloatRange(0, 1, min_open=True),
    default=0.3,
    show_default=True,
    help="The newest share of each channel's videos, whose tags are hidden.",
)
@click.option("--json", "as_json", is_flag=True, help="Write JSON in place of tables.")
def evaluate(file: Path, test_share: float, as_json: bool) -> None:
    """Hide the tags of the newest videos in FILE, and measure how well each method finds them."""
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        bar = progress.add_task("Evaluating", total=None)
        evaluation = evaluate_file(
            file,
            test_share,
            load_settings().ranking,
            lambda done, total: progress.update(bar, completed=done, total=total),
        )
    if not as_json:
        _print_tables(evaluation)
        return
    tasks = {
        task: {
            "videos": scores.videos,
            "methods": {
                name: {
                    column: round(100 * value, 2) for column, value in zip(_COLUMNS, measures, strict=True)
                }
                for name, measures in scores.methods.items()
            },
        }
        for task, scores in evaluation.tasks.items()
    }
    click.echo(json.dumps({**tasks, "not_installed": evaluation.not_installed}, indent=2))
