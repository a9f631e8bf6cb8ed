"""Top and rising YouTube searches, through pytrends."""

from typing import Any

import requests
from pytrends.exceptions import ResponseError
from pytrends.request import BASE_TRENDS_URL, TrendReq

from ..schema.errors import BlockedError, PassingError, PermanentError
from ..schema.records import Trend
from .network import TIMEOUT_SECONDS, garbled, unreachable
from .trend_pool import combine

_SERVICE = "Google Trends"
_PAST_30_DAYS = "today 1-m"
_BREAKOUT = 5000.0


def _check_status(reply: requests.Response, **_options: Any) -> None:
    """pytrends would parse a refusal that is labelled JavaScript, and trip over one with no label."""
    status = reply.status_code
    if status in (403, 429) or "/sorry/" in reply.headers.get("Location", ""):
        raise BlockedError(
            f"{_SERVICE} throttles this address; wait, or load an export with `tagtide trends import`."
        )
    if status in (400, 404):
        raise PermanentError(
            f"{_SERVICE} refused the lookup (HTTP {status}); check the channel's region, "
            "or load an export with `tagtide trends import`."
        )
    if status >= 400:
        raise PassingError(f"{_SERVICE} had a fault (HTTP {status}); try again later.")


class _Client(TrendReq):  # type: ignore[misc]
    """Sends to an address of its own, where pytrends has one for the whole process."""

    def __init__(self, url: str, timeout: float, language: str, region: str) -> None:
        self._url = url
        # No `retries`: any raises TypeError under urllib3 2. No proxies: a failure would loop forever.
        hooks = {"hooks": {"response": _check_status}}
        super().__init__(hl=language, tz=0, geo=region, timeout=timeout, requests_args=hooks)

    def GetGoogleCookie(self) -> dict[str, str]:  # noqa: N802
        reply = requests.get(f"{self._url}/explore/", params={"geo": self.geo}, timeout=self.timeout)
        # The page's status says nothing: it sets the cookie with a 404 or a 429 too.
        return {cookie.name: cookie.value or "" for cookie in reply.cookies if cookie.name == "NID"}

    def _get_data(self, url: str, **options: Any) -> Any:
        data = super()._get_data(self._url + url.removeprefix(BASE_TRENDS_URL), **options)
        if url == self.RELATED_QUERIES_URL:
            # pytrends raises IndexError unless both the top and the rising list are there.
            data["default"]["rankedList"] += [{}, {}]
        return data


class Trends:
    def __init__(self, url: str | None = None, timeout: float = TIMEOUT_SECONDS) -> None:
        """`url` takes the place of https://trends.google.com/trends, with or without that last part."""
        self._url = (url or BASE_TRENDS_URL).rstrip("/").removesuffix("/trends") + "/trends"
        self._timeout = timeout
        self._client: _Client | None = None

    def related(self, trends_category: int, region: str, language: str, keyword: str = "") -> list[Trend]:
        """One lookup: two requests, and a third for a cookie at first. An empty region is the world."""
        language, region = language or "en", region.upper()
        # Taken out while in use, so that a failure also discards a cookie that may be stale.
        client, self._client = self._client, None
        try:
            client = client or _Client(self._url, self._timeout, language, region)
            client.hl = client.headers["accept-language"] = language
            client.geo = region  # build_payload would keep the last region in place of an empty one
            client.build_payload([keyword], cat=trends_category, timeframe=_PAST_30_DAYS, gprop="youtube")
            found = [_trends(tables) for tables in client.related_queries().values()]
        except OSError as error:
            raise unreachable(_SERVICE, error) from None
        except (ResponseError, LookupError, AttributeError, TypeError, ValueError):
            raise garbled(_SERVICE) from None
        self._client = client
        return list(combine(found))


def _trends(tables: dict[str, Any]) -> list[Trend]:
    top = [Trend(query, popularity=value) for query, value in _rows(tables["top"])]
    return top + [Trend(query, growth=min(value, _BREAKOUT)) for query, value in _rows(tables["rising"])]


def _rows(table: Any) -> list[tuple[str, float]]:
    return [] if table is None else [(str(query), float(value)) for query, value in table.dropna().to_numpy()]
