"""Where logins are kept: one private file for each channel, never the database."""

import os
from pathlib import Path
from tempfile import NamedTemporaryFile
from urllib.parse import quote

from ...schema.errors import CredentialsError
from ..context import Context
from ..lookup import AnyRow
from ..settings import Settings


def grant_path(settings: Settings, youtube_id: str) -> Path:
    # A channel's id can come from a user's file, and so be any text.
    return settings.home / "grants" / f"{quote(youtube_id, safe='')[:200]}.json"


def grant_paths(settings: Settings, youtube_id: str | None) -> list[Path]:
    """The logins that may be a channel's: its own or the fallback, or any if its id is not known."""
    fallback = [settings.oauth_token_file] if settings.oauth_token_file else []
    if youtube_id is None:
        return sorted((settings.home / "grants").glob("*.json")) + fallback
    own = grant_path(settings, youtube_id)
    return [own] if own.exists() else fallback


def no_login(settings: Settings, channel: AnyRow) -> CredentialsError:
    where = "" if settings.embedded else " with the same TAGTIDE_HOME as the network workers"
    return CredentialsError(f"{channel.title} has no login; run `tagtide login`{where}.")


def save_grant(settings: Settings, youtube_id: str, content: bytes) -> Path:
    path = grant_path(settings, youtube_id)
    settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.parent.mkdir(mode=0o700, exist_ok=True)
    # A temporary file is private from its first moment, and the rename cannot leave half a login.
    with NamedTemporaryFile(dir=path.parent, delete=False) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    Path(file.name).replace(path)
    return path


def forget_grant(context: Context, channel: AnyRow) -> bool:
    """Whether there was a login to delete."""
    if channel.youtube_id is None:
        return False
    path = grant_path(context.settings, channel.youtube_id)
    existed = path.exists()
    path.unlink(missing_ok=True)
    return existed
