"""The videos inside JSON: plain objects, Data API replies, and yt-dlp's info files."""

from collections.abc import Iterator
from typing import Any

from .columns import layout_of
from .json_values import JsonValues
from .results import Record, Skipped
from .text import OpenFile

_WRAPPERS = ("items", "videos", "entries", "data", "results", "records", "rows")
_UNAVAILABLE = ("Private video", "Deleted video", "[Private video]", "[Deleted video]")
# yt-dlp's "subtitles" and "url" hold download addresses, so only these are read.
_YT_DLP_FIELDS = (
    *("id", "title", "description", "channel_id", "channel", "uploader", "categories", "tags"),
    *("timestamp", "upload_date", "language", "live_status", "category", "published_at", "transcript"),
)
MANUAL_TRACKS = "manual caption tracks"


def json_records(file: OpenFile) -> Iterator[Record | Skipped]:
    for item in JsonValues(file.path, file.text()):
        if isinstance(item, Skipped):
            yield item
        else:
            yield from _unwrapped(*item)


def _unwrapped(place: str, value: Any) -> Iterator[Record | Skipped]:
    if isinstance(value, list):
        for number, item in enumerate(value, 1):
            yield from _unwrapped(f"{place}, item {number}", item)
    elif not isinstance(value, dict):
        yield Skipped(place, 'it is not a JSON object; write a video as {"id": …, "title": …}', True)
    elif "_type" in value or "extractor" in value or "automatic_captions" in value:
        yield from _from_yt_dlp(place, value)
    elif (items := _wrapped_list(value)) is not None:
        yield from _unwrapped(place, items)
    elif "snippet" in value or "kind" in value:
        yield _from_data_api(place, value)
    elif _is_keyed_by_id(value):
        for video_id, video in value.items():
            yield Record(f"{place}, key {video_id[:60]!r}", {"id": video_id, **video})
    else:
        yield Record(place, value)


def _wrapped_list(value: dict[str, Any]) -> list[Any] | None:
    if "title" in value and "videos" not in value:
        return None
    return next((value[key] for key in _WRAPPERS if isinstance(value.get(key), list)), None)


def _is_keyed_by_id(value: dict[str, Any]) -> bool:
    return (
        "id" not in value
        and bool(value)
        and all(isinstance(video, dict) and "title" in layout_of(tuple(video)) for video in value.values())
    )


def _part(value: dict[str, Any], name: str) -> dict[str, Any]:
    return part if isinstance(part := value.get(name), dict) else {}


def _from_data_api(place: str, item: dict[str, Any]) -> Record | Skipped:
    snippet = _part(item, "snippet")
    kind = str(_part(item, "id").get("kind") or item.get("kind") or "youtube#video")
    if not kind.startswith("youtube#"):
        return Record(place, item)
    if kind == "youtube#playlistItem" or "resourceId" in snippet:
        if snippet.get("title") in _UNAVAILABLE:
            return Skipped(place, "it is a private or deleted video")
        # The item's own date and channel are those of the playlist, which may be somebody else's.
        details = _part(item, "contentDetails")
        owned = "videoOwnerChannelId" in snippet
        return Record(
            place,
            {
                "id": _part(snippet, "resourceId").get("videoId") or details.get("videoId"),
                "title": snippet.get("title"),
                "description": snippet.get("description"),
                "channel_id": snippet.get("videoOwnerChannelId" if owned else "channelId"),
                "channel": snippet.get("videoOwnerChannelTitle" if owned else "channelTitle"),
                "published_at": details.get("videoPublishedAt"),
            },
        )
    if kind != "youtube#video":
        return Skipped(place, f"it is a {kind[:60]}, not a video")
    if isinstance(
        item.get("id"), dict
    ):  # a search result: its text is HTML, and its description is cut short
        from html import unescape

        title = unescape(str(snippet.get("title") or ""))
        return Record(
            place, {**snippet, "id": item["id"].get("videoId"), "title": title, "description": None}
        )
    return Record(place, {**item, **snippet})


def _from_yt_dlp(place: str, info: dict[str, Any]) -> Iterator[Record | Skipped]:
    if info.get("_type") in ("playlist", "multi_video") or info.get("ie_key") == "YoutubeTab":
        entries = info.get("entries")
        if not isinstance(entries, list) or not entries:
            yield Skipped(place, "it describes a playlist or channel, not a video")
            return
        owner = {key: info.get(key) for key in ("channel", "channel_id")}
        for number, entry in enumerate(entries, 1):
            if isinstance(entry, dict):
                stated = {key: value for key, value in entry.items() if value is not None}
                yield from _from_yt_dlp(f"{place}, entry {number}", owner | stated)
    elif info.get("title") in _UNAVAILABLE:
        yield Skipped(place, "it is a private or deleted video")
    else:
        values = {key: info.get(key) for key in _YT_DLP_FIELDS}
        spoken = [track for track in _part(info, "automatic_captions") if track.endswith("-orig")]
        if not values["language"] and len(spoken) == 1:
            values["language"] = spoken[0].removesuffix("-orig")
        values[MANUAL_TRACKS] = frozenset(map(str.lower, _part(info, "subtitles")))
        yield Record(place, values)
