"""`backfill`, `refresh` and `retry`: queue work, see it through, and say how it went."""

import os
import shlex
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

import click
from sqlalchemy import func, select

from ..schema.errors import CredentialsError, InputError
from ..schema.tables import suggestions, videos
from ..sources.references import Reference, parse_reference
from ..tasks.runner import hand_out
from ..workers import schedule
from ..workers.backfill import Backfill, Report
from ..workers.context import Context, now, open_context
from ..workers.jobs import COMPUTING, READING, Kind, revive
from ..workers.limits import NEEDS_A_PERSON, try_again_now
from ..workers.status import Scope, read_status
from .progress import progress_bar, settle_with_progress
from .selection import channel_option, optional_channel
from .status import heading, print_failures, print_waiting, totals
from .terminal import counted, safe, when

_MOST_CHANNELS_IN_SCOPE = 500  # more would make each look at the queue slow
_SKIPS_SHOWN = 10
_EXAMPLES = 3

no_wait_option = click.option("--no-wait", is_flag=True, help="Queue the work and return.")


def _source(text: str) -> Path | Reference:
    if os.path.exists(text):  # noqa: PTH110  (Path.exists raises on a name that is too long)
        return Path(text)
    if reference := parse_reference(text):
        return reference
    raise InputError(
        f"'{text[:200]}' is neither a file nor something of YouTube's: "
        "give a path, an @handle, or the address of a channel, playlist or video."
    )


@click.command(context_settings={"ignore_unknown_options": True})  # a video id can start with a dash
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option("--fetch", is_flag=True, help="Complete files with metadata, captions and trends from Google.")
@click.option("--no-train", is_flag=True, help="Rank with the channel's present model, if it has one.")
@no_wait_option
def backfill(sources: tuple[str, ...], fetch: bool, no_train: bool, no_wait: bool) -> None:
    """Suggest tags for every video of each SOURCE.

    A SOURCE is an @handle, the address or id of a channel, playlist or video, a file or a folder.
    Files contact no service without --fetch. If it is interrupted, run it again to go on.
    """
    parsed = [_source(text) for text in sources]
    references = [source for source in parsed if isinstance(source, Reference)]
    context = open_context()
    if references and not context.settings.youtube_api_key:
        raise CredentialsError("Reading from YouTube needs an API key: set TAGTIDE_YOUTUBE_API_KEY.")
    run, problems = Backfill(context, fetch=fetch, train=not no_train), []
    for source in parsed:
        if isinstance(source, Reference):
            run.add_reference(source)
        elif problem := _read(run, source):
            problems.append(problem)
    if run.channel_ids or references:
        run.start()
        # A playlist's videos, and those that --fetch finds the owners of, can be in any channel.
        anywhere = fetch or any(reference.kind == "playlist" for reference in references)
        scope = (
            Scope()
            if anywhere or len(run.channel_ids) > _MOST_CHANNELS_IN_SCOPE
            else Scope(run.channel_ids, run.references)
        )
        if see_through(context, READING if fetch or references else COMPUTING, scope, no_wait):
            problems += run.take_refusals()
            problems += summarise(context, scope)
    fail_with(problems)


def _read(run: Backfill, path: Path) -> str | None:
    """Import a file or folder, report on it, and give the problem if there was one."""
    report, problem = Report(), None
    with progress_bar() as bar:
        task = bar.add_task(safe(f"Reading {path.name}"), total=None, count="")
        try:
            run.add_path(path, report, lambda: bar.update(task, count=counted(report.videos, "video")))
        except InputError as error:
            problem = str(error)
    if report.videos or not problem:
        fields = ", ".join(f"{name} of {count:,}" for name, count in report.changes.most_common())
        parts = [
            f"{counted(report.added, 'video')} added",
            f"{report.changed:,} changed" + (f" ({fields})" if fields else ""),
        ]
        parts += [f"{report.unchanged:,} unchanged", f"{report.skipped:,} skipped"]
        click.echo(safe(f"{path}: {', '.join(parts)}."))
    for skipped in sorted(report.skips, key=lambda skipped: not skipped.is_error)[:_SKIPS_SHOWN]:
        click.secho(
            safe(f"  {skipped.place}: {skipped.reason}"),
            fg="red" if skipped.is_error else None,
            err=skipped.is_error,
        )
    if report.skipped > _SKIPS_SHOWN:
        click.echo(f"  … and {report.skipped - _SKIPS_SHOWN:,} more.")
    if report.errors and not problem:
        first = next(skipped for skipped in report.skips if skipped.is_error)
        entries = counted(report.errors, "entry", "entries")
        problem = f"{entries} could not be read, first {first.place}: correct that, then backfill again."
    if not (report.videos or problem):
        problem = f"{path} holds no videos: check that it is the right file or folder."
    return problem


