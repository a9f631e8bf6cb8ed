"""The names under which files hold each field, and tables read by their header."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from itertools import islice

from . import limits
from .results import Record, Skipped, WrongKindError
from .rows import HEADER_REACH, Row, Sheet, read_sheets
from .spreadsheet import from_text
from .text import OpenFile

# Where a file has several names for one field, the earlier wins.
_NAMES = {
    "id": "video id, youtube id, yt id, youtube video id, external video id, id",
    "link": "video url, video link, youtube url, youtube link, webpage url, url, link, content, video,"
    " inhalte, contenido, contenu, conteúdo, contenuti, vídeo, vidéo, контент, コンテンツ, 콘텐츠",
    "title": "video title original, video title, title, video name, videotitel, titel, título del video,"
    " título del vídeo, título do vídeo, título, titre de la vidéo, titre, titolo video, titolo,"
    " название видео, 動画のタイトル, 동영상 제목",
    "description": "video description original, video description, description, desc, beschreibung,"
    " descripción, descrição, descrizione",
    "channel_id": "channel id",
    "channel": "channel, channel title, channel name, uploader",
    "category": "category id, video category id, category, video category, category name, categories",
    "published_at": "published at, video publish timestamp, video publish time, video published at,"
    " publish time, published time, publish date, published date, date published, publication date,"
    " published, published on, timestamp, upload date, uploaded at, uploaded, video create timestamp, date",
    "language": "video audio language, default audio language, audio language, language, lang,"
    " language code, default language, video language",
    "tags": "tags, video tags, keywords, video keywords",
    "transcript": "transcript, video transcript, transcript text, transcription, captions",
    "broadcast": "live broadcast content, live status",
    "suggestion": "suggestion, suggested tag, tag",
    "decision": "decision",
}
_NOT_LETTERS = re.compile(r"[\W_]+")
_FLATTENED = re.compile(r"^(items[./_])?(snippet|content_?details|resource_?id|id(?=\.))[./_]", re.IGNORECASE)
_NUMBERED_TAG = re.compile(r"(video)?tags?\d+")
_FIELDS = {
    _NOT_LETTERS.sub("", name): (field, rank)
    for field, names in _NAMES.items()
    for rank, name in enumerate(names.split(","))
}
NUMBERED_TAGS = "numbered_tags"

Layout = Mapping[str, tuple[str, ...]]


@lru_cache(maxsize=16)
def layout_of(names: tuple[str, ...]) -> Layout:
    """For each field, the names here that hold it, best first."""
    found: dict[str, list[tuple[int, str]]] = {}
    for position, name in enumerate(names):
        key = _NOT_LETTERS.sub("", _FLATTENED.sub("", _FLATTENED.sub("", name)).casefold())
        if key in _FIELDS:
            field, rank = _FIELDS[key]
            found.setdefault(field, []).append((rank, name))
        elif _NUMBERED_TAG.fullmatch(key):
            found.setdefault(NUMBERED_TAGS, []).append((position, name))
    return {field: tuple(name for _, name in sorted(ranked)) for field, ranked in found.items()}


def header_fit(rows: list[list[str]]) -> int:
    return max((len(layout_of(tuple(row))) for row in rows), default=0)


def read_table(file: OpenFile, suits: Callable[[Layout], bool], needs: str) -> Iterator[Record | Skipped]:
    """The rows under the first header that `suits`, in every sheet that has one."""
    found = False
    damaged: list[Skipped] = []
    for sheet in read_sheets(file, header_fit):
        for row in islice(sheet, HEADER_REACH):
            if isinstance(row, Skipped):
                damaged.append(row)
            elif len(row.cells) <= limits.TABLE_COLUMNS and suits(layout_of(tuple(row.cells))):
                found = True
                yield from _records(row, sheet)
                break
    if not found:
        cause = f"{damaged[0].place}: {damaged[0].reason}." if damaged else ""
        raise WrongKindError(
            cause or f"{file.path} has no header row with {needs}; add or rename the columns."
        )


def _records(header: Row, sheet: Sheet) -> Iterator[Record | Skipped]:
    names = header.cells
    layout = layout_of(tuple(names))
    known = {name for group in layout.values() for name in group}
    if repeated := sorted(
        name for name in known - set(layout.get("suggestion", ())) if names.count(name) > 1
    ):
        yield Skipped(header.place, f"two columns are named {repeated[0]!r}; remove or rename one", True)
        return
    columns = [(index, name) for index, name in enumerate(names) if name in known]
    for row in sheet:
        if isinstance(row, Skipped):
            yield row
        elif any(row.cells[len(names) :]) and ", sheet " not in row.place:
            reason = "it has more cells than the header; put quotes around any cell that holds the separator"
            yield Skipped(row.place, reason, True)
        elif row.cells != names:  # files joined end to end repeat their header
            cells, count = row.cells, len(row.cells)
            yield Record(row.place, {name: from_text(cells[i]) if i < count else "" for i, name in columns})
