"""login, logout, apply, undo and history."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

import click
from sqlalchemy import Connection, select

from ..schema.errors import InputError
from ..schema.tables import channels
from ..schema.writing_tables import Action
from ..workers.context import Context, now, open_context
from ..workers.jobs import COMPUTING, Kind
from ..workers.limits import try_again_now
from ..workers.lookup import find_channel, find_video
from ..workers.status import Scope
from ..workers.writing import ledger
from ..workers.writing.applying import plan_apply, queue_apply
from ..workers.writing.grants import forget_grant, grant_paths, no_login
from ..workers.writing.history import Outcome, find_written_video, outcome_since, read_history
from ..workers.writing.undoing import UndoPlan, plan_undo_of_apply, plan_undo_of_video, queue_undo
from . import writing_report as report
from .selection import channel_option, channel_or_all_options, optional_channel, required_channels
from .summary import no_wait_option, see_through
from .terminal import counted, safe

# An id may start with a hyphen, and then an "h" in it would be read as -h.
_TAKES_A_VIDEO = {"ignore_unknown_options": True, "help_option_names": ["--help"]}
_yes_option = click.option("--yes", is_flag=True, help="Write to YouTube. Without it, only show the change.")


def _ask_for_address(address: str) -> str:
    click.echo(
        f"Open this address in any browser, and choose the channel:\n\n{address}\n\n"
        "The browser ends on a page of 127.0.0.1 that does not load. Copy that page's whole address."
    )
    return str(click.prompt("Paste it here"))


@click.command()
@click.option(
    "--client-file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The JSON of your OAuth client, from the Google Cloud console.",
)
@click.option("--channel", metavar="CHANNEL", help="Refuse a login for any other channel.")
@click.option("--no-browser", is_flag=True, help="Use a browser on another machine, and paste its answer.")
def login(client_file: Path | None, channel: str | None, no_browser: bool) -> None:
    """Allow tagtide to write to a channel. Run it once for each channel."""
    from ..workers.writing.login import log_in

    context = open_context()
    with context.read() as connection:
        expected = None if channel is None else find_channel(connection, channel)
    chosen, path = log_in(context, client_file, expected, browser=not no_browser, ask=_ask_for_address)
    click.echo(safe(f"Logged in to {chosen.title} ({chosen.id}). The login is in {path}."))


@click.command()
@click.argument("channel")
def logout(channel: str) -> None:
    """Delete the login of CHANNEL."""
    context = open_context()
    with context.read() as connection:
        row = find_channel(connection, channel)
    if not forget_grant(context, row):
        raise InputError(f"{row.title} has no login of its own in {context.settings.home / 'grants'}.")
    click.echo(safe(f"Deleted the login of {row.title}."))
    click.echo("To revoke it at Google too, go to https://myaccount.google.com/connections.")


@click.command(context_settings=_TAKES_A_VIDEO)
@click.argument("video", required=False)
@channel_or_all_options
@_yes_option
@no_wait_option
def apply(video: str | None, channel: str | None, every: bool, yes: bool, no_wait: bool) -> None:
    """Write approved tags to YouTube, for a channel or for one VIDEO.

    The most valuable videos go first. What does not fit into today's quota follows on later days.
    """
    context = open_context()
    with context.read() as connection:
        one = find_video(connection, video) if video else None
        channel_ids = [one.channel_id] if one else required_channels(connection, channel, every)
        plan = plan_apply(connection, channel_ids, one.id if one else None)
        changes = [change for change in plan.changes if change.tags]
        report.print_apply_plan(plan, brief=yes)
        if not changes and not (yes and ledger.count_open(connection, channel_ids)):
            click.echo(
                "No approved tags wait to be written: `tagtide approve` or `tagtide web` approves some."
            )
            return
        report.print_cost(connection, context.settings, changes, Action.ADD)
        refused = _without_login(context, connection, changes)
    if not yes:
        report.print_preview_end(list(refused.values()))
        return
    start = now()
    with context.write() as connection:
        queue_apply(connection, [change for change in changes if change.channel_id not in refused])
        _resume(connection, channel_ids)
    report.print_outcome(_carry_out(context, channel_ids, start, no_wait), context, list(refused.values()))


@click.command(context_settings=_TAKES_A_VIDEO)
@click.argument("video", required=False)
@channel_or_all_options
@click.option(
    "--apply",
    "number",
    type=click.IntRange(1, 2**31 - 1),
    metavar="NUMBER",
    help="An earlier apply, by its number in `tagtide history`.",
)
@_yes_option
@no_wait_option
def undo(
    video: str | None, channel: str | None, every: bool, number: int | None, yes: bool, no_wait: bool
) -> None:
    """Take back the tags of the last apply, or all that tagtide added to one VIDEO.

    Every other tag and edit stays. A tag that is taken back needs a new approval to be written again.
    """
    if video and number:
        raise InputError("VIDEO and --apply contradict each other: give one of them.")
    context = open_context()
    with context.read() as connection:
        video_id, owner = find_written_video(connection, video) if video else (None, None)
        channel_ids = [owner] if owner else required_channels(connection, channel, every)
        number = number or ledger.last_apply(connection, channel_ids)

        def make_plan(connection: Connection) -> UndoPlan:
            if video_id:
                return plan_undo_of_video(connection, video_id)
            return plan_undo_of_apply(connection, channel_ids, number or 0)

        plan = make_plan(connection)
        if not (plan.changes or plan.unsent):
            report.print_nothing_to_undo(None if video_id else number)
            return
        report.print_undo_plan(plan, None if video_id else number, brief=yes)
        report.print_cost(connection, context.settings, plan.changes, Action.REMOVE)
        refused = _without_login(context, connection, plan.changes)
    if not yes:
        report.print_preview_end(list(refused.values()))
        return
    start = now()
    with context.write() as connection:
        plan = make_plan(connection)
        plan.changes = [change for change in plan.changes if change.channel_id not in refused]
        queue_undo(connection, plan)
        _resume(connection, channel_ids)
    report.print_outcome(_carry_out(context, channel_ids, start, no_wait), context, list(refused.values()))


def _without_login(
    context: Context, connection: Connection, changes: Sequence[ledger.Change]
) -> dict[int, str]:
    """Nothing is queued for these channels, or a later login would set off writes that nobody expects."""
    if not context.settings.embedded:
        return {}  # the logins that count are on the workers' machines
    rows = connection.execute(select(channels).where(channels.c.id.in_({one.channel_id for one in changes})))
    settings = context.settings
    return {row.id: str(no_login(settings, row)) for row in rows if not grant_paths(settings, row.youtube_id)}


def _resume(connection: Connection, channel_ids: Sequence[int]) -> None:
    try_again_now(connection)
    ledger.resume(connection, channel_ids)


def _carry_out(context: Context, channel_ids: Sequence[int], start: datetime, no_wait: bool) -> Outcome:
    scope = Scope(channel_ids)
    if see_through(context, [Kind.WRITE], scope, no_wait) and context.settings.embedded:
        see_through(context, COMPUTING, scope, no_wait)  # a video's new tags change what else suits it
    with context.read() as connection:
        return outcome_since(connection, channel_ids, start)


@click.command(context_settings=_TAKES_A_VIDEO)
@click.argument("video", required=False)
@channel_option
@click.option(
    "--limit", type=click.IntRange(1, 10**9), help="At most this many writes.  [default: 50; all in JSON]"
)
@click.option("--failed", is_flag=True, help="Only failed writes that have not been tried again.")
@click.option("--json", "as_json", is_flag=True, help="One JSON line for each write.")
def history(video: str | None, channel: str | None, limit: int | None, failed: bool, as_json: bool) -> None:
    """List what was written, newest first, and then what waits.

    For one VIDEO it also shows the tags before each write.
    """
    limit = limit or (None if as_json else 50)
    with open_context().read() as connection:
        video_id = find_written_video(connection, video)[0] if video else None
        shown = 0
        for write in read_history(
            connection, optional_channel(connection, channel), video_id, limit, failed=failed
        ):
            click.echo(report.as_json(write) if as_json else report.describe(write, with_before=bool(video)))
            shown += 1
    if not as_json and shown in (0, limit):
        click.echo(
            f"Only {counted(shown, 'write')} shown: --limit shows more." if shown else "No writes to show."
        )
