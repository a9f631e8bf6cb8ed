"""Recording what a person decides about a tag."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, delete, select

from ...ranking.tag_rules import TAG_BUDGET, budget_used, tag_identity, tag_problem
from ...schema.records import Suggestion
from ...schema.tables import decisions, suggestions, videos
from ..context import now
from ..merging import remerge
from ..sql import upsert
from ..text import storable
from ..writing.ledger import last_sent


class Decision(NamedTuple):
    video_id: str
    tag: str
    approved: bool | None  # None takes an earlier decision back


@dataclass
class Outcome:
    recorded: list[Decision] = field(default_factory=list)
    unchanged: list[Decision] = field(default_factory=list)  # decided so already, or on the video
    refused: list[tuple[Decision, str]] = field(default_factory=list)  # each with a sentence
    typed: list[Decision] = field(default_factory=list)  # approved, though never suggested
    still_present: list[Decision] = field(default_factory=list)  # rejected, though on the video


@dataclass
class TagState:
    """One video's tags: present, suggested and decided."""

    channel_id: int
    present: tuple[str, ...]
    suggestions: list[Suggestion]
    decided: dict[str, Decision] = field(default_factory=dict)  # by identity, oldest first
    # Identities of approved tags that were written once. If the owner removes one, it needs a new approval.
    spent: set[str] = field(default_factory=set)

    @property
    def waiting(self) -> list[str]:
        """Approved, and not yet on the video."""
        settled = self.spent.union(map(tag_identity, self.present))
        return [d.tag for identity, d in self.decided.items() if d.approved and identity not in settled]

    @property
    def rejected(self) -> list[str]:
        return [decision.tag for decision in self.decided.values() if not decision.approved]

    @property
    def used(self) -> int:
        return budget_used([*self.present, *self.waiting])

    def open_recommendations(self, min_confidence: float = 0) -> list[Suggestion]:
        return [
            suggestion
            for suggestion in self.suggestions
            if suggestion.recommended
            and suggestion.confidence >= min_confidence
            and tag_identity(suggestion.tag) not in self.decided
        ]

    def obstacle(self, tag: str) -> str | None:
        """Why the tag cannot be approved."""
        shown = f"'{tag[:60]}…'" if len(tag) > 60 else f"'{tag}'"
        if problem := tag_problem(tag):
            return f"{shown} {problem}, which YouTube does not accept in a tag: change it."
        needed = budget_used([*self.present, *self.waiting, tag])
        if needed > TAG_BUDGET:
            return (
                f"{shown} would bring the video's tags to {needed} of {TAG_BUDGET} characters: "
                "take back an approved tag, or choose a shorter one."
            )
        return None


def load_states(connection: Connection, video_ids: Collection[str]) -> dict[str, TagState]:
    """For at most a few hundred videos. Unknown ids are left out."""
    rows = connection.execute(
        select(videos.c.id, videos.c.channel_id, videos.c.tags, suggestions.c.entries)
        .outerjoin(suggestions)
        .where(videos.c.id.in_(video_ids))
    )
    states = {row.id: TagState(row.channel_id, row.tags, row.entries or []) for row in rows}
    decided = connection.execute(
        select(decisions)
        .where(decisions.c.video_id.in_(list(states)))
        .order_by(decisions.c.decided_at, decisions.c.identity)
    ).all()
    sent = last_sent(connection, {row.video_id for row in decided}) if decided else {}
    for row in decided:
        if row.approved and sent.get((row.video_id, row.identity), row.decided_at) > row.decided_at:
            states[row.video_id].spent.add(row.identity)
        states[row.video_id].decided[row.identity] = Decision(row.video_id, row.tag, row.approved)
    return states


def decide(connection: Connection, wanted: Sequence[Decision]) -> Outcome:
    """Record what can be recorded. Rejections go first, since they make room."""
    states = load_states(connection, {decision.video_id for decision in wanted})
    return record(connection, states, sorted(wanted, key=lambda decision: bool(decision.approved)), now())


def record(
    connection: Connection, states: dict[str, TagState], wanted: Iterable[Decision], moment: datetime
) -> Outcome:
    outcome = Outcome()
    changes: dict[tuple[str, str], dict[str, Any] | None] = {}
    for decision in wanted:
        decision = decision._replace(tag=_tidy(decision.tag))
        state, identity = states.get(decision.video_id), tag_identity(decision.tag)
        if state is None:
            reason = (
                f"No video '{decision.video_id}' is stored: check the id, or add it with `tagtide backfill`."
            )
            outcome.refused.append((decision, reason))
        elif _apply(state, decision, identity, outcome):
            typed = bool(decision.approved) and all(
                tag_identity(s.tag) != identity for s in state.suggestions
            )
            if typed:
                outcome.typed.append(decision)
            row = {"identity": identity, "channel_id": state.channel_id, "typed": typed, "decided_at": moment}
            changes[decision.video_id, identity] = (
                None if decision.approved is None else row | decision._asdict()
            )
    upsert(connection, decisions, [row for row in changes.values() if row])
    if withdrawn := [{"video": key[0], "key": key[1]} for key, row in changes.items() if not row]:
        matches = (decisions.c.video_id == bindparam("video")) & (decisions.c.identity == bindparam("key"))
        connection.execute(delete(decisions).where(matches), withdrawn)
    if changes:
        remerge(connection, sorted({video_id for video_id, _ in changes}))
    return outcome


def _tidy(tag: str) -> str:
    return " ".join(storable(tag).split())


def _apply(state: TagState, decision: Decision, identity: str, outcome: Outcome) -> bool:
    """Change the state, if the decision is allowed and new."""
    earlier = state.decided.get(identity)
    was_approved = earlier.approved if earlier else None
    is_present = identity in map(tag_identity, state.present)
    renews = decision.approved and identity in state.spent and not is_present
    is_repeat = was_approved == decision.approved and not renews
    if is_repeat or (decision.approved and is_present and not earlier):
        outcome.unchanged.append(decision)
        return False
    # A tag that YouTube would not take is never suggested, so there is nothing to reject either.
    needs_check = (
        tag_problem(decision.tag) if decision.approved is False else decision.approved and not is_present
    )
    if needs_check and (obstacle := state.obstacle(decision.tag)):
        outcome.refused.append((decision, obstacle))
        return False
    state.decided.pop(identity, None)
    state.spent.discard(identity)
    if decision.approved is not None:
        state.decided[identity] = decision
    if decision.approved is False and is_present:
        outcome.still_present.append(decision)
    outcome.recorded.append(decision)
    return True
