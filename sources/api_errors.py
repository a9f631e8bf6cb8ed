"""What each refusal of the YouTube Data API means."""

import re
from contextlib import suppress

import msgspec
from msgspec import Struct

from ..schema.errors import (
    CredentialsError,
    NotFoundError,
    PassingError,
    PermanentError,
    QuotaExhaustedError,
    ServiceError,
)


class AccessRefusedError(CredentialsError):
    """The access token was not accepted, so the request had no effect and a new token may do."""


class _Cause(Struct):
    reason: str = ""


class _Error(Struct):
    message: str = ""
    errors: list[_Cause] = []
    details: list[_Cause] = []


class _Reply(Struct):
    error: _Error


_RATE_LIMITS = {"rateLimitExceeded", "userRateLimitExceeded", "RATE_LIMIT_EXCEEDED"}
_BAD_KEY = {"keyInvalid", "keyExpired", "API_KEY_INVALID", "API_KEY_EXPIRED"}
_API_DISABLED = {"accessNotConfigured", "SERVICE_DISABLED"}
_NARROW_GRANT = {"insufficientPermissions", "ACCESS_TOKEN_SCOPE_INSUFFICIENT"}
_GONE = {"channelClosed", "channelSuspended", "playlistItemsNotAccessible"}
_BAD_REQUESTS = {
    "invalidTags": "YouTube refused the tags as too long or invalid; approve fewer or other tags.",
    "invalidTitle": "YouTube refused the video's own title; correct it in YouTube Studio.",
    "invalidDescription": "YouTube refused the video's own description; correct it in YouTube Studio.",
    "invalidCategoryId": "YouTube refused the video's own category; choose another in YouTube Studio.",
    "invalidVideoMetadata": "YouTube refused the video's own details, most often its language; "
    "choose another language, or add the tags, in YouTube Studio.",
    "invalidPageToken": "YouTube no longer knows this page of the playlist; run the backfill again.",
}


def refusal(status: int, content: bytes) -> ServiceError:
    """Quotes only reason codes: Google's messages can repeat the key."""
    error = _Error()
    with suppress(msgspec.DecodeError, UnicodeDecodeError):
        error = msgspec.json.decode(content, type=_Reply).error
    reasons = {cause.reason for cause in error.errors + error.details}
    codes = ", ".join([f"HTTP {status}", *sorted(r for r in reasons if re.fullmatch(r"[A-Za-z_]{1,36}", r))])
    throttled = status == 429 or bool(reasons & _RATE_LIMITS)

    if reasons & {"quotaExceeded", "dailyLimitExceeded"} or (
        throttled and "per day" in error.message.lower()
    ):
        return QuotaExhaustedError("Today's YouTube quota is spent; it resets at midnight Pacific time.")
    if throttled:
        return PassingError("YouTube asks for fewer requests; try again in a few minutes.")
    if status >= 500 or status in (408, 409) or "processingFailure" in reasons:
        return PassingError(f"YouTube had a fault ({codes}); try again later.")
    if reasons & _BAD_KEY:
        return CredentialsError(
            "YouTube does not accept the API key; set TAGTIDE_YOUTUBE_API_KEY to a valid one."
        )
    if reasons & _API_DISABLED:
        return CredentialsError(
            "The YouTube Data API v3 is not enabled for this Google Cloud project; "
            "enable it at https://console.cloud.google.com/apis/library/youtube.googleapis.com."
        )
    if "ipRefererBlocked" in reasons or any(reason.startswith("API_KEY_") for reason in reasons):
        return CredentialsError(
            f"The API key's restrictions forbid this request ({codes}); allow this machine and "
            "the YouTube Data API v3 for the key in the Google Cloud console."
        )
    if reasons & _NARROW_GRANT:
        return CredentialsError("The login lacks the permission youtube.force-ssl; run `tagtide login`.")
    if status == 401:
        return AccessRefusedError(f"YouTube does not accept the login ({codes}); run `tagtide login` again.")
    if not reasons:
        return PassingError(
            f"Something other than the YouTube Data API answered ({codes}); "
            "check the network's proxy and TAGTIDE_YOUTUBE_API_URL."
        )
    if status == 404 or reasons & _GONE:
        return NotFoundError(
            f"YouTube finds no such channel, playlist or video ({codes}); check the address."
        )
    for reason in sorted(reasons & _BAD_REQUESTS.keys()):
        return PermanentError(_BAD_REQUESTS[reason])
    if status == 403:
        return PermanentError(
            f"YouTube forbids the request ({codes}); check that the key or login may make it."
        )
    return PermanentError(f"YouTube refused the request ({codes}); check the video in YouTube Studio.")
