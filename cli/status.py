"""`status`, and the lines about waiting and failed work that other commands end with."""

from collections import defaultdict

import click
import msgspec

from ..workers.context import now, open_context
from ..workers.jobs import Kind
from ..workers.limits import NEEDS_A_PERSON
from ..workers.snapshots import Lookup
from ..workers.status import Failure, Status, Work, read_status
from .selection import channel_option, optional_channel
from .terminal import counted, safe, when

_JOBS = {
    Kind.LIST: ("Listing", "source"),
    Kind.METADATA: ("Metadata", "video"),
    Kind.CAPTIONS: ("Captions", "video"),
    Kind.TRENDS: ("Trends", "lookup"),
    Kind.WRITE: ("Writing", "video"),
    Kind.TRAIN: ("Training", "channel"),
    Kind.RANK: ("Ranking", "video"),
}
_WAITS = {
    "blocked": "blocked until {}",
    "quota": "waiting for the quota's reset at {}",
    "credentials": "stopped by the API key, next try at {}",
    "setup": "stopped by the ranker's set-up, next try at {}",
    "pace": "paced, next at {}",
    "retry": "next try at {}",
    "fetching": "once the fetching has ended",
    "training": "once the training has ended",
}
_REASONS_SHOWN = 8


def heading(text: str) -> None:
    click.secho(f"\n{text}", bold=True)


def _state(work: Work) -> str:
    if work.waits_for is None:
        return "in progress" if work.running else "due now"
    state = _WAITS[work.waits_for].format(when(work.due_at))
    return f"{state}. {work.error}" if work.waits_for == "retry" else state


def print_waiting(status: Status) -> None:
    if status.work:
        heading("Still to do")
    for work in status.work:
        name, noun = _JOBS[Kind(work.kind)]
        count = status.open_writes if work.kind == Kind.WRITE else work.count
        click.echo(safe(f"  {name:<9} {counted(count, noun)}, {_state(work)}"))
    causes = {work.waits_for for work in status.work}
    for pause in status.paused:
        if pause.cause in causes and pause.cause != "quota":
            click.secho(safe(f"  {pause.reason}"), fg="red" if pause.cause in NEEDS_A_PERSON else "yellow")


def _subject(failure: Failure) -> str:
    if failure.kind == Kind.TRENDS:
        lookup = Lookup.parse(failure.subject)
        return f"{lookup.origin} {lookup.subject}"
    return f"channel #{failure.subject}" if failure.kind in (Kind.TRAIN, Kind.WRITE) else failure.subject


def print_failures(status: Status) -> None:
    if status.failed_writes:
        click.echo(f"\n{counted(status.failed_writes, 'write')} failed: see `tagtide history --failed`.")
    if not status.failures:
        return
    heading(f"Failed ({status.failure_count:,})")
    grouped = defaultdict(list)
    for failure in status.failures:
        grouped[failure.kind, failure.reason].append(_subject(failure))
    shown = list(grouped.items())[:_REASONS_SHOWN]
    for (kind, reason), subjects in shown:
        more = f" and {len(subjects) - 3} more" if len(subjects) > 3 else ""
        click.echo(safe(f"  {_JOBS[Kind(kind)][0]:<9} {', '.join(subjects[:3])}{more}: {reason}"))
    if rest := status.failure_count - sum(len(subjects) for _, subjects in shown):
        click.echo(f"  … and {rest:,} more.")
    click.echo("  `tagtide retry` puts them back in the queue.")


def totals(status: Status) -> str:
    parts = [f"{status.done:,} of {counted(status.videos, 'video')} done"]
    parts += [
        f"{count:,} {name}"
        for name, count in (("pending", status.pending), ("failed", status.failed))
        if count
    ]
    return ", ".join(parts) + (f", in {status.channels:,} channels." if status.channels > 1 else ".")


@click.command()
@channel_option
@click.option("--json", "as_json", is_flag=True, help="One JSON object, for scripts.")
def status(channel: str | None, as_json: bool) -> None:
    """Show progress, what waits and until when, failures and quota."""
    context = open_context()
    with context.read() as connection:
        channel_id = optional_channel(connection, channel)
    found = read_status(context, channel_id)
    if as_json:
        click.echo(msgspec.json.encode(found))
        return
    if not (found.videos or found.work or found.failures):
        click.echo("No videos are stored yet: `tagtide backfill` takes a channel's @handle or a file.")
        return
    click.secho(totals(found), bold=True)
    print_waiting(found)
    if context.settings.embedded and any(
        not work.running and work.due_at <= now() for work in found.work if not work.waits_for
    ):
        click.echo("  `tagtide refresh`, or the same backfill again, does what is due.")
    print_failures(found)
    quota = f"{found.quota_used:,} of {found.quota_limit:,} units used"
    click.echo()
    click.echo(f"Quota: {quota}, reset at {when(found.quota_resets_at)}.")
    if found.refreshed_at:
        click.echo(f"Last refresh: {when(found.refreshed_at)}.")
