"""The ways in which a request can go wrong.

| Fault | The client sees | Carried out |
|---|---|---|
| 500, 503 | that status | no |
| 429 | a rate limit from the Data API; a block from captions and Trends | no |
| quota | quotaExceeded (Data API only) | no |
| block | a captcha or the bot check (captions and Trends only) | no |
| empty, garbled | status 200 with no body, or half of one | no |
| hang | silence for `hang_seconds`, then a closed connection | no |
| drop | a closed connection | no |
| lost reply | a closed connection | yes |
| 500 after | status 500 | yes |
| twice | the usual reply | twice |

A `Reply` in place of a name is sent as it is.
"""

import random
from dataclasses import dataclass

from . import web
from .wire import Reply, api_error, as_html

PASSING_FAULTS = ("500", "503", "429", "empty", "garbled", "hang", "drop")
CARRIED_OUT = ("lost reply", "500 after", "twice")
SILENT = ("hang", "drop", "lost reply")
NAMES = {*PASSING_FAULTS, *CARRIED_OUT, "quota", "block"}
_ONLY_FOR = {"quota": ("api",), "block": ("captions", "trends")}


def concerns(on, request):
    """`on` is None for every request, a service or an endpoint, or several of those."""
    return on is None or bool(
        {request.service, request.endpoint} & ({on} if isinstance(on, str) else set(on))
    )


def _suits(fault, request):
    return not isinstance(fault, str) or request.service in _ONLY_FOR.get(fault, (request.service,))


@dataclass
class Script:
    fault: str | Reply
    on: object
    times: int | None
    after: int
    containing: str

    def draw(self, request):
        if self.times == 0 or not concerns(self.on, request) or not _suits(self.fault, request):
            return None
        if self.containing not in request.url + request.body.decode():
            return None
        if self.after:
            self.after -= 1
            return None
        if self.times:
            self.times -= 1
        return self.fault


@dataclass
class Lottery:
    chance: random.Random
    rate: float
    faults: tuple[str, ...]
    on: object
    times: int | None

    def draw(self, request):
        suitable = [fault for fault in self.faults if _suits(fault, request)]
        if (
            self.times == 0
            or not suitable
            or not concerns(self.on, request)
            or self.chance.random() >= self.rate
        ):
            return None
        if self.times:
            self.times -= 1
        return self.chance.choice(suitable)


def reply_for(fault, request):
    api = request.service == "api"
    match fault:
        case "500" | "503" | "500 after":
            status = int(fault[:3])
            return api_error(status, "backendError") if api else as_html("Server error", status)
        case "429" if api:
            return api_error(429, "rateLimitExceeded")
        case "quota":
            return api_error(403, "quotaExceeded", "You have exceeded your quota.")
        case "block" if request.endpoint == "watch":
            return as_html('<div class="g-recaptcha"></div>')
        case "block" if request.endpoint == "player":
            return web.unplayable("LOGIN_REQUIRED", "Sign in to confirm you’re not a bot")
        case "429" | "block":
            return as_html("Too many requests", 429)
        case "empty":
            return Reply("")
        case "garbled":
            return Reply('{"kind": "youtube#videoListResponse", "items": [{"id": "cut of')
    return fault
