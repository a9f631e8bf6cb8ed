"""Listing a channel's uploads and fetching their metadata from the Data API."""

from collections.abc import Sequence
from functools import cache, partial

from sqlalchemy import Connection, delete, insert, select, update

from ...schema.errors import CredentialsError, PassingError, PermanentError
from ...schema.tables import channels, jobs, listings, videos
from ...sources.references import Reference
from ...sources.youtube import ChannelFacts, YouTube
from ..channels import note_changes, set_columns
from ..context import Context, now
from ..jobs import Kind, of_kind, request, request_ranking, request_training
from ..leases import Lease
from ..lookup import AnyRow
from ..quota import spend
from ..text import storable_name
from ..videos import store_videos
from ..writing.ledger import notice_removals

# Between runs of pages, other channels get their turn.
_PAGES_AT_A_TIME = 10


@cache
def _youtube(context: Context) -> YouTube:
    settings = context.settings
    key = settings.youtube_api_key and settings.youtube_api_key.get_secret_value()
    return YouTube(
        key or None, settings.youtube_api_url, partial(spend, context), settings.request_timeout_seconds
    )


def list_uploads(lease: Lease) -> None:
    context, [name] = lease.context, lease.subjects
    this = listings.c.reference == name
    with context.read() as connection:
        listing = connection.execute(select(listings).where(this)).one()
    if listing.page_token is None and (listing.whole or listing.playlist_id is None):
        if (resolved := _resolve(lease, listing)) is None:
            return
        listing = resolved

    token = listing.page_token
    for _ in range(_PAGES_AT_A_TIME):
        ids, token = _page(context, listing, token)
        with context.write() as connection:
            if not lease.note_progress(connection):
                return
            if not _queue_page(connection, listing, ids):
                token = None
            connection.execute(update(listings).where(this).values(page_token=token))
            if token is None:
                if listing.whole:
                    connection.execute(
                        update(listings).where(this).values(whole=False, listed_whole_at=now())
                    )
                    # This pass also serves the same backfill, if that was started again meanwhile.
                    connection.execute(update(jobs).where(jobs.c.batch_id == lease.id).values(again=False))
                lease.finish(connection, [name])
                return
    with context.write() as connection:
        lease.release(connection, [name])


def _resolve(lease: Lease, listing: AnyRow) -> AnyRow | None:
    context = lease.context
    kind, value = listing.reference.split(":", 1)
    with context.read() as connection:
        known = connection.scalar(select(channels.c.youtube_id).where(channels.c.id == listing.channel_id))
    # Once a channel is known, its id is asked for: a handle can pass to someone else.
    facts = _youtube(context).channel(Reference("channel", known) if known else Reference(kind, value))
    with context.write() as connection:
        if not lease.note_progress(connection):
            return None
        channel_id = _store_channel(connection, facts)
        connection.execute(update(jobs).where(jobs.c.batch_id == lease.id).values(channel_id=channel_id))
        if listing.listed_whole_at is None:  # a backfill, not the night
            set_columns(connection, channel_id, paused=False)
            request_training(connection, [channel_id])
        values = {
            "channel_id": channel_id,
            "page_token": "",  # the pass has begun
            "playlist_id": value if kind == "playlist" else facts.uploads_playlist,
        }
        this = listings.c.reference == listing.reference
        return connection.execute(update(listings).where(this).values(values).returning(listings)).one()


def _page(context: Context, listing: AnyRow, token: str | None) -> tuple[list[str], str | None]:
    if listing.reference.startswith("video:"):
        return [listing.reference.removeprefix("video:")], None
    try:
        return _youtube(context).playlist_page(listing.playlist_id, token)
    except PermanentError as error:
        if not token or isinstance(error, CredentialsError):
            raise
        # The token of an interrupted pass has gone stale, so the next attempt starts from the top.
        with context.write() as connection:
            this = listings.c.reference == listing.reference
            connection.execute(update(listings).where(this).values(page_token=None))
        raise PassingError(str(error)) from None


