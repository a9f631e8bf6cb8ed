"""The progress bar, shown on standard error while work settles."""

import time
from collections.abc import Sequence

import click
from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from ..tasks.runner import settle, workers_are_silent
from ..workers.context import Context
from ..workers.jobs import Kind
from ..workers.logs import quiet_logs
from ..workers.status import Scope, Status, read_status

_REDRAW_SECONDS = 0.5
_LINE_SECONDS = 30  # where there is no terminal to redraw
_SILENCE_SECONDS = 15
_DOING = {
    Kind.LIST: "Listing uploads",
    Kind.METADATA: "Fetching metadata",
    Kind.CAPTIONS: "Fetching captions",
    Kind.TRENDS: "Looking up trends",
    Kind.WRITE: "Writing tags",
    Kind.TRAIN: "Learning the channel",
    Kind.RANK: "Ranking",
}


def progress_bar() -> Progress:
    console = Console(stderr=True)
    return Progress(
        SpinnerColumn(),
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TextColumn("{task.fields[count]}", markup=False),
        TimeElapsedColumn(),
        console=console,
        transient=True,
        refresh_per_second=4,
        disable=not console.is_terminal,
    )


def _describe(status: Status, kinds: Sequence[Kind]) -> tuple[str, str]:
    work = [w for w in status.work if w.kind in kinds]
    active = [w for w in work if w.running or w.waits_for in (None, "pace")] or work
    if not active:
        return "Finishing", ""
    first = min(active, key=lambda w: w.kind == Kind.TRENDS and w.waits_for == "pace")
    count = f"{status.done:,} of {status.videos:,} videos"
    if first.kind in (Kind.METADATA, Kind.CAPTIONS, Kind.TRENDS) or (
        first.kind == Kind.TRAIN and first.count > 1
    ):
        count = f"{first.count:,} to go · {count}"
    return _DOING[Kind(first.kind)] + (" (retrying)" if first.waits_for == "retry" else ""), count


def settle_with_progress(
    context: Context,
    kinds: Sequence[Kind] | None = None,
    channel_id: int | None = None,
    *,
    scope: Scope | None = None,
    patient: bool = False,
) -> None:
    quiet_logs(context.settings)
    bar = progress_bar()
    task = bar.add_task("Starting", total=None, count="")
    interval = _LINE_SECONDS if bar.disable else _REDRAW_SECONDS
    shown_at = time.monotonic() if bar.disable else 0.0
    heard_at: float | None = None if context.settings.embedded else time.monotonic()

    def show() -> None:
        nonlocal shown_at, heard_at
        if heard_at is not None and time.monotonic() - heard_at > _SILENCE_SECONDS:
            heard_at = time.monotonic()
            if workers_are_silent(context):
                heard_at = None
                bar.console.print("No worker has taken the work yet: check that `tagtide worker` runs.")
        if time.monotonic() - shown_at >= interval:
            status = read_status(context, channel_id, scope)
            doing, count = _describe(status, kinds or tuple(Kind))
            bar.update(
                task, description=doing, count=count, total=status.videos or None, completed=status.done
            )
            if bar.disable:
                click.echo(f"{doing}: {count}", err=True)
            shown_at = time.monotonic()

    try:
        with bar:
            settle(context, kinds, channel_id, scope=scope, patient=patient, on_progress=show)
    except KeyboardInterrupt:
        rest = "Run the same command to go on." if context.settings.embedded else "The workers go on."
        click.echo(f"Stopped, and nothing is lost. {rest}", err=True)
        raise click.exceptions.Exit(130) from None