def see_through(context: Context, kinds: Sequence[Kind], scope: Scope, no_wait: bool) -> bool:
    """Whether it waited."""
    if not no_wait:
        settle_with_progress(context, kinds, scope=scope)
    elif context.settings.embedded:
        click.echo("Queued. `tagtide refresh` or `tagtide worker` does the work.")
    else:
        hand_out(context)
        click.echo("Queued. `tagtide status` shows the progress.")
    return not no_wait


def fail_with(problems: Sequence[str]) -> None:
    if problems:
        raise click.ClickException("\n".join(map(safe, problems)))


def summarise(context: Context, scope: Scope, since: datetime | None = None) -> list[str]:
    """Print the outcome, and return the problems that a person has to mend."""
    status = read_status(context, scope=scope)
    causes = {work.waits_for for work in status.work}
    problems = [
        pause.reason for pause in status.paused if pause.cause in NEEDS_A_PERSON and pause.cause in causes
    ]
    if problems and not status.done:
        return problems
    if status.videos or status.work:
        click.secho(totals(status), bold=True)
    if status.done:
        _print_examples(context, scope, since)
    print_waiting(status)
    if later := [work.due_at for work in status.work if work.due_at > now()]:
        goes_on = "Run the same command again after" if context.settings.embedded else "The workers go on at"
        click.echo(f"  {goes_on} {when(min(later))}.")
    print_failures(status)
    if status.failed:
        problems.append(
            f"{counted(status.failed, 'video')} failed: mend the cause above, then run `tagtide retry`."
        )
    return problems


def _print_examples(context: Context, scope: Scope, since: datetime | None) -> None:
    which = scope.covers(videos.c.channel_id) & (videos.c.gain > 0)
    which = which & (videos.c.recommended_at >= since) if since else which
    best = select(videos.c.id).where(which).order_by(videos.c.gain.desc(), videos.c.id).limit(_EXAMPLES)
    with context.read() as connection:
        count, tags = connection.execute(
            select(func.count(), func.sum(videos.c.recommended_count)).where(which)
        ).one()
        rows = connection.execute(
            select(videos.c.id, videos.c.title, suggestions.c.entries)
            .join(suggestions)
            .where(videos.c.id.in_(connection.scalars(best).all()))
            .order_by(videos.c.gain.desc(), videos.c.id)
        ).all()
    if not rows:
        click.echo("There are no new recommendations." if since else "No tags are recommended.")
        return
    click.echo(
        f"New recommendations for {counted(count, 'video')}."
        if since
        else f"{counted(tags, 'tag')} recommended for {counted(count, 'video')}."
    )
    first = safe(shlex.quote(rows[0].id))
    heading("Most to gain")
    for row in rows:
        click.echo(f"  {safe(row.title)[:80]}  {click.style(safe(row.id), dim=True)}")
        recommended = [entry.tag for entry in row.entries if entry.recommended]
        click.secho(
            safe(f"    + {', '.join(recommended[:8])}{', …' if len(recommended) > 8 else ''}"), fg="green"
        )
    click.echo(f"\nSee the reasons with `tagtide show {first}`, or review them all with `tagtide web`.")


def _scope(context: Context, channel: str | None) -> tuple[int | None, Scope]:
    with context.read() as connection:
        channel_id = optional_channel(connection, channel)
    return channel_id, Scope(() if channel_id is None else [channel_id])


@click.command()
@channel_option
@click.option("--retrain", is_flag=True, help="Also train the models that are not due yet.")
@no_wait_option
def refresh(channel: str | None, retrain: bool, no_wait: bool) -> None:
    """Do now what the nightly schedule does.

    It looks for new uploads, changed metadata, missing captions and new trends, trains the models
    that are due, ranks what changed, and carries on with writes that were agreed to.
    """
    context, started = open_context(), now()
    channel_id, scope = _scope(context, channel)
    with context.write() as connection:
        try_again_now(connection)
        schedule.refresh(connection, context.settings, channel_id, retrain=retrain)
    if see_through(context, tuple(Kind), scope, no_wait):
        fail_with(summarise(context, scope, started))


@click.command()
@channel_option
@no_wait_option
def retry(channel: str | None, no_wait: bool) -> None:
    """Put failed work back in the queue, and do it."""
    context, started = open_context(), now()
    _, scope = _scope(context, channel)
    with context.write() as connection:
        try_again_now(connection)
        count = revive(connection, scope.jobs)
    click.echo(f"{counted(count, 'failed job')} put back.")
    if see_through(context, tuple(Kind), scope, no_wait):
        fail_with(summarise(context, scope, started))
