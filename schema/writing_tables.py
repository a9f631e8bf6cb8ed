"""The history of writes to YouTube, which is also the list of those still to do."""

from enum import StrEnum

from sqlalchemy import Column, Double, ForeignKey, Index, Integer, Table, Text, text

from .columns import Key, Moment, Strings
from .tables import metadata


class Action(StrEnum):
    ADD = "add"
    REMOVE = "remove"


class WriteState(StrEnum):
    WAITING = "waiting"
    SENDING = "sending"  # a request may have reached YouTube: only reading the video can tell
    SENT = "sent"  # YouTube has accepted it, and it has yet to be read back
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


OPEN_STATES = (WriteState.WAITING, WriteState.SENDING, WriteState.SENT)

# No foreign key to the video: its history outlives it.
writes = Table(
    "writes",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("channel_id", Integer, ForeignKey("channels.id", ondelete="CASCADE"), nullable=False),
    Column("video_id", Key, nullable=False),
    Column("run", Integer, nullable=False),  # numbers the `apply` or `undo` command that asked for it
    Column("action", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("value", Double, nullable=False, server_default=text("0")),  # the highest goes first
    Column("wanted", Strings, nullable=False),  # to add or remove, best first
    Column("sent", Strings, nullable=False, server_default="[]"),  # those that the request added or removed
    Column("changed", Strings, nullable=False, server_default="[]"),  # those for which that had effect
    Column("held", Strings, nullable=False, server_default="[]"),  # added here, and not removed since
    Column("tags_before", Strings, nullable=False, server_default="[]"),  # stored before the request is sent
    Column("tags_after", Strings, nullable=False, server_default="[]"),
    Column("notes", Strings, nullable=False, server_default="[]"),
    Column("attempts", Integer, nullable=False, server_default=text("0")),
    # Grows with each change of the row, so that a worker that was overtaken changes nothing.
    Column("version", Integer, nullable=False, server_default=text("0")),
    Column("requested_at", Moment, nullable=False),
    Column("sent_at", Moment),
    Column("finished_at", Moment),
    Index(None, "channel_id", "state"),
    Index(None, "video_id"),
    Index(None, "run"),
    sqlite_autoincrement=True,
)