def _store_channel(connection: Connection, facts: ChannelFacts) -> int:
    title = storable_name(facts.title)
    values = {"title": title, "stated_region": facts.country, "stated_language": facts.language}
    row = connection.execute(select(channels).where(channels.c.key == f"id:{facts.id}")).first()
    if row is None:
        values |= {"key": f"id:{facts.id}", "youtube_id": facts.id}
        made = insert(channels).values(live=True, handle=facts.handle, **values).returning(channels.c.id)
        return int(connection.scalars(made).one())
    set_columns(connection, row.id, live=True, handle=facts.handle, **values)
    if any(getattr(row, name) != value for name, value in values.items()):
        note_changes(connection, [row.id])
        request_ranking(connection, [row.id])
    return int(row.id)


def _queue_page(connection: Connection, listing: AnyRow, ids: Sequence[str]) -> bool:
    """Whether the pass goes on. Uploads come newest first, so a night stops where it meets known ones."""
    known = set(
        connection.scalars(select(videos.c.id).where(videos.c.id.in_(ids), videos.c.fetched_at.is_not(None)))
    )
    first_of_playlist = listing.reference.startswith("playlist:") and listing.listed_whole_at is None
    channel_id = None if first_of_playlist else listing.channel_id
    wanted = [(id_, channel_id) for id_ in ids if listing.whole or id_ not in known]
    request(connection, Kind.METADATA, wanted, revive=listing.listed_whole_at is None)
    return bool(listing.whole) or not known.intersection(ids[-1:])


def fetch_metadata(lease: Lease) -> None:
    context, started = lease.context, now()
    found = _youtube(context).videos(lease.subjects)
    with context.write() as connection:
        held = lease.held(connection)
        stored_at = dict(
            connection.execute(select(videos.c.id, videos.c.fetched_at).where(videos.c.id.in_(held))).all()
        )
        owners = channels.c.key.in_({f"id:{video.channel_id}" for video in found})
        followed = set(connection.scalars(select(channels.c.youtube_id).where(owners)))
        # Only a backfill brings in channels. Otherwise a playlist would bring back one that was forgotten.
        backfilled = {job.subject for job in lease.jobs if job.channel_id is None}
        facts = [
            video
            for video in found
            if video.id in held
            and (video.id in stored_at or video.id in backfilled or video.channel_id in followed)
            and (stored_at.get(video.id) or started) <= started
        ]
        notice_removals(connection, {video.id: video.tags or () for video in facts})
        stored = store_videos(connection, facts, fetched_at=started)
        theirs = channels.c.id.in_(set(stored.channel_of.values()))
        connection.execute(update(channels).where(theirs, ~channels.c.live).values(live=True))
        untrained = connection.scalars(
            select(channels.c.id).where(theirs, channels.c.model_id.is_(None))
        ).all()
        request_training(connection, untrained, revive=False)
        request_training(connection, [id_ for video, id_ in stored.channel_of.items() if video in backfilled])
        if context.settings.captions != "off":
            _queue_captions(connection, list(stored.channel_of))

        gone = videos.c.id.in_(held - {video.id for video in found}) & videos.c.fetched_at.is_not(None)
        connection.execute(update(videos).where(gone, videos.c.gone_at.is_(None)).values(gone_at=started))
        # This answer is as fresh as any that was asked for meanwhile.
        connection.execute(delete(jobs).where(jobs.c.batch_id == lease.id))
        lease.finish(connection, ())


def _queue_captions(connection: Connection, ids: Sequence[str]) -> None:
    queued = select(jobs.c.subject).where(of_kind(Kind.CAPTIONS), jobs.c.subject.in_(ids))
    unasked = (
        select(videos.c.id, videos.c.channel_id)
        .join(channels)
        .where(videos.c.id.in_(ids), videos.c.id.not_in(queued), ~channels.c.paused)
        .where(videos.c.captions.is_(None), videos.c.broadcast.is_(None))
    )
    request(connection, Kind.CAPTIONS, [(id_, channel_id) for id_, channel_id in connection.execute(unasked)])
