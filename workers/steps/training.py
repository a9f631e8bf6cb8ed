"""Training channel models: one large channel or hundreds of small ones in a batch."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import replace
from sqlalchemy import Connection, delete, insert, select, update

from ...ranking.rankers import load_ranker, ranker_version
from ...ranking.tag_rules import tag_identity
from ...ranking.training_set import MOST_TRAINING_CHARACTERS, choose_training_set
from ...schema.errors import TagtideError, UnreadableModelError
from ...schema.records import Video
from ...schema.tables import channels, jobs, keyphrase_lists, models, videos
from ...schema.transcript import Transcript
from ..context import now
from ..inputs import Input, load_channels, load_inputs, load_transcripts, own_tags
from ..jobs import FETCHING, Kind, of_kind, request_ranking
from ..leases import Lease
from ..lookup import AnyRow
from ..settings import Settings
from ..snapshots import main_language, request_lookups
from ..sql import fingerprint, update_by_id, upsert
from .models import remember, trim
from .ranking import keyphrase_fingerprint

_TOPICS = 5
_TRIALS = 3
_FEWEST_STANDING_USES = 3


@dataclass
class _Training:
    channel: AnyRow
    inputs: list[Input] = field(default_factory=list)
    videos: list[Video] = field(default_factory=list)
    fingerprint: str = ""
    facts: dict[str, Any] = field(default_factory=dict)  # columns of the channel
    content: bytes | None = None  # a new model
    trial: dict[str, Any] | None = None  # the keyphrases that proved it


def train_models(lease: Lease) -> None:
    settings = lease.context.settings
    with lease.context.read() as connection:
        trainings = _plan(connection, settings, [job.channel_id for job in lease.jobs])
        stale = [t for t in trainings if t.fingerprint != t.channel.model_fingerprint]
        found = load_transcripts(connection, (item for training in stale for item in training.inputs))
        speech = {video_id: _beginning(transcript) for video_id, transcript in found}
    done = []
    errors: dict[str, Exception] = {}
    for training in trainings:
        try:
            training.facts = _facts(training, settings)
            if training.fingerprint != training.channel.model_fingerprint:
                _train(training, speech, settings)
            done.append(training)
        except UnreadableModelError as error:
            errors[str(training.channel.id)] = RuntimeError(f"the new model cannot be read back: {error}")
        except TagtideError:
            raise
        except Exception as error:
            errors[str(training.channel.id)] = error
    trim()
    with lease.context.write() as connection:
        held = lease.held(connection)
        _publish(connection, settings, [t for t in done if str(t.channel.id) in held])
        _finish(connection, lease, [t for t in done if str(t.channel.id) in held])
        for subject, problem in errors.items():
            lease.record(connection, [subject], problem)


def _plan(connection: Connection, settings: Settings, channel_ids: Sequence[int]) -> list[_Training]:
    # The channels are read first: a change after this moment leaves their revision behind.
    trainings = {id_: _Training(row) for id_, row in load_channels(connection, channel_ids).items()}
    failed = select(jobs.c.subject).where(of_kind(Kind.RANK), jobs.c.failed)
    columns = select(videos.c.channel_id, videos.c.id, videos.c.published_at, videos.c.tags, videos.c.written)
    candidates = defaultdict(list)
    for channel_id, id_, published_at, tags, written in connection.execute(
        columns.where(videos.c.channel_id.in_(trainings), videos.c.id.not_in(failed))
    ):
        candidates[channel_id].append((id_, published_at, bool(own_tags(tags, written, ()))))
    for item in load_inputs(
        connection, [id_ for some in candidates.values() for id_ in choose_training_set(some)]
    ):
        if training := trainings.get(item.channel.id):
            training.inputs.append(item)
            training.videos.append(_with_decisions(item))
    version = ranker_version(settings.ranking)
    for training in trainings.values():
        hashes = [item.row.transcript_hash for item in training.inputs]
        training.fingerprint = fingerprint(version, training.videos, hashes)
    return list(trainings.values())


def _with_decisions(item: Input) -> Video:
    if not item.decisions:
        return item.video
    decided = sorted(item.decisions, key=lambda decision: decision.identity)
    own = set(map(tag_identity, item.video.tags))
    return replace(
        item.video,
        tags=(
            *item.video.tags,
            *(d.tag for d in decided if d.approved and d.typed and d.identity not in own),
        ),
        approved=tuple(d.tag for d in decided if d.approved and not d.typed),
        rejected=tuple(d.tag for d in decided if not d.approved),
    )


def _beginning(transcript: Transcript) -> Transcript:
    """Training reads no further and no timings, and thousands of whole transcripts would fill the memory."""
    return Transcript(transcript.text[:MOST_TRAINING_CHARACTERS])


def _facts(training: _Training, settings: Settings) -> dict[str, Any]:
    channel, tagged = training.channel, [video for video in training.videos if video.tags]
    uses: Counter[str] = Counter()
    if len(tagged) >= _FEWEST_STANDING_USES:
        uses.update(identity for video in tagged for identity in set(map(tag_identity, video.tags)))
    enough = max(_FEWEST_STANDING_USES, len(tagged) // 2 + 1)
    languages = Counter(main_language(item.row.language) for item in training.inputs if item.row.language)
    topics = channel.topics
    if (
        channel.live
        and settings.trends == "on"
        and (training.fingerprint != channel.model_fingerprint or not topics)
    ):
        from ...ranking.topics import main_topics

        topics = tuple(main_topics(training.videos, _TOPICS))
    return {
        "standing": tuple(sorted(tag for tag, count in uses.items() if count >= enough)),
        "usual_language": min(languages, key=lambda code: (-languages[code], code), default=None),
        "topics": topics,
    }


def _train(training: _Training, speech: dict[str, Transcript], settings: Settings) -> None:
    """A model may go live once it has been loaded back and has ranked a video."""
    ranker = load_ranker(settings.ranking)
    content = ranker.train([replace(v, transcript=speech.get(v.id)) for v in training.videos]).to_bytes()
    model = ranker.read_model(content)
    trials = training.inputs[:_TRIALS]
    for item in trials:
        try:
            entries = ranker.keyphrases(replace(item.video, transcript=speech.get(item.row.id)), model)
        except Exception:
            if item is trials[-1]:
                raise
            continue  # it may be the video's fault
        # Kept if it saw the whole video, since on a channel of one or two the trial is much of the work.
        if item.row.transcript_hash is None:
            made_from = keyphrase_fingerprint(item, training.fingerprint)
            training.trial = {"video_id": item.row.id, "fingerprint": made_from, "entries": entries}
        break
    training.content = content
    remember(training.fingerprint, model, len(content))


def _publish(connection: Connection, settings: Settings, trainings: Sequence[_Training]) -> None:
    new = [training for training in trainings if training.content is not None]
    model_ids = {training.channel.id: training.channel.model_id for training in trainings}
    connection.execute(delete(models).where(models.c.channel_id.in_([t.channel.id for t in new])))
    connection.execute(update(models).where(models.c.channel_id.in_(model_ids)).values(trained_at=now()))
    if new:
        shared = {"ranker_version": ranker_version(settings.ranking), "trained_at": now()}
        rows = [
            {"channel_id": t.channel.id, "fingerprint": t.fingerprint, "content": t.content, **shared}
            for t in new
        ]
        model_ids.update(
            connection.execute(insert(models).returning(models.c.channel_id, models.c.id), rows).all()
        )
    update_by_id(
        connection,
        channels,
        {
            t.channel.id: {
                "model_id": model_ids[t.channel.id],
                "trained_revision": t.channel.revision,
                **t.facts,
            }
            for t in trainings
        },
    )
    trials = {t.trial["video_id"]: t.trial for t in new if t.trial}
    upsert(
        connection,
        keyphrase_lists,
        [trials[id_] for id_ in connection.scalars(select(videos.c.id).where(videos.c.id.in_(trials)))],
    )
    changed = [
        t
        for t in trainings
        if t.content is not None or any(getattr(t.channel, k) != v for k, v in t.facts.items())
    ]
    request_ranking(connection, [training.channel.id for training in changed])
    if settings.trends == "on" and (live := [t.channel.id for t in trainings if t.channel.live]):
        request_lookups(connection, live)


def _finish(connection: Connection, lease: Lease, trainings: Sequence[_Training]) -> None:
    """A model that was trained before its channel's fetching ended is trained once more, when that has."""
    ids = {training.channel.id for training in trainings}
    theirs = jobs.c.channel_id.in_(ids) | jobs.c.channel_id.is_(None)
    fetching = set(
        connection.scalars(
            select(jobs.c.channel_id).where(theirs, of_kind(*FETCHING), ~jobs.c.failed).distinct()
        )
    )
    if None in fetching:
        fetching |= {training.channel.id for training in trainings if training.channel.live}
    overtaken = channels.c.id.in_(ids) & (channels.c.revision != channels.c.trained_revision)
    early = ids & (fetching | set(connection.scalars(select(channels.c.id).where(overtaken))))
    lease.finish(connection, [str(id_) for id_ in ids - early])
    if early:
        lease.release(connection, [str(id_) for id_ in early], patient=~jobs.c.again)
