"""`backfill`, `refresh` and `retry`: queue work, see it through, and say how it went."""

import os
from pathlib import Path

import click

from ..schema.errors import CredentialsError, InputError
from ..sources.references import Reference, parse_reference
from ..workers import schedule
from ..workers.backfill import Backfill, Report
from ..workers.context import Context, now, open_context
from ..workers.jobs import COMPUTING, READING, Kind, revive
from ..workers.limits import try_again_now
from ..workers.status import Scope
from .progress import progress_bar
from .selection import channel_option, optional_channel
from .summary import fail_with, no_wait_option, see_through, summarise
from .terminal import counted, safe

_MOST_CHANNELS_IN_SCOPE = 500  # more would make each look at the queue slow
_SKIPS_SHOWN = 10


def _source(text: str) -> Path | Reference:
    if os.path.exists(text):  # noqa: PTH110  (Path.exists raises on a name that is too long)
        return Path(text)
    if reference := parse_reference(text):
        return reference
    if text.startswith("--"):
        raise click.NoSuchOption(text, ctx=click.get_current_context())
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


def _scope(context: Context, channel: str | None) -> tuple[int | None, Scope]:
    with context.read() as connection:
        channel_id = optional_channel(connection, channel)
    return channel_id, Scope(() if channel_id is None else [channel_id])


@click.command()
@channel_option
@click.option("--retrain", is_flag=True, help="Also train the models that are not due yet.")
@click.option("--patient", is_flag=True, help="Also wait for paced lookups, however long. Use it in cron.")
@no_wait_option
def refresh(channel: str | None, retrain: bool, patient: bool, no_wait: bool) -> None:
    """Do now what the nightly schedule does.

    It looks for new uploads, changed metadata, missing captions and new trends, trains the models
    that are due, ranks what changed, and carries on with writes that were agreed to.
    """
    context, started = open_context(), now()
    channel_id, scope = _scope(context, channel)
    with context.write() as connection:
        try_again_now(connection)
        schedule.refresh(connection, context.settings, channel_id, retrain=retrain)
    if see_through(context, tuple(Kind), scope, no_wait, patient=patient):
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
