"""A folder of metadata and captions, such as yt-dlp or Takeout leaves."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Generator, Iterable, Iterator
from pathlib import Path

from msgspec.structs import replace

from ...schema.errors import InputError
from ...schema.records import VideoFacts
from ...schema.transcript import Transcript
from .captions import read_captions
from .fields import NO_VIDEO
from .results import LooseCaptions, Skipped, WrongKindError
from .text import OpenFile, file_stem, file_suffix
from .tracks import Track, ranked_tracks
from .videos import KINDS, Kind, kind_of, listed_videos

Item = VideoFacts | LooseCaptions | Skipped

_CLUTTER = re.compile(r"^\._|^\.\w[\w.-]*$|^~\$|^__MACOSX$|^@eaDir$|\.live_chat\.json$")
_PAPERWORK = re.compile(r"readme|licen[cs]e|notes?|todo|requirements|urls?|archive|cookies?", re.IGNORECASE)


def read_folder(folder: Path) -> Iterator[Item]:
    listings: list[tuple[Path, Kind]] = []
    tracks: list[Track] = []
    problems: list[Skipped] = []
    for path in _files(folder, problems):
        try:
            kind = "json" if _is_info_file(path) else kind_of(OpenFile(path))
        except InputError as error:
            problems.append(_skipped(path, error))
            continue
        if kind == "captions":
            tracks.append(Track.of(path))
        else:
            listings.append((path, kind))
    if not (listings or tracks or problems):
        raise InputError(f"{folder} holds no video lists or captions; yt-dlp needs --write-info-json.")
    yield from problems
    # Fuller sources come last, so that their values are the ones that stay.
    listings.sort(key=lambda listing: _is_info_file(listing[0]))
    shelf = TrackShelf(tracks)
    for path, kind in listings:
        try:
            yield from _without_foreign_json(path, read_listing(OpenFile(path), kind, shelf))
        except InputError as error:
            yield _skipped(path, error)
    yield from _loose(shelf.unclaimed(), among_videos=any(_is_info_file(path) for path, _ in listings))


def tracks_beside(path: Path) -> "TrackShelf":
    """The captions that yt-dlp saved with one info file."""
    if not _is_info_file(path):
        return TrackShelf([])
    others = (other for other in sorted(path.parent.iterdir()) if KINDS.get(file_suffix(other)) == "captions")
    return TrackShelf(track for track in map(Track.of, others) if track.name == _video_name(path))


def loose_captions(track: Track, transcript: Transcript) -> LooseCaptions:
    return LooseCaptions(track.video_id, track.name, track.language, transcript, track.possible_ids)


class TrackShelf:
    """Caption files, found by the id in their name or by the name of the info file beside them."""

    def __init__(self, tracks: Iterable[Track]) -> None:
        self._unclaimed = dict.fromkeys(tracks)
        self._index: dict[str | Path, list[Track]] = defaultdict(list)
        for track in self._unclaimed:
            self._index[track.path.parent / track.name].append(track)
            certain = track.video_id
            for video_id in (certain, track.name) if certain else track.possible_ids:
                self._index[video_id].append(track)

    def claim(self, video_id: str, listing: Path) -> list[Track]:
        if not self._index:
            return []
        found = list(self._index.get(video_id, ()))
        if _is_info_file(listing):
            found += self._index.get(listing.parent / _video_name(listing), ())
        for track in found:
            self._unclaimed.pop(track, None)
        return list(dict.fromkeys(found))

    def unclaimed(self) -> list[Track]:
        return list(self._unclaimed)


def read_listing(file: OpenFile, kind: Kind, shelf: TrackShelf) -> Iterator[VideoFacts | Skipped]:
    for item in listed_videos(file, kind):
        if isinstance(item, Skipped):
            yield item
            continue
        video, manual = item
        tracks = shelf.claim(video.id, file.path)
        if tracks and (best := (yield from _read_best(tracks, video.language, manual))):
            video = replace(video, transcript=best[1])
        yield video


def _read_best(
    tracks: list[Track], language: str | None, manual: Collection[str] | None
) -> Generator[Skipped, None, tuple[Track, Transcript] | None]:
    ranked = ranked_tracks(tracks, language, manual)
    if not ranked:
        reason = (
            f"it is a machine translation; download the video's own language ({language}) with --sub-langs"
        )
        yield Skipped(str(tracks[0].path), reason)
    for track in ranked:
        try:
            return track, read_captions(OpenFile(track.path))
        except InputError as error:
            yield _skipped(track.path, error)
    return None


def _loose(tracks: list[Track], among_videos: bool) -> Iterator[LooseCaptions | Skipped]:
    groups: dict[str | Path, list[Track]] = defaultdict(list)
    for track in tracks:
        is_bare_text = file_suffix(track.path) == ".txt" and not (track.video_id or track.label)
        if is_bare_text and (among_videos or _PAPERWORK.fullmatch(track.name)):
            yield Skipped(
                str(track.path), "it belongs to no video here; name it by itself if it is a transcript"
            )
        else:
            groups[track.video_id or track.path.parent / track.name].append(track)
    for group in groups.values():
        if best := (yield from _read_best(group, None, None)):
            yield loose_captions(*best)


def _without_foreign_json(
    path: Path, items: Iterator[VideoFacts | Skipped]
) -> Iterator[VideoFacts | Skipped]:
    """A folder may hold any program's JSON. That is no error, where a damaged list of videos is."""
    for item in items:
        if isinstance(item, Skipped) and file_suffix(path) == ".json" and item.reason == NO_VIDEO:
            yield Skipped(str(path), "it does not list videos")
            return
        yield item
        break
    yield from items


def _files(folder: Path, problems: list[Skipped]) -> Iterator[Path]:
    def report(error: OSError) -> None:
        problems.append(Skipped(str(error.filename), f"it cannot be read ({error.strerror})", True))

    for parent, folders, names in os.walk(folder, onerror=report):
        folders[:] = sorted(name for name in folders if not _CLUTTER.search(name))
        for name in sorted(names):
            path = Path(parent, name)
            if file_suffix(path) in KINDS and not _CLUTTER.search(name) and path.is_file():
                yield path


def _is_info_file(path: Path) -> bool:
    return path.name.lower().endswith((".info.json", ".info.json.gz"))


def _video_name(info_file: Path) -> str:
    return file_stem(info_file)[: -len(".info")]


def _skipped(path: Path, error: InputError) -> Skipped:
    reason = str(error).removesuffix(".")
    if reason.startswith(f"{path} "):
        reason = "it" + reason.removeprefix(str(path))
    return Skipped(
        str(path), reason.removeprefix(str(path)).lstrip(":, "), not isinstance(error, WrongKindError)
    )
