"""Fetching captions. The dispatcher sets the pace."""

from functools import cache

from sqlalchemy import Connection, delete, select

from ...schema.errors import ServiceError
from ...schema.tables import jobs, transcripts, videos
from ...schema.transcript import Transcript
from ...sources.captions import Captions
from ..channels import note_changes
from ..context import Context, now
from ..inputs import Input, load_inputs
from ..jobs import Kind, of_kind, request
from ..leases import Lease
from ..sql import fingerprint, update_by_id, upsert
from ..videos import storable_transcript


@cache
def _library(context: Context) -> Captions:
    return Captions(context.settings.youtube_web_url, context.settings.request_timeout_seconds)


def _fetch(context: Context, item: Input) -> tuple[Transcript, str] | None:
    # Not the channel's usual language, which is only known after training: that would depend on timing.
    language = item.video.language or item.channel.stated_language
    if context.settings.captions == "official":
        from ..writing import official_captions

        return official_captions.fetch(context, item.channel.id, item.row.id, language)
    return _library(context).fetch(item.row.id, language)


def fetch_captions(lease: Lease) -> None:
    context = lease.context
    with context.read() as connection:
        inputs = load_inputs(connection, lease.subjects)
    for item in inputs:
        if item.row.transcript_hash or context.settings.captions == "off":
            continue
        try:
            found = _fetch(context, item)
        except ServiceError as error:
            with context.write() as connection:
                if not lease.record(connection, [item.row.id], error):
                    return
                if connection.scalar(
                    select(jobs.c.failed).where(of_kind(Kind.CAPTIONS), jobs.c.subject == item.row.id)
                ):
                    update_by_id(connection, videos, {item.row.id: {"captions": "failed"}})
            continue
        with context.write() as connection:
            # Captions from a file end the job, so they are never overwritten.
            if item.row.id in lease.held(connection):
                _store(connection, item, found)
                lease.finish(connection, [item.row.id])
    with context.write() as connection:
        connection.execute(delete(jobs).where(jobs.c.batch_id == lease.id))


def _store(connection: Connection, item: Input, found: tuple[Transcript, str] | None) -> None:
    values: dict[str, object] = {"captions": "present" if found else "none", "captions_checked_at": now()}
    if found:
        transcript = storable_transcript(found[0])
        values["transcript_hash"] = fingerprint(transcript)
        upsert(
            connection,
            transcripts,
            [{"video_id": item.row.id, "language": found[1], "transcript": transcript}],
        )
        channel_id = connection.scalars(select(videos.c.channel_id).where(videos.c.id == item.row.id)).one()
        note_changes(connection, [channel_id])
        request(connection, Kind.RANK, [(item.row.id, channel_id)], revive=True)
    update_by_id(connection, videos, {item.row.id: values})
