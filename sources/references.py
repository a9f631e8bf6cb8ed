"""The ways in which people name a channel, a playlist or a video."""

import re
from typing import Literal, NamedTuple
from urllib.parse import parse_qs, unquote, urlsplit

from ..schema.errors import InputError

Kind = Literal["handle", "channel", "user", "playlist", "video"]


class Reference(NamedTuple):
    kind: Kind
    value: str  # a handle keeps its @


_BARE: dict[Kind, re.Pattern[str]] = {
    "handle": re.compile(r"@[^\s/\\?#@]{1,100}"),
    "channel": re.compile(r"UC[\w-]{22}", re.ASCII),
    # Eleven characters hold 64 bits, which leaves 16 choices for the last.
    "video": re.compile(r"[\w-]{10}[AEIMQUYcgkosw048]", re.ASCII),
    "playlist": re.compile(r"(?:PL|UU|FL|OLAK5uy_)[\w-]{10,64}", re.ASCII),
}
_ADDRESS = re.compile(
    r"(?:https?://)?((?:(?:www|m|music|studio)\.)?(?:youtube(?:-nocookie)?\.com|youtu\.be)/\S*)",
    re.IGNORECASE,
)
_KIND_OF_FOLDER: dict[str, Kind] = {
    "channel": "channel",
    "user": "user",
    "playlist": "playlist",
    **dict.fromkeys(("shorts", "live", "embed", "v", "video"), "video"),
}


def parse_reference(text: str) -> Reference | None:
    """None if the text is nothing of YouTube's. A YouTube address that cannot be looked up is an error."""
    text = text.strip()
    if address := _ADDRESS.fullmatch(text):
        if reference := _in_address(address[1]):
            return reference
        raise InputError(
            f"YouTube offers no lookup for the address {text[:200]!r}; give the channel's @handle, "
            "or the address of a playlist or video."
        )
    return next((Reference(kind, text) for kind, shape in _BARE.items() if shape.fullmatch(text)), None)


def _in_address(address: str) -> Reference | None:
    url = urlsplit(f"//{address}")
    query = parse_qs(url.query)
    first, second, *_ = [unquote(part) for part in url.path.split("/") if part] + ["", ""]
    if url.netloc.lower().endswith("youtu.be"):
        return _checked("video", first)
    if "v" in query:
        return _checked("video", query["v"][0])
    if first.startswith("@"):
        return Reference("handle", first) if _BARE["handle"].fullmatch(first) else None
    if first in _KIND_OF_FOLDER and second not in ("", "videoseries"):
        return _checked(_KIND_OF_FOLDER[first], second)
    return _checked("playlist", query["list"][0]) if "list" in query else None


def _checked(kind: Kind, value: str) -> Reference | None:
    return Reference(kind, value) if re.fullmatch(r"[\w.-]{1,100}", value) else None
