"""Google Trends: a cookie, a token for the lookup, and the related searches."""

import hashlib
import json
from typing import NamedTuple

from .wire import as_html, as_json

ROWS_PER_LIST = 25


class Lookup(NamedTuple):
    category: int
    keyword: str
    region: str
    language: str
    timeframe: str
    search_type: str


def made_up_searches(lookup):
    """The default answer: (top, rising), each a list of (query, value). It depends on the lookup alone."""
    subject = lookup.keyword or f"subject {lookup.category}"
    top = [(subject, 100), (f"{subject} tutorial", 64), (f"best {subject}", 31)]
    return top, [(f"{subject} explained", 250), ("football scores today", 8550)]


def serve(google, request):
    if request.endpoint == "trends.cookie":
        return as_html("Not found", 404, **{"Set-Cookie": "NID=standin; Path=/"})
    if "NID=standin" not in request.headers.get("Cookie", ""):
        return as_html("Too many requests", 429)
    return (_explore if request.endpoint == "trends.explore" else _related)(google, request)


def _token(widget_request):
    return hashlib.sha256(json.dumps(widget_request, sort_keys=True).encode()).hexdigest()[:40]


def _explore(google, request):
    asked = json.loads(request.query["req"])
    (item,) = asked["comparisonItem"]
    if google.refuses_empty_keyword and not item["keyword"]:
        return as_html("Bad request", 400)
    restriction = {"geo": {"country": item["geo"]} if item["geo"] else {}, "time": item["time"]}
    if item["keyword"]:
        restriction["complexKeywordsRestriction"] = {"keyword": [{"type": "BROAD", "value": item["keyword"]}]}
    widget_request = {
        "restriction": restriction,
        "keywordType": "QUERY",
        "metric": ["TOP", "RISING"],
        "requestOptions": {"property": asked["property"], "category": asked["category"]},
        "language": request.query["hl"],
    }
    widgets = [
        {"id": "TIMESERIES", "token": "unused", "request": {}},
        {"id": "RELATED_QUERIES", "token": _token(widget_request), "request": widget_request},
    ]
    return as_json({"widgets": widgets}, prefix=")]}'\n")


def _related(google, request):
    asked = json.loads(request.query["req"])
    if request.query.get("token") != _token(asked):
        return as_html("Unauthorized", 401)
    restriction, options = asked["restriction"], asked["requestOptions"]
    keywords = restriction.get("complexKeywordsRestriction", {"keyword": [{"value": ""}]})["keyword"]
    lookup = Lookup(
        options["category"],
        keywords[0]["value"],
        restriction["geo"].get("country", ""),
        asked["language"],
        restriction["time"],
        options["property"],
    )
    google.lookups.append(lookup)
    lists = [
        {"rankedKeyword": [_row(query, value, bool(rising)) for query, value in rows[:ROWS_PER_LIST]]}
        for rising, rows in enumerate(google.searches(lookup))
    ]
    return as_json({"default": {"rankedList": lists}}, prefix=")]}',\n")


def _row(query, value, rising):
    shown = str(value) if not rising else "Breakout" if value > 5000 else f"+{value:,}%"
    return {"query": query, "value": value, "formattedValue": shown, "link": "/trends/explore"}
