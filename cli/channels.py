"""`channels` and `forget`."""

from collections.abc import Iterable, Sequence

import click
import msgspec
from rich.cells import cell_len, set_cell_size
from sqlalchemy import Connection, select

from ..ranking.tag_rules import tag_identity
from ..schema import tables
from ..schema.errors import InputError
from ..workers import channels as changes
from ..workers import schedule
from ..workers.context import open_context
from ..workers.forget import forget_channel
from ..workers.jobs import COMPUTING, request_ranking
from ..workers.lookup import AnyRow, find_channel
from ..workers.snapshots import locale_of
from .locale import language_code, region_code
from .selection import Command, required_channels
from .terminal import counted, safe

_HEADER = ("#", "Channel", "Handle or id", "Videos", "Region", "Language", "State")
_FIELDS = ("id", "title", "youtube_id", "handle", "video_count", "live", "paused", "always", "never")


@click.group()
def channels() -> None:
    """The channels that are kept current. CHANNEL is a name, @handle, id or number from the list."""


def _cells(row: AnyRow) -> list[str]:
    region, language = locale_of(row)
    state = "paused" if row.paused else "kept current" if row.live else "from files"
    names = (row.id, row.title, row.handle or row.youtube_id)
    return [
        safe(cell or "-")
        for cell in (*names, f"{row.video_count:,}", region, row.language or language, state)
    ]


def _print(rows: Sequence[AnyRow]) -> None:
    lines = [_cells(row) for row in rows]
    widths = [min(40, max(map(cell_len, column))) for column in zip(_HEADER, *lines, strict=True)]
    click.secho("  ".join(map(set_cell_size, _HEADER, widths)).rstrip(), bold=True)
    for cells, row in zip(lines, rows, strict=True):
        click.echo("  ".join(map(set_cell_size, cells, widths)).rstrip())
        for rule, entries in (("always", row.always), ("never", row.never)):
            if entries:
                click.echo(safe(f"{'':{widths[0]}}    {rule}: {', '.join(entries)}"))


@channels.command("list")
@click.option("--json", "as_json", is_flag=True, help="One JSON object a line, for scripts.")
def list_(as_json: bool) -> None:
    """List the channels with their settings."""
    with open_context().read() as connection:
        rows = connection.execute(select(tables.channels).order_by(tables.channels.c.id)).all()
    if as_json:
        for row in rows:
            locale = dict(zip(("region", "language"), locale_of(row), strict=True))
            click.echo(msgspec.json.encode({name: getattr(row, name) for name in _FIELDS} | locale))
    elif rows:
        _print(rows)
    else:
        click.echo("No channels are stored yet: `tagtide backfill` takes a channel's @handle or a file.")


def _split(values: Iterable[str]) -> list[str]:
    return [part for value in values for part in value.split(",")]


def _chosen(connection: Connection, name: str | None, option: str | None) -> int:
    ids = required_channels(connection, name or option, every=False)
    if not ids:
        raise InputError("No channel is stored yet: add one with `tagtide backfill`.")
    return ids[0]


def _channel_argument(command: Command) -> Command:
    option = click.option("--channel", "option", hidden=True)
    return click.argument("channel", required=False)(option(command))


@channels.command("set")
@_channel_argument
@click.option("--region", metavar="CODE", help="Where its viewers search, such as BR. '' clears it.")
@click.option("--language", metavar="CODE", help="For videos that state none, and for trends. '' clears it.")
@click.option("--always", multiple=True, metavar="TAGS", help="Add tags to recommend for every video.")
@click.option("--never", multiple=True, metavar="WORDS", help="Add words or phrases to never suggest.")
@click.option("--remove", multiple=True, metavar="ENTRIES", help="Take entries off both lists.")
def set_(
    channel: str | None,
    option: str | None,
    region: str | None,
    language: str | None,
    always: tuple[str, ...],
    never: tuple[str, ...],
    remove: tuple[str, ...],
) -> None:
    """Set a channel's region, language and tag rules, and rank it again.

    Separate several tags with commas, or repeat the option.
    """
    from .progress import settle_with_progress

    locale = {} if region is None else {"region": region_code(region)}
    locale |= {} if language is None else {"language": language_code(language)}
    if not (locale or always or never or remove):
        raise InputError("There is nothing to set: give --region, --language, --always, --never or --remove.")
    context = open_context()
    with context.write() as connection:
        channel_id = _chosen(connection, channel, option)
        this = select(tables.channels).where(tables.channels.c.id == channel_id)
        row = connection.execute(this).one()
        if unknown := set(map(tag_identity, _split(remove))) - {
            "",
            *map(tag_identity, row.always + row.never),
        }:
            raise InputError(
                f"'{min(unknown)}' is on neither list: `tagtide channels list` shows the entries."
            )
        if always or never or remove:
            # An entry that joins one list leaves the other.
            lists = [
                [
                    entry
                    for entry in stored
                    if tag_identity(entry) not in set(map(tag_identity, _split(leaving)))
                ]
                + _split(joining)
                for stored, joining, leaving in (
                    (row.always, always, never + remove),
                    (row.never, never, always + remove),
                )
            ]
            changes.set_rules(connection, channel_id, *lists)
        if locale:
            changes.set_locale(connection, channel_id, **locale)
        row = connection.execute(this).one()
    _print([row])
    settle_with_progress(context, COMPUTING, channel_id)


@channels.command()
@_channel_argument
def pause(channel: str | None, option: str | None) -> None:
    """Stop keeping a channel current. Its suggestions and decisions stay."""
    with open_context().write() as connection:
        changes.pause(connection, _chosen(connection, channel, option))
    click.echo("Paused. `tagtide channels resume` takes it up again.")


@channels.command()
@_channel_argument
def resume(channel: str | None, option: str | None) -> None:
    """Keep a paused channel current again."""
    context = open_context()
    with context.write() as connection:
        channel_id = _chosen(connection, channel, option)
        changes.set_columns(connection, channel_id, paused=False)
        schedule.refresh(connection, context.settings, channel_id)
        request_ranking(connection, [channel_id])  # trends may have changed meanwhile
    who = "`tagtide refresh` catches" if context.settings.embedded else "The workers catch"
    click.echo(f"Resumed. {who} up on what it missed.")


@click.command()
@click.argument("channel")
@click.option("--yes", is_flag=True, help="Do not ask.")
def forget(channel: str, yes: bool) -> None:
    """Remove everything about CHANNEL: videos, captions, suggestions, decisions, history and login.

    Tags that were written to YouTube stay there, and can no longer be undone.
    """
    context = open_context()
    with context.read() as connection:
        row = find_channel(connection, channel)
    what = safe(f"{row.title} and its {counted(row.video_count, 'video')}")
    if not yes:
        click.confirm(f"Forget {what}, with all decisions and the history of writes?", abort=True)
    forget_channel(context, row)
    click.echo(f"Forgot {what}.")
