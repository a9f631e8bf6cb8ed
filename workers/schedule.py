"""The nightly refresh. It queues jobs and prunes in one transaction, so it happens whole or not at all."""

import logging
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from sqlalchemy import Connection, Select, delete, func, or_, select, true, update

from ..ranking.rankers import ranker_version
from ..schema.tables import channels, jobs, listings, marks, models, quota_days, snapshots, videos
from .channels import count_videos, note_changes
from .context import Context, now
from .jobs import (
    FETCHING,
    Condition,
    Kind,
    of_kind,
    request,
    request_for_videos,
    request_training,
    revive,
)
from .leases import MOST_ATTEMPTS
from .quota import NIGHTLY_SHARE, VIDEOS_PER_UNIT
from .settings import Settings
from .snapshots import Snapshots, request_lookups
from .sql import chunks, insert_for, upsert

log = logging.getLogger(__name__)

TICK_SECONDS = 2
_KEPT_WHEN_GONE = timedelta(days=30)
# YouTube's data has to be refreshed within 30 days. This leaves ten for outages and spent quota.
_METADATA_OVERDUE = timedelta(days=20)
# A video that was private for a while appears in the middle of the uploads.
_WHOLE_LISTING_EVERY = timedelta(days=7)
_CAPTIONS_MAY_COME = timedelta(days=14)
_OLD_CAPTION_CHECKS = 25  # a channel and night
_HISTORY = timedelta(days=90)
# Tonight's run may come a little earlier in the day than last week's training did.
_SLACK = timedelta(hours=12)


def last_slot(settings: Settings, moment: datetime) -> datetime:
    """When the latest refresh was due."""
    today = moment.astimezone(settings.time_zone).date()
    days = (today, today - timedelta(days=1), today - timedelta(days=2))
    slots = (datetime.combine(day, settings.refresh_time, settings.time_zone).astimezone(UTC) for day in days)
    return next(slot for slot in slots if slot <= moment)


def start_clock(connection: Connection) -> None:
    """A new store needs no refresh before its first night."""
    connection.execute(
        insert_for(connection, marks).values(name="nightly", at=now()).on_conflict_do_nothing()
    )


def tick(context: Context) -> None:
    """However many beats there are, and however many nights were missed, the refresh runs once."""
    with context.write() as connection:
        upsert(connection, marks, [{"name": "beat", "at": now()}])
        last = connection.scalar(select(marks.c.at).where(marks.c.name == "nightly"))
        if last is None or last < last_slot(context.settings, now()):
            refresh(connection, context.settings)


def beat_is_silent(context: Context) -> bool:
    with context.read() as connection:
        last = connection.scalar(select(marks.c.at).where(marks.c.name == "beat"))
    return last is None or now() - last > timedelta(seconds=5 * TICK_SECONDS)


def refresh(
    connection: Connection, settings: Settings, channel_id: int | None = None, *, retrain: bool = False
) -> None:
    chosen = true() if channel_id is None else channels.c.id == channel_id
    if channel_id is None:
        upsert(connection, marks, [{"name": "nightly", "at": now()}])
        _prune(connection)
    current = select(channels.c.id).where(chosen, ~channels.c.paused)
    live = current.where(channels.c.live)
    drop_switched_off(connection, settings)
    revive(connection, of_kind(*FETCHING) & (jobs.c.attempts >= MOST_ATTEMPTS) & _of(current))
    _queue_listings(connection, listings.c.channel_id.in_(live))
    _queue_metadata(
        connection,
        settings,
        videos.c.channel_id.in_(live),
        videos.c.channel_id.in_(select(channels.c.id).where(chosen)),
    )
    if settings.captions != "off":
        _queue_captions(connection, videos.c.channel_id.in_(live))
    if settings.trends == "on":
        # Lookups that no channel needs any more must not stay listed as failures.
        connection.execute(delete(jobs).where(of_kind(Kind.TRENDS), jobs.c.failed, _of(current)))
        request_lookups(connection, connection.scalars(live).all(), nightly=True)
    age = timedelta() if retrain else timedelta(days=settings.retrain_days) - _SLACK
    request_training(
        connection, needing_training(connection, settings, chosen & ~channels.c.paused, now() - age)
    )
    log.info("refresh queued", extra={"channel": channel_id})


def _of(channel_ids: Select[int]) -> Condition:
    return jobs.c.channel_id.in_(channel_ids) | jobs.c.channel_id.is_(None)


