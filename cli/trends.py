"""`trends import`."""

from pathlib import Path

import click

from ..schema.errors import InputError
from ..sources.categories import category_id, category_name
from ..sources.files import Skipped
from ..sources.files.trends import read_trends
from ..sources.trend_pool import combine
from ..workers.context import now, open_context
from ..workers.jobs import COMPUTING
from ..workers.snapshots import Lookup, main_language, store_snapshots
from ..workers.status import Scope, read_status
from .locale import language_code, region_code
from .summary import fail_with, no_wait_option, see_through, summarise
from .terminal import counted, safe


@click.group()
def trends() -> None:
    """Google Trends from files."""


def _report(skipped: Skipped) -> None:
    click.echo(safe(f"  {skipped.place}: {skipped.reason}"), err=True)


@trends.command("import")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--category", required=True, metavar="NAME", help="A YouTube category's name or id.")
@click.option(
    "--region", default="", metavar="CODE", help="Keep it from channels of other regions, such as BR."
)
@click.option("--language", default="", metavar="CODE", help="Keep it from channels of other languages.")
@no_wait_option
def import_(files: tuple[Path, ...], category: str, region: str, language: str, no_wait: bool) -> None:
    """Make the FILEs, exported from Google Trends, today's snapshot of a category.

    Give a top and a rising file together. Stored videos of that category are matched with it.
    """
    number = category_id(category)
    lookup = Lookup(
        "file", region_code(region) or "", main_language(language_code(language) or ""), str(number)
    )
    found = combine([read_trends(path, _report) for path in files])
    if not found:
        raise InputError("The files hold no searches: export the related queries from Google Trends again.")
    context, started = open_context(), now()
    with context.write() as connection:
        store_snapshots(connection, {lookup: found})
    searches = counted(len(found), "search", "searches")
    top, rising = sum(t.popularity is not None for t in found), sum(t.growth is not None for t in found)
    click.echo(f"{category_name(number)}: {searches} imported ({top} top, {rising} rising).")
    if read_status(context).pending and see_through(context, COMPUTING, Scope(), no_wait):
        fail_with(summarise(context, Scope(), started))
