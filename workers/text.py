"""Text that both databases can hold."""

import re

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def storable(text: str) -> str:
    """Postgres refuses NUL, and half a surrogate pair cannot be encoded at all."""
    return _UNSTORABLE.sub("\ufffd", text)
