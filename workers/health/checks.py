"""What `tagtide doctor` checks. Each check says what it found, or raises an error that names the fix."""

from datetime import timedelta
from functools import partial
from pathlib import Path

from sqlalchemy import Connection, exists, select

from ...migrations.upgrade import known_revisions, stored_revision
from ...schema.errors import InputError, TagtideError
from ...schema.records import Trend, Video
from ...schema.tables import channels, marks
from ..context import Context, now
from ..quota import spend
from ..status import read_status

_BEAT_SILENCE = timedelta(minutes=2)
_REFRESH_GAP = timedelta(hours=50)
# Whether the video exists does not matter: any answer but a refusal proves the key.
_ANY_VIDEO = "A" * 11


class NotNeededError(TagtideError):
    """The check does not apply to this set-up."""


def follows_youtube(connection: Connection) -> bool:
    return bool(connection.scalar(select(exists().where(channels.c.live, ~channels.c.paused))))


def check_database(context: Context) -> str:
    url = context.settings.database
    if context.sqlite and not Path(str(url.database)).exists():
        raise NotNeededError(f"The first backfill will create {url.database}.")
    with context.read() as connection:
        stored_revision(connection)
        version = ".".join(map(str, connection.dialect.server_version_info or ()))
    if context.sqlite:
        return f"SQLite {version} in {url.database}"
    return f"Postgres {version}, database {url.database} on {url.host or 'this machine'}"


def check_schema(context: Context) -> str:
    with context.read() as connection:
        stored = stored_revision(connection)
    known = known_revisions()
    if stored is not None and stored not in known:
        raise InputError("A newer tagtide or another program made the tables: upgrade tagtide here.")
    if stored != known[-1]:
        state = "are missing" if stored is None else "are of an older tagtide"
        raise InputError(f"The tables {state}: run `tagtide migrate`.")
    return f"Up to date, at revision {stored}"


def check_beat(context: Context) -> str:
    if context.settings.embedded:
        raise NotNeededError("Commands do the work themselves. Run `tagtide refresh --patient` from cron.")
    silence = _since(context, "beat")
    if silence is None or silence > _BEAT_SILENCE:
        raise TagtideError("No beat is ticking, so there is no nightly refresh: start `tagtide beat`.")
    return "Ticking"


def check_refresh(context: Context) -> str:
    with context.read() as connection:
        followed = follows_youtube(connection)
    gap = _since(context, "nightly")
    if gap is None or not followed:
        raise NotNeededError("None has been due yet.")
    if gap > _REFRESH_GAP:
        lasting = "run it daily from cron" if context.settings.embedded else "keep `tagtide beat` running"
        raise TagtideError(f"The last one was {gap.days} days ago: run `tagtide refresh`, and {lasting}.")
    return f"The last one began {gap.total_seconds() / 3600:.1f} hours ago"


def _since(context: Context, mark: str) -> timedelta | None:
    with context.read() as connection:
        moment = connection.scalar(select(marks.c.at).where(marks.c.name == mark))
    return None if moment is None else now() - moment


def check_work(context: Context) -> str:
    status = read_status(context)
    if refused := [pause.reason for pause in status.paused if pause.cause == "credentials"]:
        raise TagtideError(refused[0])
    if status.failures:
        reason = status.failures[0].reason.rstrip(".")
        raise TagtideError(f"Some has failed ({reason}): see `tagtide status`, then run `tagtide retry`.")
    paused = "".join(f"; {pause.service} paused ({pause.cause})" for pause in status.paused)
    return f"{status.done:,} of {status.videos:,} videos done{paused}"


def check_key(context: Context, store_is_ready: bool) -> str:
    """Costs one unit of quota, which goes into the ledger if there is one."""
    settings = context.settings
    if settings.youtube_api_key is None:
        if store_is_ready:
            with context.read() as connection:
                if follows_youtube(connection):
                    raise InputError("Channels are kept current from YouTube: set TAGTIDE_YOUTUBE_API_KEY.")
        raise NotNeededError("TAGTIDE_YOUTUBE_API_KEY is not set, so only files can be read.")
    from ...sources.youtube import YouTube

    YouTube(
        settings.youtube_api_key.get_secret_value(),
        settings.youtube_api_url,
        partial(spend, context) if store_is_ready else lambda units: None,
        settings.request_timeout_seconds,
    ).videos([_ANY_VIDEO])
    return "YouTube accepts it"


def check_ranker(context: Context) -> str:
    from ...ranking.rankers import load_ranker

    name = context.settings.ranker
    try:
        ranker = load_ranker(context.settings.ranking)
        video, model = Video(id="check", title="Baking rye bread", language="en"), ranker.train([])
        ranker.keyphrases(video, model)
        ranker.match_trends(video, (Trend("rye bread", 100),), model, {})
    except (ImportError, OSError) as error:
        raise TagtideError(
            f"`{name}` cannot load ({error}): install what is missing, or reinstall tagtide."
        ) from None
    return f"`{name}` loads and ranks"
