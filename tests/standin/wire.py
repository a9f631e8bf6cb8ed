"""Requests and replies, as the stand-in's services see them."""

import json
from dataclasses import dataclass, field
from email.message import Message


@dataclass
class Request:
    """`service` is api, captions, trends or oauth; `endpoint` is a name such as videos.list."""

    service: str
    endpoint: str
    url: str
    path: str
    query: dict[str, str]
    headers: Message
    body: bytes
    units: int = 0
    status: int | None = None
    fault: str | None = None

    def json(self):
        return json.loads(self.body)


@dataclass
class Reply:
    body: str = ""
    status: int = 200
    content_type: str | None = "application/json; charset=UTF-8"
    headers: dict[str, str] = field(default_factory=dict)


class RefusalError(Exception):
    def __init__(self, reply):
        self.reply = reply


def as_json(value, status=200, prefix=""):
    return Reply(prefix + json.dumps(value), status)


def as_html(text, status=200, **headers):
    return Reply(
        f"<!doctype html><html><body>{text}</body></html>", status, "text/html; charset=utf-8", headers
    )


def api_error(status, reason, message="The request was refused.", detail=None):
    error = {
        "code": status,
        "message": message,
        "errors": [{"message": message, "domain": "global", "reason": reason}],
    }
    if detail:
        error["details"] = [{"@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": detail}]
    return as_json({"error": error}, status)


def refuse(*arguments, **options):
    raise RefusalError(api_error(*arguments, **options))
