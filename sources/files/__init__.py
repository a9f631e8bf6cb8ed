"""Users' files: videos, captions and Google Trends exports."""

from collections.abc import Iterator
from pathlib import Path

from ...schema.records import VideoFacts
from .captions import read_captions
from .folders import loose_captions, read_folder, read_listing, tracks_beside
from .results import LooseCaptions, Skipped
from .text import OpenFile, file_stem
from .tracks import Track
from .videos import kind_of

__all__ = ["LooseCaptions", "Skipped", "file_stem", "read_videos"]


def read_videos(path: Path | str) -> Iterator[VideoFacts | LooseCaptions | Skipped]:
    """Everything in a file or folder, one item at a time.

    Raises InputError for a file that is unreadable or past a limit. Inside a folder, such a file is skipped.
    """
    path = Path(path)
    if path.is_dir():
        yield from read_folder(path)
        return
    file = OpenFile(path)
    kind = kind_of(file)
    if kind == "captions":
        yield loose_captions(Track.of(path), read_captions(file))
    else:
        yield from read_listing(file, kind, tracks_beside(path))