def needing_training(
    connection: Connection, settings: Settings, which: Condition, trained_before: datetime | None
) -> Sequence[int]:
    """Channels with no usable model, or whose model predates `trained_before` and has something to learn."""
    needs = [models.c.id.is_(None), models.c.ranker_version != ranker_version(settings.ranking)]
    if trained_before:
        needs.append(
            (channels.c.revision != channels.c.trained_revision) & (models.c.trained_at <= trained_before)
        )
    query = select(channels.c.id).outerjoin(models, models.c.id == channels.c.model_id)
    return connection.scalars(query.where(which, or_(*needs))).all()


def drop_switched_off(connection: Connection, settings: Settings) -> None:
    off = [
        kind
        for kind, setting in ((Kind.CAPTIONS, settings.captions), (Kind.TRENDS, settings.trends))
        if setting == "off"
    ]
    connection.execute(delete(jobs).where(of_kind(*off)))


def _queue_listings(connection: Connection, theirs: Condition) -> None:
    theirs &= ~listings.c.reference.startswith("video:")
    old = listings.c.listed_whole_at < now() - _WHOLE_LISTING_EVERY + _SLACK
    # A playlist's new videos can be anywhere in it.
    connection.execute(
        update(listings).where(theirs, old | listings.c.reference.startswith("playlist:")).values(whole=True)
    )
    wanted = connection.execute(select(listings.c.reference, listings.c.channel_id).where(theirs))
    request(connection, Kind.LIST, [(reference, channel_id) for reference, channel_id in wanted])


def _queue_metadata(
    connection: Connection, settings: Settings, current: Condition, paused_too: Condition
) -> None:
    """As many videos as a share of the quota covers, longest unseen first, and all that are overdue."""
    affordable = int(settings.daily_quota * NIGHTLY_SHARE) * VIDEOS_PER_UNIT
    oldest = (
        select(videos.c.id).where(current, videos.c.fetched_at.is_not(None)).order_by(videos.c.fetched_at)
    )
    overdue = paused_too & (videos.c.fetched_at < now() - _METADATA_OVERDUE)
    request_for_videos(
        connection, Kind.METADATA, videos.c.id.in_(oldest.limit(affordable).correlate(None)) | overdue
    )


def _queue_captions(connection: Connection, theirs: Condition) -> None:
    theirs &= videos.c.broadcast.is_(None) & videos.c.gone_at.is_(None)
    absent = theirs & (videos.c.captions == "none")
    place = func.row_number().over(partition_by=videos.c.channel_id, order_by=videos.c.captions_checked_at)
    queue = select(videos.c.id, place.label("place")).where(absent).subquery()
    wanted = or_(
        theirs & videos.c.captions.is_(None) & videos.c.fetched_at.is_not(None),
        absent & (videos.c.published_at > now() - _CAPTIONS_MAY_COME),
        videos.c.id.in_(select(queue.c.id).where(queue.c.place <= _OLD_CAPTION_CHECKS)),
    )
    request_for_videos(connection, Kind.CAPTIONS, wanted)


def _prune(connection: Connection) -> None:
    expired = (videos.c.gone_at < now() - _KEPT_WHEN_GONE) & ~videos.c.from_file
    dropped = connection.execute(
        delete(videos).where(expired).returning(videos.c.id, videos.c.channel_id)
    ).all()
    for chunk in chunks(row.id for row in dropped):
        connection.execute(
            delete(jobs).where(of_kind(Kind.METADATA, Kind.CAPTIONS, Kind.RANK), jobs.c.subject.in_(chunk))
        )
    lost = Counter(row.channel_id for row in dropped)
    note_changes(connection, lost)
    count_videos(connection, {channel_id: -number for channel_id, number in lost.items()})
    connection.execute(delete(snapshots).where(~snapshots.c.current, snapshots.c.taken_at < now() - _HISTORY))
    drop_unused_keywords(connection, now() - _HISTORY)
    connection.execute(delete(quota_days).where(quota_days.c.day < (now() - _HISTORY).date()))


def drop_unused_keywords(connection: Connection, taken_before: datetime) -> None:
    topics = {
        topic
        for some in connection.scalars(select(channels.c.topics).where(channels.c.live))
        for topic in some
    }
    unused = [
        k.subject for k in Snapshots(connection).newest if k.origin == "keyword" and k.subject not in topics
    ]
    for chunk in chunks(unused):
        theirs = (snapshots.c.origin == "keyword") & snapshots.c.subject.in_(chunk)
        connection.execute(delete(snapshots).where(theirs, snapshots.c.taken_at <= taken_before))
