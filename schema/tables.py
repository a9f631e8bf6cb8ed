"""The tables. Deleting a channel's row deletes everything that is stored about it."""

from typing import Any

from sqlalchemy import (
    Boolean,
    Column,
    Date,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    false,
    text,
)

from .columns import Key, Moment, Packed, Strings
from .records import Suggestion, Trend, TrendMatch
from .transcript import Transcript

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)


def _count(name: str) -> Column[int]:
    return Column(name, Integer, nullable=False, server_default=text("0"))


def _flag(name: str) -> Column[bool]:
    return Column(name, Boolean, nullable=False, server_default=false())


def _strings(name: str) -> Column[Any]:
    return Column(name, Strings, nullable=False, server_default="[]")


def _channel(*, nullable: bool = False) -> Column[int]:
    return Column("channel_id", Integer, ForeignKey("channels.id", ondelete="CASCADE"), nullable=nullable)


def _video() -> Column[str]:
    return Column("video_id", Key, ForeignKey("videos.id", ondelete="CASCADE"), primary_key=True)


channels = Table(
    "channels",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("key", Key, nullable=False, unique=True),  # "id:UC…", "name:…" or "file:…"
    Column("youtube_id", Key),
    Column("title", Key, nullable=False, index=True),
    Column("handle", Text),
    Column("region", Text),  # set by the user
    Column("language", Text),
    Column("stated_region", Text),  # as YouTube gives them
    Column("stated_language", Text),
    Column("usual_language", Text),  # the one that most of its videos state
    _strings("always"),
    _strings("never"),
    _flag("live"),  # services may be contacted for it
    _flag("paused"),
    _count("video_count"),
    _count("revision"),  # grows with each change that training could see
    Column("trained_revision", Integer),
    Column("model_id", Integer),  # the live model
    _strings("standing"),  # identities of the tags that are on most of its videos
    _strings("topics"),  # seed keywords for Trends
    sqlite_autoincrement=True,
)

videos = Table(
    "videos",
    metadata,
    Column("id", Key, primary_key=True),
    _channel(),
    Column("title", Text, nullable=False),
    Column("category", Integer),
    Column("published_at", Moment),
    Column("language", Text),
    Column("broadcast", Text),  # "live" or "upcoming" until there is a recording
    Column("captions", Text),  # "present", "none", "failed", or null while nobody has answered
    Column("captions_checked_at", Moment),
    Column("transcript_hash", Text),
    _flag("from_file"),
    Column("fetched_at", Moment),  # when the Data API last gave it
    Column("gone_at", Moment),  # since when the Data API has not
    _count("tag_count"),
    # The next six sum up the merged list, so that pages sort and filter without reading it.
    _flag("only_standing"),  # it has tags, and all are the channel's standing ones
    _count("recommended_count"),
    Column("gain", Double, nullable=False, server_default=text("0")),  # sum of recommended confidences
    Column("recommended_at", Moment),  # when a new recommendation last appeared
    Column("trend", Text),  # the best search that is about it
    Column("ranked_at", Moment),
    _strings("tags"),  # all that are on the video now
    _strings("written"),  # those that tagtide put there
    Column("description", Text, nullable=False, server_default=""),
    Index(None, "channel_id", "id"),
    Index(None, "channel_id", "published_at"),
    Index(None, "channel_id", "gain"),
    Index(None, "channel_id", "recommended_at"),
    Index(None, "channel_id", "only_standing", "tag_count"),
    Index(None, "channel_id", "category"),
    Index(None, "channel_id", "trend"),
)

transcripts = Table(
    "transcripts",
    metadata,
    _video(),
    Column("language", Text),
    Column("transcript", Packed(Transcript), nullable=False),
)

# Each branch's own list, with a fingerprint of the inputs that it was made from.
keyphrase_lists = Table(
    "keyphrase_lists",
    metadata,
    _video(),
    Column("fingerprint", Text, nullable=False),
    Column("entries", Packed(list[Suggestion]), nullable=False),
)

trend_lists = Table(
    "trend_lists",
    metadata,
    _video(),
    Column("fingerprint", Text, nullable=False),
    Column("entries", Packed(list[TrendMatch]), nullable=False),
    Column("note", LargeBinary),  # the ranker's own, which spares it work when only the trends change
)

