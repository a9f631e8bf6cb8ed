"""Who may see the page, and from where."""

import hmac
from ipaddress import IPv4Address, IPv6Address, ip_address

from flask import Flask, Response, request
from flask_wtf import CSRFProtect
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import BadRequest, Forbidden, Unauthorized

from ..workers.settings import Settings

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
    " connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


def _address(host: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(host.strip("[]"))
    except ValueError:
        return None


def is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback if address else host == "localhost"


def _without_port(host: str) -> str:
    name, colon, port = host.strip().lower().rpartition(":")
    return name if colon and port.isdigit() else host.strip().lower()


def guard(app: Flask, settings: Settings, listening_on: str) -> None:
    login = settings.web_login.get_secret_value().encode() if settings.web_login else None
    names = {_without_port(name) for name in (*settings.web_hosts.split(","), listening_on)} - {""}

    @app.before_request
    def check_request() -> None:
        if request.endpoint == "health":
            return
        # A foreign name may be another site's, pointed at this machine. An address cannot be.
        host = _without_port(request.host)
        if not (is_loopback(host) or host in names or (login and _address(host))):
            raise BadRequest("The page is not served under this name: add it to TAGTIDE_WEB_HOSTS.")
        if login and not hmac.compare_digest(_given_login(), login):
            challenge = WWWAuthenticate("basic", {"realm": "tagtide", "charset": "UTF-8"})
            raise Unauthorized(
                "Log in with the name and password in TAGTIDE_WEB_LOGIN.", www_authenticate=challenge
            )
        if request.method == "POST" and request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site"):
            raise Forbidden("The form came from another site, so nothing was changed.")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    CSRFProtect(app)


def _given_login() -> bytes:
    given = request.authorization
    return f"{given.username}:{given.password}".encode() if given and given.type == "basic" else b""
