"""Getting a channel's grant, and going on with what waited for it."""

from collections.abc import Callable
from pathlib import Path

import msgspec
from sqlalchemy import select

from ...schema.errors import CredentialsError, InputError
from ...schema.tables import channels, jobs
from ...sources.consent import ask_for_grant
from ...sources.grant import AccessTokens
from ...sources.youtube import ChannelFacts
from ..context import Context
from ..jobs import Kind, of_kind, revive
from ..lookup import AnyRow
from .grants import save_grant
from .owners import client


def log_in(
    context: Context,
    client_file: Path | None,
    expected: AnyRow | None,
    *,
    browser: bool,
    ask: Callable[[str], str],
) -> tuple[ChannelFacts, Path]:
    """The grant is filed under the channel that YouTube says it is for, whichever was meant."""
    settings = context.settings
    if (client_file := client_file or settings.oauth_client_file) is None:
        raise InputError(
            'Logging in needs an OAuth client: create one of the type "Desktop app" at '
            "https://console.cloud.google.com/apis/credentials, and give its JSON with --client-file."
        )
    timeout = settings.request_timeout_seconds
    grant = ask_for_grant(client_file.read_bytes(), timeout, browser=browser, ask=ask)
    tokens = AccessTokens(grant, "run `tagtide login` again", timeout)
    channel = client(context, tokens).channel()
    if channel is None:
        raise CredentialsError(
            "That Google account has no YouTube channel; log in again and choose the channel."
        )
    if expected and expected.youtube_id not in (None, channel.id):
        raise CredentialsError(
            f"You chose {channel.title}, not {expected.title}, so nothing was stored; "
            f"log in again and choose {expected.title}."
        )
    path = save_grant(settings, channel.id, msgspec.json.encode(grant))
    with context.write() as connection:
        theirs = select(channels.c.id).where(
            (channels.c.youtube_id == channel.id) | channels.c.youtube_id.is_(None)
        )
        kinds = (Kind.WRITE, Kind.CAPTIONS) if settings.captions == "official" else (Kind.WRITE,)
        revive(connection, of_kind(*kinds) & jobs.c.channel_id.in_(theirs))
    return channel, path
