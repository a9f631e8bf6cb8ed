"""What only a channel's owner may do: write tags, and download captions."""

import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

from msgspec import Struct

from ..schema.errors import PassingError
from ..schema.transcript import Transcript
from .api_errors import AccessRefusedError
from .caption_choice import best_tracks
from .data_api import DataApi, Page, Snippet, VideoResource
from .grant import AccessTokens
from .network import garbled
from .youtube import ChannelFacts, ChannelResource

UPDATE_UNITS = 50
_CAPTION_LIST_UNITS = 50
_CAPTION_DOWNLOAD_UNITS = 200
CAPTION_UNITS = _CAPTION_LIST_UNITS + _CAPTION_DOWNLOAD_UNITS
FRESH_SECONDS = 10.0
Result = TypeVar("Result")


class StaleReadingError(PassingError):
    """The write was not sent, since the video may have been edited after it was read."""


class Reading(NamedTuple):
    """A video as it was at one moment."""

    id: str
    snippet: Snippet
    at: float  # wall time, which also runs while a machine sleeps


class _TrackSnippet(Struct, rename="camel"):
    language: str
    track_kind: str = "standard"
    is_draft: bool = False
    status: str = "serving"


class _Track(Struct):
    id: str
    snippet: _TrackSnippet

    @property
    def language_code(self) -> str:
        return self.snippet.language

    @property
    def is_generated(self) -> bool:
        return self.snippet.track_kind.lower() == "asr"

    @property
    def is_whole(self) -> bool:
        """A forced track holds only the odd line in a foreign language."""
        snippet = self.snippet
        return snippet.status == "serving" and not snippet.is_draft and snippet.track_kind != "forced"


class Owner:
    def __init__(
        self, tokens: AccessTokens, api_url: str | None, spend: Callable[[int], None], timeout: float
    ) -> None:
        self._tokens = tokens
        self._api_url = api_url
        self._spend = spend
        self._timeout = timeout

    def _signed(
        self, call: Callable[[DataApi], Result], spend: Callable[[int], None] | None = None
    ) -> Result:
        def attempt() -> Result:
            credentials = {"Authorization": f"Bearer {self._tokens.current()}"}
            return call(DataApi(credentials, self._api_url, spend or self._spend, self._timeout))

        try:
            return attempt()
        except AccessRefusedError:
            self._tokens.discard()
            return attempt()

    def channel(self) -> ChannelFacts | None:
        """The channel that the grant is for. A Google account need not have one."""
        page = self._signed(
            lambda api: api.call("channels.list", Page[ChannelResource], part="snippet", mine=True)
        )
        return page.items[0].facts() if page.items else None

    def read(self, ids: Sequence[str]) -> list[Reading]:
        """The channel's private videos are among them."""
        page = self._signed(
            lambda api: api.call("videos.list", Page[VideoResource], part="snippet", id=",".join(ids))
        )
        return [Reading(video.id, video.snippet, time.time()) for video in page.items if video.id in ids]

    def write_tags(self, video: Reading, tags: Sequence[str], audio_language: str) -> Snippet:
        """Replace the tags and send all else back as read, since YouTube erases what an update leaves out.

        `audio_language` is for a video that states none, which YouTube would otherwise mark as en-US.
        """
        read = video.snippet
        snippet: dict[str, Any] = {
            "title": read.title,
            "description": read.description,
            "categoryId": read.category_id,
            "defaultAudioLanguage": read.default_audio_language or audio_language,
            "tags": list(tags),
        }
        if read.default_language:
            snippet["defaultLanguage"] = read.default_language

        def spend_if_fresh(units: int) -> None:
            self._spend(units)
            # Last of all, since spending waits for the database.
            if time.time() - video.at > FRESH_SECONDS:
                raise StaleReadingError("Too much time passed between reading and writing; try again.")

        body = {"id": video.id, "snippet": snippet}
        return self._signed(
            lambda api: api.call("videos.update", VideoResource, UPDATE_UNITS, part="snippet", body=body),
            spend_if_fresh,
        ).snippet

    def captions(self, video_id: str, language: str | None) -> tuple[Transcript, str] | None:
        """Only the best track is tried, since each download costs a fiftieth of the day's quota."""
        from .files.captions import timed_transcript  # brings every file reader with it

        listed = self._signed(
            lambda api: api.call(
                "captions.list", Page[_Track], _CAPTION_LIST_UNITS, part="snippet", videoId=video_id
            )
        )
        tracks = best_tracks((track for track in listed.items if track.is_whole), language)
        if not tracks:
            return None
        content = self._signed(
            lambda api: api.download(
                "captions.download", _CAPTION_DOWNLOAD_UNITS, id=tracks[0].id, tfmt="srt"
            )
        )
        transcript = timed_transcript(content.decode("utf-8-sig", "replace"))
        if transcript is None:
            raise garbled("YouTube")
        return (transcript, tracks[0].language_code) if transcript.text else None
