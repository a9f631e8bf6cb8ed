"""Text that both databases can hold."""

import re

# Ids and names are indexed, and Postgres limits the size of an index entry.
LONGEST_NAME = 300
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def storable(text: str) -> str:
    """Postgres refuses NUL, and half a surrogate pair cannot be encoded at all."""
    return _UNSTORABLE.sub("\ufffd", text)


def storable_name(text: str | None) -> str:
    return storable(text or "").strip()[:LONGEST_NAME]
