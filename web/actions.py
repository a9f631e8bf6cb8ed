"""What the forms do. Each ends by sending the browser to a page, with a notice of what happened."""

from datetime import datetime, timedelta
from typing import Any

from flask import Blueprint, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import BadRequest

from ..ranking.tag_rules import LONGEST_TAG, tag_identity
from ..workers.lookup import AnyRow
from ..workers.review.bulk import Approvals, approve_recommended, take_back, videos_to_review
from ..workers.review.decisions import Decision, Outcome, TagState, decide, load_states
from ..workers.review.listing import Selection
from ..workers.review.never import set_never
from .display import counted
from .parameters import CHANNEL, context, query_of, selection, stored_channel, stored_video, text

routes = Blueprint("actions", __name__)

_VERDICTS = {"approve": True, "add": True, "reject": False, "withdraw": None}
_DONE = {True: "Approved", False: "Rejected", None: "Took back the decision on"}
_LONGEST_NOTICE = 400  # it travels in a cookie


def _notify(message: str, *, problem: bool = False, undo: tuple[str, dict[str, str]] | None = None) -> None:
    """`undo` is the address and the fields of a form that reverses the change."""
    flash({"text": message[:_LONGEST_NOTICE], "undo": undo}, "problem" if problem else "done")  # type: ignore[arg-type]


def _address(endpoint: str, video: AnyRow) -> str:
    return url_for(endpoint, id=video.id, **query_of(selection(video.channel_id)))


def _undo_form(done: Approvals, chosen: Selection, **video: Any) -> tuple[str, dict[str, str]]:
    address = url_for(".undo_many", channel_id=chosen.channel_id, **query_of(chosen), **video)
    return address, {"moment": done.moment.isoformat()}


def _nudge_workers() -> None:
    from ..tasks.runner import nudge

    nudge(context())


@routes.post("/video")
def decide_video() -> ResponseReturnValue:
    """The pressed button's name is the action, and its value the tag."""
    with context().read() as connection:
        video = stored_video(connection)
    action = next(
        (name for name in (*_VERDICTS, "never", "allow", "recommended") if name in request.form), None
    )
    if action is None:
        raise BadRequest("The form names no action.")
    here = _address(".decide_video", video)
    if action == "recommended":
        done = approve_recommended(context(), [video.id], 0)
        undo = _undo_form(done, selection(video.channel_id), id=video.id)
        _notify(f"Approved {counted(done.tags, 'recommended tag')}.", undo=undo if done.tags else None)
    elif action in ("never", "allow"):
        _change_never(video.channel_id, action, video.id, here)
    else:
        tags = [tag for tag in text(action).split(",") if tag.strip()] if action == "add" else [text(action)]
        with context().write() as connection:
            earlier = load_states(connection, [video.id])
            outcome = decide(connection, [Decision(video.id, tag, _VERDICTS[action]) for tag in tags])
        _report(outcome, earlier, action, here)
    return redirect(_address("pages.video", video), 303)


def _report(outcome: Outcome, earlier: dict[str, TagState], action: str, here: str) -> None:
    def quoted(decisions: list[Decision]) -> str:
        return ", ".join(f"“{decision.tag}”" for decision in decisions)

    if outcome.refused:
        (_, reason), *others = outcome.refused
        more = f" {counted(len(others), 'other tag')} did not pass either." if others else ""
        _notify(reason + more, problem=True)
    if outcome.recorded:
        video_id, tag, _ = outcome.recorded[0]
        before = earlier[video_id].decided.get(tag_identity(tag))
        reverse = "withdraw" if before is None else "approve" if before.approved else "reject"
        undo = (here, {reverse: tag}) if len(outcome.recorded) == 1 else None
        _notify(f"{_DONE[_VERDICTS[action]]} {quoted(outcome.recorded)}.", undo=undo)
    elif outcome.unchanged and action == "add":
        _notify(f"The video already has {quoted(outcome.unchanged)}.")


def _change_never(channel_id: int, action: str, video_id: str | None, here: str) -> None:
    phrase, banned = " ".join(text(action).split()), action == "never"
    if banned and not 0 < len(phrase) <= LONGEST_TAG:
        _notify(f"Give a word or phrase of at most {LONGEST_TAG} characters.", problem=True)
        return
    with context().write() as connection:
        stored_channel(connection, channel_id)
        set_never(connection, channel_id, phrase, banned, video_id)
    _nudge_workers()
    message = f"Tags with “{phrase}” " + (
        "will never be suggested on this channel." if banned else "may be suggested again."
    )
    _notify(message, undo=(here, {"allow" if banned else "never": phrase}))


@routes.post(f"{CHANNEL}/never")
def never(channel_id: int) -> ResponseReturnValue:
    _change_never(channel_id, "allow" if "allow" in request.form else "never", None, request.path)
    return redirect(url_for("pages.overview", channel_id=channel_id), 303)


@routes.post(f"{CHANNEL}/approve")
def approve_many(channel_id: int) -> ResponseReturnValue:
    chosen, percent = selection(channel_id), request.form.get("percent", type=int)
    if percent is None or not 0 <= percent <= 100:
        raise BadRequest("The confidence should be from 0 to 100.")
    done = approve_recommended(context(), videos_to_review(context(), chosen), percent / 100)
    if done.tags:
        undo = _undo_form(done, chosen)
        _notify(f"Approved {counted(done.tags, 'tag')} on {counted(done.videos, 'video')}.", undo=undo)
    else:
        _notify(f"No recommended tag is waiting at {percent}% or more.")
    return redirect(url_for("pages.videos", channel_id=channel_id, **query_of(chosen)), 303)


@routes.post(f"{CHANNEL}/take-back")
def undo_many(channel_id: int) -> ResponseReturnValue:
    moment = request.form.get("moment", type=datetime.fromisoformat)
    if moment is None or moment.utcoffset() != timedelta(0):
        raise BadRequest("The form does not say which approvals to take back.")
    _notify(f"Took back {counted(take_back(context(), channel_id, moment), 'approval')}.")
    query = query_of(selection(channel_id))
    if text("id"):
        return redirect(url_for("pages.video", id=text("id"), **query), 303)
    return redirect(url_for("pages.videos", channel_id=channel_id, **query), 303)
