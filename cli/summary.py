"""Seeing queued work through, and saying how it went."""

import shlex
from collections.abc import Sequence
from datetime import datetime

import click
from sqlalchemy import func, select

from ..schema.tables import suggestions, videos
from ..tasks.runner import hand_out
from ..workers.context import Context, now
from ..workers.jobs import Kind
from ..workers.limits import NEEDS_A_PERSON
from ..workers.status import Scope, read_status
from .progress import settle_with_progress
from .status import heading, print_failures, print_waiting, totals
from .terminal import counted, safe, when

_EXAMPLES = 3

no_wait_option = click.option("--no-wait", is_flag=True, help="Queue the work and return.")


def see_through(
    context: Context, kinds: Sequence[Kind], scope: Scope, no_wait: bool, *, patient: bool = False
) -> bool:
    """Whether it waited."""
    if not no_wait:
        settle_with_progress(context, kinds, scope=scope, patient=patient)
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
    if not status.videos:
        problems += [work.error for work in status.work if work.kind == Kind.LIST and work.error]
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