suggestions = Table(
    "suggestions",
    metadata,
    _video(),
    Column("entries", Packed(list[Suggestion]), nullable=False),
)

# No foreign key to the video: a decision outlives a video that goes private and comes back.
decisions = Table(
    "decisions",
    metadata,
    Column("video_id", Key, primary_key=True),
    Column("identity", Key, primary_key=True),  # tag_identity(tag)
    _channel(),
    Column("tag", Text, nullable=False),
    Column("approved", Boolean, nullable=False),
    _flag("typed"),  # the person's own tag, not a suggestion
    Column("decided_at", Moment, nullable=False),
    Index(None, "channel_id", "approved"),
)

models = Table(
    "models",
    metadata,
    Column("id", Integer, primary_key=True),
    _channel(),
    Column("fingerprint", Text, nullable=False),  # of the ranker and the training set
    Column("ranker_version", Text, nullable=False),
    Column("trained_at", Moment, nullable=False),  # or when it was last found to be current
    Column("content", LargeBinary, nullable=False),
    Index(None, "channel_id"),
    sqlite_autoincrement=True,
)

# One row for each lookup and day. Empty text means "any".
snapshots = Table(
    "snapshots",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("origin", Text, nullable=False),  # "file", "category" or "keyword"
    Column("subject", Key, nullable=False),  # a YouTube category id, a Trends category id or the keyword
    Column("region", Text, nullable=False),
    Column("language", Text, nullable=False),
    Column("taken_at", Moment, nullable=False),
    Column("current", Boolean, nullable=False, index=True),  # the newest of its lookup
    Column("fingerprint", Text, nullable=False),
    Column("trends", Packed(tuple[Trend, ...]), nullable=False),
    Index(None, "origin", "subject", "region", "language", "taken_at"),
)

# What the user asked to have listed: a channel, a playlist or one video.
listings = Table(
    "listings",
    metadata,
    Column("reference", Key, primary_key=True),  # "handle:…", "channel:…", "video:…" and so on
    _channel(nullable=True),
    Column("playlist_id", Text),
    Column("page_token", Text),  # where an interrupted listing goes on
    _flag("whole"),  # this pass goes to the end, not just to the first page of known videos
    Column("listed_whole_at", Moment),
    Index(None, "channel_id"),
)

# Work that is still to do. A row is deleted when it is done.
jobs = Table(
    "jobs",
    metadata,
    Column("kind", Key, primary_key=True),
    Column("subject", Key, primary_key=True),
    _channel(nullable=True),
    Column("due_at", Moment, nullable=False),
    _count("turn"),  # channels take turns, so a large one cannot starve the others
    Column("batch_id", Text),
    _flag("again"),  # its inputs changed after it was claimed
    _flag("patient"),  # a training that waits until all other work of its channel is done
    _flag("failed"),
    _count("attempts"),
    _count("crashes"),
    Column("error", Text),
    Index(None, "kind", "failed", "turn", "channel_id", "subject"),
    Index(None, "channel_id", "kind", "failed"),
    Index(
        None,
        "batch_id",
        sqlite_where=text("batch_id IS NOT NULL"),
        postgresql_where=text("batch_id IS NOT NULL"),
    ),
)

# A lease on some jobs of one kind. Only its holder may store their results.
batches = Table(
    "batches",
    metadata,
    Column("id", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("expires_at", Moment, nullable=False),
    _strings("begun"),  # steps that have started, so that a repeated message does nothing
    _count("running"),  # steps that have not ended: a lease that expires with some has lost its worker
)

# The limits of "youtube", "captions", "trends" and "ranker", shared by all workers.
services = Table(
    "services",
    metadata,
    Column("name", Text, primary_key=True),
    Column("next_call_at", Moment),
    Column("paused_until", Moment),
    Column("cause", Text),  # "blocked", "quota", "credentials" or "setup"
    Column("reason", Text),
    _count("blocks"),  # in a row
)

quota_days = Table(
    "quota_days",
    metadata,
    Column("day", Date, primary_key=True),  # in Pacific time
    _count("used"),
)

# When "beat" last ticked and when the "nightly" refresh last began.
marks = Table(
    "marks",
    metadata,
    Column("name", Text, primary_key=True),
    Column("at", Moment, nullable=False),
)
