"""Putting words on a terminal."""

import re
from datetime import UTC, datetime

# Control characters, line separators, lone surrogates and the marks that reverse the direction of text.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]+")


def safe(text: object) -> str:
    """Users' text on one line, with nothing that a terminal would obey. Give it to rich as `Text`."""
    return _UNSAFE.sub(" ", str(text))


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def when(moment: datetime) -> str:
    """A local time, with the day unless it is today."""
    local = moment.astimezone()
    today = local.date() == datetime.now(UTC).astimezone().date()
    return local.strftime("%H:%M %Z" if today else "%Y-%m-%d %H:%M %Z")
