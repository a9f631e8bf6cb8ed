"""Public channels, playlists and videos, read with an API key."""

import re
from collections.abc import Callable, Sequence
from typing import Literal

from msgspec import Struct, field

from ..schema.errors import CredentialsError, NotFoundError
from ..schema.records import VideoFacts
from .data_api import IDS_PER_CALL, DataApi, Page, VideoResource
from .network import TIMEOUT_SECONDS
from .references import Reference

_CHANNEL_FILTERS = {"handle": "forHandle", "user": "forUsername", "channel": "id"}
_BROADCASTS: dict[str, Literal["live", "upcoming"]] = {"live": "live", "upcoming": "upcoming"}
_NO_LANGUAGE = (None, "", "zxx", "und")


class ChannelFacts(Struct, frozen=True):
    id: str
    title: str
    handle: str | None  # with its @
    uploads_playlist: str
    country: str | None
    language: str | None


class _ChannelSnippet(Struct, rename="camel"):
    title: str = ""
    custom_url: str = ""
    country: str | None = None
    default_language: str | None = None


class _ChannelDetails(Struct, rename="camel"):
    related_playlists: dict[str, str] = {}


class ChannelResource(Struct, rename="camel"):
    id: str
    snippet: _ChannelSnippet = field(default_factory=_ChannelSnippet)
    content_details: _ChannelDetails = field(default_factory=_ChannelDetails)

    def facts(self) -> ChannelFacts:
        snippet = self.snippet
        return ChannelFacts(
            id=self.id,
            title=snippet.title or self.id,
            handle=snippet.custom_url if snippet.custom_url.startswith("@") else None,
            uploads_playlist=self.content_details.related_playlists.get("uploads") or f"UU{self.id[2:]}",
            country=snippet.country,
            language=snippet.default_language,
        )


class _EntryDetails(Struct, rename="camel"):
    video_id: str


class _Entry(Struct, rename="camel"):
    content_details: _EntryDetails


class _Owner(Struct, rename="camel"):
    channel_id: str


class _Playlist(Struct):
    snippet: _Owner


def video_facts(video: VideoResource) -> VideoFacts:
    snippet = video.snippet
    # Tags are written in the language of the title. The audio language is also the less reliable of the
    # two, since YouTube sets it to en-US whenever a tool leaves it out of an update.
    languages = (snippet.default_language, snippet.default_audio_language)
    return VideoFacts(
        id=video.id,
        title=snippet.title,
        description=snippet.description,
        channel_id=snippet.channel_id,
        channel=snippet.channel_title,
        category=int(snippet.category_id)
        if snippet.category_id and snippet.category_id.isdecimal()
        else None,
        published_at=snippet.published_at,
        language=next((language for language in languages if language not in _NO_LANGUAGE), None),
        tags=snippet.tags,
        broadcast=_BROADCASTS.get(snippet.live_broadcast_content, "none"),
    )


class YouTube:
    """`spend` is told the quota units of each request before it is sent, and may raise to prevent it."""

    def __init__(
        self,
        api_key: str | None,
        api_url: str | None = None,
        spend: Callable[[int], None] = lambda units: None,
        timeout: float = TIMEOUT_SECONDS,
    ) -> None:
        api_key = (api_key or "").strip()
        if not api_key:
            raise CredentialsError("Reading from YouTube needs an API key; set TAGTIDE_YOUTUBE_API_KEY.")
        if not re.fullmatch(r"[!-~]+", api_key):
            raise CredentialsError(
                "TAGTIDE_YOUTUBE_API_KEY holds characters that no key has; copy the key again."
            )
        self._api = DataApi({"x-goog-api-key": api_key}, api_url, spend, timeout)

    def channel(self, reference: Reference) -> ChannelFacts:
        """The channel that is named, or that owns the playlist or video, which costs a second unit."""
        if reference.kind in _CHANNEL_FILTERS:
            lookup = {_CHANNEL_FILTERS[reference.kind]: reference.value}
        else:
            lookup = {"id": self._owner(reference)}
        page = self._api.call(
            "channels.list", Page[ChannelResource], 1, part="snippet,contentDetails", **lookup
        )
        if not page.items:
            raise NotFoundError(
                f"YouTube has no channel {reference.value}; copy the @handle from the channel's page."
            )
        return page.items[0].facts()

    def _owner(self, reference: Reference) -> str:
        page = self._api.call(f"{reference.kind}s.list", Page[_Playlist], part="snippet", id=reference.value)
        if not page.items:
            raise NotFoundError(
                f"The {reference.kind} {reference.value} does not exist or is private; check its address."
            )
        return page.items[0].snippet.channel_id

    def playlist_page(self, playlist_id: str, token: str | None = None) -> tuple[list[str], str | None]:
        """Up to 50 video ids and the next page's token. Private and deleted videos can be among them."""
        try:
            page = self._api.call(
                "playlistItems.list",
                Page[_Entry],
                part="contentDetails",
                playlistId=playlist_id,
                maxResults=IDS_PER_CALL,
                pageToken=token or None,
            )
        except NotFoundError:
            if playlist_id.startswith("UU") and not token:
                return [], None  # a channel without uploads has no uploads playlist
            raise NotFoundError(
                f"The playlist {playlist_id} does not exist or is private; check its address."
            ) from None
        ids = dict.fromkeys(entry.content_details.video_id for entry in page.items)
        return list(ids), page.next_page_token or None

    def videos(self, ids: Sequence[str]) -> list[VideoFacts]:
        """One unit for up to 50 ids. A video that is left out is private or deleted."""
        if len(ids) > IDS_PER_CALL:
            raise ValueError(f"at most {IDS_PER_CALL} ids fit into a call")
        if not ids:
            return []
        page = self._api.call("videos.list", Page[VideoResource], part="snippet", id=",".join(ids))
        return [video_facts(video) for video in page.items]
