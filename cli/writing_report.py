"""What apply, undo and history print."""

import json
from collections.abc import Sequence
from math import ceil

import click
import msgspec
from sqlalchemy import Connection

from ..schema.writing_tables import Action, WriteState
from ..workers import quota
from ..workers.context import Context, now
from ..workers.lookup import AnyRow
from ..workers.settings import Settings
from ..workers.writing.applying import ApplyPlan
from ..workers.writing.history import Outcome
from ..workers.writing.ledger import Change
from ..workers.writing.prices import WRITE_UNITS
from ..workers.writing.undoing import UndoPlan
from .summary import fail_with
from .terminal import counted, safe, when

_BRIEF = 10
_SIGNS = {Action.ADD: "+", Action.REMOVE: "-"}
_COMMANDS = {Action.ADD: "apply", Action.REMOVE: "undo"}
_STATES = {WriteState.SENDING: "being written", WriteState.SENT: "being checked"}


def _listed(tags: Sequence[str]) -> str:
    return safe(", ".join(tags))


def _print_changes(changes: Sequence[Change], action: Action, brief: bool) -> None:
    lines = []
    for change in changes[:_BRIEF] if brief else changes:
        lines.append(safe(f"{change.video_id}  {change.title}"))
        if change.tags:
            lines.append(f"  {_SIGNS[action]} {_listed(change.tags)}")
        if change.no_room:
            lines.append(f"  No room within 500 characters: {_listed(change.no_room)}")
    if brief and len(changes) > _BRIEF:
        lines.append(f"… and {counted(len(changes) - _BRIEF, 'more video')}")
    if lines:
        click.echo("\n".join(lines) + "\n")


def print_apply_plan(plan: ApplyPlan, *, brief: bool) -> None:
    _print_changes(plan.changes, Action.ADD, brief)
    if plan.written_before:
        click.echo(
            f"Left out: {counted(plan.written_before, 'approved tag')} that tagtide wrote once "
            "and that the owner or YouTube then removed. Approve a tag again to write it again."
        )
    if plan.unavailable:
        click.echo(f"Left out: {counted(plan.unavailable, 'video')} that YouTube no longer shows.")


def print_undo_plan(plan: UndoPlan, number: int | None, *, brief: bool) -> None:
    if number:
        click.echo(f"Undoing apply {number}:\n")
    _print_changes(plan.changes, Action.REMOVE, brief)
    if plan.unsent:
        click.echo(f"To cancel: {counted(len(plan.unsent), 'write')} not yet sent. Their tags stay approved.")


def print_nothing_to_undo(number: int | None) -> None:
    if number:
        click.echo(
            f"Nothing of apply {number} is left to undo. `tagtide history` numbers the others, for --apply."
        )
    else:
        click.echo("Nothing to undo: tagtide has no tags there.")


def print_cost(connection: Connection, settings: Settings, changes: Sequence[Change], action: Action) -> None:
    if not changes:
        return
    tags = counted(sum(len(change.tags) for change in changes), "tag")
    what = f"To add: {tags} on" if action == Action.ADD else f"To remove: {tags} from"
    left = quota.units_left(connection, settings, keep_reserve=True)
    click.echo(
        f"{what} {counted(len(changes), 'video')}.\n"
        f"Quota: {counted(len(changes) * WRITE_UNITS, 'unit')} (50 for each write, 2 to read and check it); "
        f"{left:,} are free today."
    )
    today, daily = (
        left // WRITE_UNITS,
        (settings.daily_quota - quota.reserve(connection, settings)) // WRITE_UNITS,
    )
    if not daily:
        click.echo("No write fits into a day's quota: raise TAGTIDE_DAILY_QUOTA to the project's real quota.")
    elif len(changes) > today:
        days = counted(ceil((len(changes) - today) / daily), "more day")
        click.echo(f"Today's quota covers {counted(today, 'video')}; the rest takes at least {days}.")


def print_preview_end(problems: Sequence[str]) -> None:
    for problem in problems:
        click.echo(safe(problem))
    click.echo("Nothing was written: add --yes to do it.")


def print_outcome(outcome: Outcome, context: Context, problems: Sequence[str]) -> None:
    """Ends the command with status 1 if something needs a person."""
    failed = [write for write in outcome.ended if write.state == WriteState.FAILED]
    done = [write for write in outcome.ended if write.state == WriteState.DONE]
    noted = failed + [write for write in done if write.notes]
    for write in noted[: 2 * _BRIEF]:
        click.echo(safe(f"{write.video_id}: {' '.join(write.notes)}"), err=write.state == WriteState.FAILED)
    if len(noted) > 2 * _BRIEF:
        click.echo(f"… and {len(noted) - 2 * _BRIEF:,} more in `tagtide history`.")
    for action, verb in ((Action.ADD, "Added {} to {}."), (Action.REMOVE, "Removed {} from {}.")):
        if changed := [write.changed for write in done if write.action == action and write.changed]:
            click.echo(verb.format(counted(sum(map(len, changed)), "tag"), counted(len(changed), "video")))
    if outcome.left:
        click.echo(f"Waiting: {counted(outcome.left, 'write')}. {_what_next(outcome, context)}".strip())
    problems = [*problems, *outcome.stopped]
    if failed:
        problems.append(f"{counted(len(failed), 'write')} failed: mend the cause, and run the command again.")
    fail_with(problems)


def _what_next(outcome: Outcome, context: Context) -> str:
    if outcome.resumes_at is None:
        return ""
    later = f" after {when(outcome.resumes_at)}" if outcome.resumes_at > now() else ""
    if context.settings.embedded:
        return f"Run this command or `tagtide refresh`{later} to go on."
    return f"The workers go on{later}."


def describe(write: AnyRow, *, with_before: bool) -> str:
    moment = (
        (write.finished_at or write.sent_at or write.requested_at).astimezone().strftime("%Y-%m-%d %H:%M")
    )
    state = _STATES.get(write.state, write.state)
    lines = [
        safe(
            f"{moment}  {_COMMANDS[write.action]} {write.run}  {state}  {write.video_id}  {write.title or ''}"
        )
    ]
    if tags := write.changed if write.state == WriteState.DONE else write.wanted:
        lines.append(f"  {_SIGNS[write.action]} {_listed(tags)}")
    if with_before and write.sent_at:
        lines.append(f"  Before: {_listed(write.tags_before) or '(no tags)'}")
    return "\n".join(lines + [f"  {safe(note)}" for note in write.notes])


def as_json(write: AnyRow) -> str:
    record = {
        "video": write.video_id,
        "title": write.title,
        "command": _COMMANDS[write.action],
        "number": write.run,
        "state": write.state,
        "wanted": write.wanted,
        "changed": write.changed,
        "before": write.tags_before if write.sent_at else None,
        "after": write.tags_after if write.state == WriteState.DONE else None,
        "notes": write.notes,
        "requested_at": write.requested_at,
        "finished_at": write.finished_at,
    }
    return json.dumps(msgspec.to_builtins(record))
