"""What the clients of YouTube and Google Trends share."""

from typing import Any

import requests

from ..schema.errors import PassingError

TIMEOUT_SECONDS = 30.0


class TimedSession(requests.Session):
    """Gives every request a timeout, and sends those for `origin` to `gateway` if there is one."""

    def __init__(self, timeout: float, origin: str = "", gateway: str | None = None) -> None:
        super().__init__()
        self._timeout = timeout
        self._origin = origin
        self._gateway = gateway

    def prepare_request(self, request: requests.Request) -> requests.PreparedRequest:
        # Redirected only now, so that it keeps the cookies that a library sets for the real host.
        prepared = super().prepare_request(request)
        if self._gateway and prepared.url and prepared.url.startswith(f"{self._origin}/"):
            prepared.url = self._gateway.rstrip("/") + prepared.url.removeprefix(self._origin)
        return prepared

    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        return super().send(request, **{**options, "timeout": self._timeout})


def unreachable(service: str, error: Exception) -> PassingError:
    """Leaves out the library's own words, which can quote addresses and headers."""
    cause = "did not answer in time" if isinstance(error, requests.Timeout) else "could not be reached"
    return PassingError(f"{service} {cause}; check the network connection and try again.")


def garbled(service: str) -> PassingError:
    return PassingError(f"{service} sent an empty or unreadable reply; try again later.")
