"""The pages. None of them changes anything."""

from dataclasses import replace

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import Connection

from ..workers.lookup import AnyRow
from ..workers.review.decisions import load_states
from ..workers.review.evidence import explain_suggestions
from ..workers.review.listing import Selection, count_videos, list_channels, list_videos, neighbour
from ..workers.review.trend_courses import trend_courses
from ..workers.status import missing_inputs, read_status
from .parameters import CHANNEL, context, page_number, query_of, selection, stored_channel, stored_video, text

routes = Blueprint("pages", __name__)

_PREVIEWED = 5


@routes.get("/")
def home() -> ResponseReturnValue:
    with context().read() as connection:
        rows, total = list_channels(connection, "", 1)
    if total == 1:
        return redirect(url_for(".overview", channel_id=rows[0].id))
    return render_template("channels.html", rows=rows, total=total, page=1, search="")


@routes.get("/channels")
def channels() -> str:
    search, page = text("search").strip()[:200], page_number()
    with context().read() as connection:
        rows, total = list_channels(connection, search, page)
    return render_template("channels.html", rows=rows, total=total, page=page, search=search)


@routes.get(CHANNEL)
def overview(channel_id: int) -> str:
    with context().read() as connection:
        channel = stored_channel(connection, channel_id)
        shown = {show: Selection(channel_id, show) for show in ("open", "untagged", "standing", "new")}
        content = {
            "counts": {show: count_videos(connection, chosen) for show, chosen in shown.items()},
            "gaining": list_videos(connection, shown["open"], size=_PREVIEWED),
            "new": list_videos(connection, replace(shown["new"], order="newest"), size=_PREVIEWED),
            "courses": trend_courses(connection, channel),
            "embedded": context().settings.embedded,
        }
    return render_template(
        "overview.html", channel=channel, status=read_status(context(), channel_id), **content
    )


@routes.get(f"{CHANNEL}/videos")
def videos(channel_id: int) -> str:
    chosen, page = selection(channel_id), page_number()
    with context().read() as connection:
        channel = stored_channel(connection, channel_id)
        rows, total = list_videos(connection, chosen, page), count_videos(connection, chosen)
    return render_template(
        "videos.html",
        channel=channel,
        rows=rows,
        total=total,
        page=page,
        chosen=chosen,
        query=query_of(chosen),
    )


@routes.get(f"{CHANNEL}/approve")
def bulk(channel_id: int) -> str:
    """What a bulk approval would take, shown on the first few videos."""
    chosen = selection(channel_id)
    percent = min(max(request.args.get("percent", 50, type=int), 0), 100)
    with context().read() as connection:
        channel = stored_channel(connection, channel_id)
        rows, total = list_videos(connection, chosen, size=2 * _PREVIEWED), count_videos(connection, chosen)
    return render_template(
        "bulk.html",
        channel=channel,
        rows=rows,
        total=total,
        percent=percent,
        chosen=chosen,
        query=query_of(chosen),
    )


@routes.get("/video")
def video() -> str:
    with context().read() as connection:
        row = stored_video(connection)
        channel, chosen = stored_channel(connection, row.channel_id), selection(row.channel_id)
        state = load_states(connection, [row.id])[row.id]
        return render_template(
            "video.html",
            channel=channel,
            video=row,
            state=state,
            explained=explain_suggestions(connection, row.id, state),
            missing=missing_inputs(connection, row, context().settings),
            previous=neighbour(connection, chosen, row, forward=False),
            following=neighbour(connection, chosen, row, forward=True)
            or _first_other(connection, chosen, row),
            query=query_of(chosen),
        )


def _first_other(connection: Connection, chosen: Selection, video: AnyRow) -> str | None:
    """A reviewed video has no gain left and drops to the end, from where the review goes on at the top."""
    first = list_videos(connection, chosen, size=1) if chosen.order == "gain" else []
    return first[0].id if first and first[0].id != video.id else None
