"""What a request asks for."""

from typing import Any

from flask import current_app, request
from sqlalchemy import Connection
from werkzeug.exceptions import NotFound

from ..workers.context import Context
from ..workers.lookup import AnyRow
from ..workers.review.listing import FILTERS, ORDERS, Selection, channel_with_id, video_with_id
from ..workers.text import storable

CHANNEL = "/channels/<int(max=2147483647):channel_id>"
_LAST_PAGE = 1_000_000


def context() -> Context:
    stored: Context = current_app.extensions["tagtide"]
    return stored


def text(name: str) -> str:
    return storable(request.values.get(name, ""))


def page_number() -> int:
    return min(max(request.args.get("page", 1, type=int), 1), _LAST_PAGE)


def selection(channel_id: int) -> Selection:
    show, order = text("show"), text("order")
    return Selection(
        channel_id,
        show if show in FILTERS else FILTERS[0],
        order if order in ORDERS else ORDERS[0],
        text("search").strip()[:200],
        text("trend"),
    )


def query_of(chosen: Selection) -> dict[str, Any]:
    """The parameters that carry a selection from link to link."""
    default = Selection(chosen.channel_id)
    return {name: value for name, value in vars(chosen).items() if value != getattr(default, name)}


def stored_channel(connection: Connection, channel_id: int) -> AnyRow:
    if row := channel_with_id(connection, channel_id):
        return row
    raise NotFound("This channel is not stored, or has been forgotten.")


def stored_video(connection: Connection) -> AnyRow:
    """The id is a parameter and not part of the path, since an id from a file can be any string."""
    if row := video_with_id(connection, text("id")):
        return row
    raise NotFound("This video is not stored: add it with `tagtide backfill`.")
