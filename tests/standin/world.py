"""The channels and videos that the stand-in serves. Tests may change them at any time."""

import base64
import hashlib
import re
from dataclasses import dataclass, field

from tagtide.sources.categories import category_id

WORDS_PER_CUE = 12


def _made_up_id(seed, size):
    digest = hashlib.sha256(str(seed).encode()).digest()
    return base64.urlsafe_b64encode(digest[:size]).decode().rstrip("=")


def video_id(seed):
    """A well-formed id, the same for the same seed. It never starts with a dash."""
    return "v" + _made_up_id(seed, 8)[1:]


@dataclass
class Track:
    language: str
    cues: list[tuple[float, str]]
    automatic: bool = False
    draft: bool = False

    @classmethod
    def of(cls, text, language="en", **options):
        words = text.split()
        starts = range(0, len(words), WORDS_PER_CUE)
        return cls(
            language, [(at / 2.5, " ".join(words[at : at + WORDS_PER_CUE])) for at in starts], **options
        )


@dataclass
class Channel:
    id: str
    title: str
    handle: str
    username: str | None = None
    country: str | None = None
    language: str | None = None

    @property
    def uploads(self):
        return f"UU{self.id[2:]}"

    @classmethod
    def named(cls, title, id=None, handle=None, **options):
        handle = handle or "@" + re.sub(r"\W", "", title).lower()
        return cls(id or f"UC{_made_up_id(title, 16)}", title, handle, **options)


@dataclass
class Video:
    id: str
    channel_id: str
    title: str
    description: str = ""
    tags: list[str] = field(default_factory=list)
    category: int = 22
    published_at: str = "2026-01-01T00:00:00Z"
    default_language: str | None = None
    audio_language: str | None = None
    tracks: list[Track] = field(default_factory=list)
    privacy: str = (
        "public"  # or private or deleted: both stay in playlists, and only the owner reads the first
    )
    broadcast: str = "none"  # or live or upcoming
    playability: tuple[str, str] | None = None  # the player's status and reason, if it refuses
    needs_po_token: bool = False
    embeddable: bool = True

    @classmethod
    def from_line(cls, channel_id, line):
        """`line` is a line of a video file, and may also set any field of this class."""
        fields = {
            name: value for name, value in line.items() if name in cls.__annotations__ and value is not None
        }
        fields |= {"channel_id": channel_id, "tags": list(line.get("tags") or [])}
        if "category" in fields:
            fields["category"] = category_id(fields["category"])
        if len(fields.get("published_at", "")) == len("2026-01-01"):
            fields["published_at"] += "T00:00:00Z"
        fields.setdefault("audio_language", line.get("language"))
        if line.get("transcript"):
            fields["tracks"] = [Track.of(line["transcript"], line.get("language") or "en", automatic=True)]
        return cls(**fields)
