"""`show`."""

import click
from rich.console import Console
from rich.table import Table
from rich.text import Text
from sqlalchemy import select

from ..ranking.tag_rules import TAG_BUDGET, budget_used, fitting, tag_identity
from ..schema.tables import suggestions, trend_lists
from ..sources.categories import category_name
from ..workers.context import open_context
from ..workers.inputs import load_inputs
from ..workers.lookup import find_video
from ..workers.status import missing_inputs
from .status import heading
from .terminal import safe

_OTHERS_SHOWN = 8
_TRENDS_SHOWN = 5


@click.command(context_settings={"ignore_unknown_options": True})  # a video id can start with a dash
@click.argument("video")
@click.option("--all", "everything", is_flag=True, help="Every suggestion, not just the best.")
def show(video: str, everything: bool) -> None:
    """Show the suggestions for VIDEO, an id or address, and a line to paste into YouTube Studio."""
    context = open_context()
    with context.read() as connection:
        row = find_video(connection, video)
        [item] = load_inputs(connection, [row.id])
        entries = (
            connection.scalar(select(suggestions.c.entries).where(suggestions.c.video_id == row.id)) or []
        )
        trends = (
            connection.scalar(select(trend_lists.c.entries).where(trend_lists.c.video_id == row.id)) or []
        )
        notes = missing_inputs(connection, row, context.settings)

    click.secho(safe(row.title), bold=True)
    about = [
        item.channel.title,
        row.category and category_name(row.category),
        row.published_at and row.published_at.date(),
        row.id,
    ]
    click.secho(safe(" · ".join(str(part) for part in about if part)), dim=True)
    click.echo(safe(f"Tags now: {', '.join(row.tags) or 'none'}"))
    for note in notes:
        click.secho(safe(note), fg="yellow")

    approved = {decision.identity: decision.tag for decision in item.decisions if decision.approved}
    recommended = [entry for entry in entries if entry.recommended]
    others = [entry for entry in entries if not entry.recommended]
    shown = others if everything else others[:_OTHERS_SHOWN]
    more = f" (--all shows {len(others) - len(shown)} more)" if len(shown) < len(others) else ""
    width = max((Text(safe(entry.tag)).cell_len for entry in (*recommended, *shown)), default=0) + 2
    for title, group, style in (("Recommended", recommended, "green"), (f"Also possible{more}", shown, "")):
        if group:
            heading(title)
            table = Table.grid(padding=(0, 0, 0, 2), pad_edge=True, expand=True)
            table.add_column(width=min(width, 36), overflow="fold")
            table.add_column(justify="right", width=6)
            table.add_column(ratio=1, overflow="fold")
            for entry in group:
                tag = safe(entry.tag) + (" ✓" if tag_identity(entry.tag) in approved else "")
                table.add_row(Text(tag, style), f"{entry.confidence:.0%}", Text(safe(entry.evidence), "dim"))
            Console(highlight=False).print(table)
    if row.ranked_at and not entries:
        click.echo("\nThe video gives no evidence for a tag that it lacks.")
    if related := [match.query for match in trends if match.on_topic or everything]:
        heading("Related searches")
        click.echo(safe(f"  {', '.join(related if everything else related[:_TRENDS_SHOWN])}"))
    if added := fitting(row.tags, [*approved.values(), *(entry.tag for entry in recommended)]):
        tags = [*row.tags, *added]
        heading(f"To paste into YouTube Studio ({budget_used(tags)} of {TAG_BUDGET} characters)")
        click.echo(safe(", ".join(tags)))
