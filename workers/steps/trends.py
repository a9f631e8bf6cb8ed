"""Looking up trends. The dispatcher sets the pace between batches."""

import time
from functools import cache

from ...schema.errors import BlockedError, ServiceError
from ...schema.records import Trend
from ...sources.trends import Trends
from ..context import Context
from ..leases import Lease
from ..snapshots import Lookup, store_snapshots

_BREATH_SECONDS = 0.5
_ALL_CATEGORIES = 0


@cache
def _client(context: Context) -> Trends:
    return Trends(context.settings.trends_url, context.settings.request_timeout_seconds)


def _look_up(context: Context, lookup: Lookup) -> list[Trend]:
    if lookup.origin == "keyword":
        return _client(context).related(_ALL_CATEGORIES, lookup.region, lookup.language, lookup.subject)
    return _client(context).related(int(lookup.subject), lookup.region, lookup.language)


def fetch_trends(lease: Lease) -> None:
    context = lease.context
    found: dict[str, list[Trend]] = {}
    stop = None
    for number, subject in enumerate(lease.subjects):
        if context.settings.trends == "off":
            found[subject] = []
            continue
        if number:
            time.sleep(min(_BREATH_SECONDS, context.settings.trends_pace_seconds))
        try:
            found[subject] = _look_up(context, Lookup.parse(subject))
        except BlockedError as error:
            stop = error
            break
        except ServiceError as error:
            with context.write() as connection:
                lease.record(connection, [subject], error)
    # Stored together, so that the videos are matched again once for the batch and not for each lookup.
    with context.write() as connection:
        held = lease.held(connection)
        if found := {subject: trends for subject, trends in found.items() if subject in held}:
            store_snapshots(connection, {Lookup.parse(subject): trends for subject, trends in found.items()})
            lease.finish(connection, found)
        if stop:
            lease.record(connection, (), stop)
