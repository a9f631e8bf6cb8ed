"""A client that is signed in as the owner of one given channel."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import msgspec

from ...schema.errors import CredentialsError, InputError
from ...sources.grant import AccessTokens, Grant
from ...sources.owner import Owner
from ...sources.youtube import ChannelFacts
from .. import quota
from ..context import Context
from ..lookup import AnyRow
from .grants import grant_paths, no_login


@dataclass
class _Login:
    tokens: AccessTokens
    channel: ChannelFacts | None = None  # YouTube's word, not the file's name


def client(context: Context, tokens: AccessTokens) -> Owner:
    def spend(units: int) -> None:
        # A write has to be checked even if it took the last units above the reserve.
        quota.spend(context, units, keep_reserve=units > 1)

    settings = context.settings
    return Owner(tokens, settings.youtube_api_url, spend, settings.request_timeout_seconds)


@lru_cache(maxsize=256)
def _login(grant: Grant, renewal: str, timeout: float) -> _Login:
    return _Login(AccessTokens(grant, renewal, timeout))


def _open(context: Context, path: Path) -> tuple[Owner, Callable[[], ChannelFacts]]:
    """The file is read each time, so a worker sees a new login, or a logout, at once."""
    try:
        grant = msgspec.json.decode(path.read_text(encoding="utf-8-sig"), type=Grant)
    except OSError as error:
        raise CredentialsError(
            f"Cannot read the login {path} ({error.strerror}); check the file, or run `tagtide login`."
        ) from None
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise CredentialsError(f"{path} is not Google's authorized-user JSON; run `tagtide login`.") from None
    renewal = (
        "run `tagtide login` to renew it, and publish the OAuth consent screen if it is in Testing, "
        "where logins last 7 days"
    )
    login = _login(grant, renewal, context.settings.request_timeout_seconds)
    owner = client(context, login.tokens)

    def whose() -> ChannelFacts:
        login.channel = login.channel or owner.channel()
        if login.channel is None:
            raise CredentialsError(f"The login {path} is for no YouTube channel; run `tagtide login`.")
        return login.channel

    return owner, whose


def owner_of(context: Context, channel: AnyRow, video_ids: Sequence[str]) -> tuple[Owner, str]:
    """The client, and YouTube's id of the channel. If that is not stored, `video_ids` reveal it."""
    youtube_id = channel.youtube_id or _uploader(context, channel, video_ids)
    paths = grant_paths(context.settings, youtube_id)
    if not paths:
        raise no_login(context.settings, channel)
    owner, whose = _open(context, paths[0])
    if (actual := whose()).id != youtube_id:
        raise CredentialsError(
            f"The login {paths[0]} is for {actual.title}, not {channel.title}; "
            f"run `tagtide login` and choose {channel.title}."
        )
    return owner, youtube_id


def _uploader(context: Context, channel: AnyRow, video_ids: Sequence[str]) -> str:
    """Any login can read a public video, but a private one shows only to its own."""
    problem: CredentialsError | InputError = no_login(context.settings, channel)
    for path in grant_paths(context.settings, None):
        try:
            for video in _open(context, path)[0].read(video_ids):
                return video.snippet.channel_id
            problem = InputError(
                f"YouTube shows these videos of {channel.title} to no stored login; "
                "check their ids, or run `tagtide login` for their channel."
            )
        except CredentialsError as error:
            problem = error
    raise problem
