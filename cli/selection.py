"""The --channel and --all options."""

from collections.abc import Callable
from typing import Any, TypeVar

import click
from sqlalchemy import Connection, select

from ..schema.errors import InputError
from ..schema.tables import channels
from ..workers.lookup import find_channel

Command = TypeVar("Command", bound=Callable[..., Any])


def channel_option(command: Command) -> Command:
    """Adds the parameter `channel`."""
    return click.option("--channel", metavar="CHANNEL", help="Only this channel: its name, handle or id.")(
        command
    )


def channel_or_all_options(command: Command) -> Command:
    """Adds the parameters `channel` and `every`."""
    return channel_option(click.option("--all", "every", is_flag=True, help="Every channel.")(command))


def optional_channel(connection: Connection, channel: str | None) -> int | None:
    """For commands that only read. None means every channel."""
    return None if channel is None else find_channel(connection, channel).id


def required_channels(connection: Connection, channel: str | None, every: bool) -> list[int]:
    """For commands that decide or write: with several channels stored, the user has to say which."""
    if channel is not None:
        if every:
            raise InputError("--channel and --all contradict each other: give one of them.")
        return [find_channel(connection, channel).id]
    stored = list(connection.scalars(select(channels.c.id).order_by(channels.c.id)))
    if len(stored) > 1 and not every:
        raise InputError(f"{len(stored):,} channels are stored: choose one with --channel, or give --all.")
    return stored
