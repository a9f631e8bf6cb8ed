"""What reading a file gives, beside videos."""

from typing import Any, NamedTuple

from msgspec import Struct

from ...schema.errors import InputError
from ...schema.transcript import Transcript


class LooseCaptions(Struct, frozen=True):
    """Captions that came without their video's metadata."""

    video_id: str | None  # set where the file name plainly holds a YouTube id
    name: str  # the file name, less language and extension
    language: str | None
    transcript: Transcript
    possible_ids: tuple[str, ...] = ()  # parts of the name that may be a stored video's id, best first


class Skipped(Struct, frozen=True):
    """A file, record or value that was left out."""

    place: str
    reason: str
    is_error: bool = False


class Record(NamedTuple):
    """One JSON object or table row, under the names that its file gives."""

    place: str
    values: dict[str, Any]


class WrongKindError(InputError):
    """A sound file that holds something else: an error when named, passed over when met in a folder."""
