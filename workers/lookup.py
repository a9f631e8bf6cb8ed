"""Finding the channel or video that a person means."""

from typing import Any, TypeAlias

from sqlalchemy import Connection, Row, func, select

from ..schema.errors import InputError
from ..schema.tables import channels, videos
from ..sources.references import parse_reference
from .text import storable

AnyRow: TypeAlias = Row[*tuple[Any, ...]]


def find_channel(connection: Connection, name: str) -> AnyRow:
    """By id, name, handle, URL, or the key or #number that tells two of the same name apart."""
    name = storable(name).strip()
    reference = parse_reference(name)
    value = reference.value if reference else name
    number = name.removeprefix("#")
    for matches in (
        channels.c.key.in_([name, f"id:{value}"]),
        channels.c.title == name,
        func.lower(func.ltrim(channels.c.handle, "@")) == value.lstrip("@").lower(),
        func.lower(channels.c.title) == name.lower(),
        channels.c.id == (int(number) if number.isdecimal() and len(number) < 10 else -1),
    ):
        found = connection.execute(select(channels).where(matches).order_by(channels.c.id).limit(5)).all()
        if len(found) == 1:
            return found[0]
        if found:
            choices = ", ".join(f"'{row.youtube_id or row.key}'" for row in found)
            raise InputError(f"Several channels are called '{name}': give one of {choices}.")
    raise InputError(f"No channel '{name}' is stored: `tagtide channels list` shows those that are.")


def find_video(connection: Connection, name: str) -> AnyRow:
    """By id or URL."""
    name = storable(name)
    reference = parse_reference(name)
    for video_id in (name, reference.value if reference else name.strip()):
        if row := connection.execute(select(videos).where(videos.c.id == video_id)).first():
            return row
    raise InputError(f"No video '{name}' is stored: check the id, or add it with `tagtide backfill`.")
