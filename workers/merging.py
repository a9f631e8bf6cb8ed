"""Joining a video's two stored shortlists under its rules. No ranker is loaded."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, select, update

from ..ranking.tag_rules import tag_identity
from ..schema.records import Suggestion, TagRules
from ..schema.tables import jobs, keyphrase_lists, suggestions, trend_lists, videos
from .channels import note_changes
from .context import now
from .inputs import Input, load_inputs
from .jobs import Kind, of_kind
from .lookup import AnyRow
from .sql import chunks, update_by_id, upsert


class Merged(NamedTuple):
    video_id: str
    entries: list[Suggestion] | None  # None if they are as stored
    summary: dict[str, Any]  # columns of the video


def load_lists(connection: Connection, ids: Collection[str]) -> dict[str, AnyRow]:
    """For the videos that have been through the keyphrase branch."""
    video_id = keyphrase_lists.c.video_id
    query = (
        select(
            video_id,
            keyphrase_lists.c.fingerprint.label("keyphrase_fingerprint"),
            keyphrase_lists.c.entries.label("keyphrases"),
            trend_lists.c.fingerprint.label("trend_fingerprint"),
            trend_lists.c.entries.label("trends"),
            suggestions.c.entries.label("merged"),
        )
        .outerjoin(trend_lists, trend_lists.c.video_id == video_id)
        .outerjoin(suggestions, suggestions.c.video_id == video_id)
    )
    return {row.video_id: row for row in connection.execute(query.where(video_id.in_(ids)))}


def merge_video(item: Input, lists: AnyRow, *, is_news: bool) -> Merged:
    """What moves up after a person's own decision is not news to them."""
    from ..ranking.merge import merge

    row, channel = item.row, item.channel
    present = set(map(tag_identity, row.tags))
    rules = TagRules(
        present=row.tags,
        approved=tuple(d.tag for d in item.decisions if d.approved and d.identity not in present),
        rejected=tuple(d.tag for d in item.decisions if not d.approved),
        always=channel.always,
        never=channel.never,
    )
    entries = merge(lists.keyphrases, lists.trends or (), rules)
    decided = {decision.identity for decision in item.decisions}
    undecided = {i: s for s in entries if s.recommended and (i := tag_identity(s.tag)) not in decided}
    earlier = {tag_identity(s.tag) for s in lists.merged or () if s.recommended}
    allowed = TagRules(never=channel.never)
    trends = (m.query for m in lists.trends or () if m.on_topic and merge((), [m], allowed))
    summary = {
        "trend": next(trends, None),
        "only_standing": bool(present) and present.issubset(channel.standing),
        "recommended_count": len(undecided),
        "gain": round(sum(s.confidence for s in undecided.values()), 4),
        "recommended_at": now() if is_news and undecided.keys() - earlier else row.recommended_at,
        "ranked_at": now(),
    }
    return Merged(row.id, None if entries == lists.merged else entries, summary)


def store_merged(connection: Connection, results: Sequence[Merged]) -> None:
    changed = [{"video_id": r.video_id, "entries": r.entries} for r in results if r.entries is not None]
    upsert(connection, suggestions, changed)
    update_by_id(connection, videos, {result.video_id: result.summary for result in results})


def remerge(connection: Connection, video_ids: Iterable[str]) -> None:
    """Merge again now, in the transaction that changed these videos' decisions, tags or rules."""
    for ids in chunks(video_ids, 200):
        inputs, lists = load_inputs(connection, ids), load_lists(connection, ids)
        ranked = [
            (item, lists[item.row.id]) for item in inputs if item.row.id in lists and item.row.ranked_at
        ]
        store_merged(connection, [merge_video(item, theirs, is_news=False) for item, theirs in ranked])
        note_changes(connection, {item.channel.id for item in inputs})
        # A worker that is merging these has read the old decisions, and must not store its result.
        connection.execute(update(jobs).where(of_kind(Kind.RANK), jobs.c.subject.in_(ids)).values(again=True))
