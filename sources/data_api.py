"""One paid request to the YouTube Data API, through Google's client."""

from collections.abc import Callable, Mapping
from datetime import datetime
from functools import cache
from typing import Any, Generic, TypeVar

import httplib2
import msgspec
import requests
from googleapiclient.discovery import build
from googleapiclient.errors import HttpError
from msgspec import Struct

from .api_errors import refusal
from .network import TimedSession, garbled, unreachable

IDS_PER_CALL = 50
Item = TypeVar("Item")


class Page(Struct, Generic[Item], rename="camel"):
    kind: str  # required, so that a bare {} does not pass for "these videos are gone"
    items: list[Item] = []
    next_page_token: str | None = None


class Snippet(Struct, frozen=True, rename="camel"):
    title: str
    channel_id: str
    channel_title: str | None = None
    description: str = ""
    tags: tuple[str, ...] = ()
    category_id: str | None = None
    published_at: datetime | None = None
    default_language: str | None = None
    default_audio_language: str | None = None
    live_broadcast_content: str = "none"


class VideoResource(Struct, frozen=True):
    id: str
    snippet: Snippet


class _Transport:
    """Takes the place of httplib2, which sends a request again, unasked, when a connection drops.

    Credentials go in a header and only at this last step, so Google's client never has them to log.
    """

    def __init__(self, timeout: float, credentials: Mapping[str, str]) -> None:
        self._session = TimedSession(timeout)
        self._credentials = credentials

    def _sign(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers.update(self._credentials)
        return request

    def request(
        self, uri: str, method: str, body: str | None, headers: dict[str, str]
    ) -> tuple[httplib2.Response, bytes]:
        # A redirect would carry the key to another host.
        reply = self._session.request(
            method, uri, data=body, headers=headers, auth=self._sign, allow_redirects=False
        )
        return httplib2.Response({"status": str(reply.status_code)}), reply.content


@cache
def _service(api_url: str | None) -> Any:
    """Builds requests only. It opens no socket, so forks and threads can share it."""
    endpoint = {"api_endpoint": api_url.rstrip("/") + "/"} if api_url else None
    return build("youtube", "v3", http=httplib2.Http(), static_discovery=True, client_options=endpoint)


@cache
def _collection(api_url: str | None, name: str) -> Any:
    # Google's client renders the documentation of every method each time it is asked for a collection.
    return getattr(_service(api_url), name)()


class DataApi:
    def __init__(
        self,
        credentials: Mapping[str, str],
        api_url: str | None,
        spend: Callable[[int], None],
        timeout: float,
    ) -> None:
        self._transport = _Transport(timeout, credentials)
        self._api_url = api_url
        self._spend = spend

    def call(self, method: str, shape: type[Item], units: int = 1, **parameters: Any) -> Item:
        try:
            return msgspec.json.decode(self.download(method, units, **parameters), type=shape)
        except (msgspec.DecodeError, UnicodeDecodeError):
            raise garbled("YouTube") from None

    def download(self, method: str, units: int, **parameters: Any) -> bytes:
        collection, action = method.split(".")
        request = getattr(_collection(self._api_url, collection), action)(**parameters)
        request.postproc = lambda _reply, content: content
        self._spend(units)
        try:
            content: bytes = request.execute(http=self._transport)
        except HttpError as error:
            raise refusal(error.status_code, error.content) from None
        except OSError as error:
            raise unreachable("YouTube", error) from None
        return content
