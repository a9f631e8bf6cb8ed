"""Serving the review page."""

import logging
from collections.abc import Callable

from waitress.server import create_server

from ..schema.errors import InputError
from ..workers.context import open_context
from ..workers.settings import load_settings
from .app import LARGEST_REQUEST, create_app
from .guards import is_loopback


def serve(host: str, port: int, announce: Callable[[str], None]) -> None:
    settings = load_settings()
    if settings.web_login is None and (settings.web_hosts or not is_loopback(host)):
        raise InputError(
            f"Others could reach the review page at {settings.web_hosts or host}: "
            "set TAGTIDE_WEB_LOGIN=user:password, or keep to 127.0.0.1."
        )
    app = create_app(open_context(settings), host)
    address = "127.0.0.1" if host == "localhost" else host  # which would otherwise be two sockets
    try:
        server = create_server(
            app, host=address, port=port, ident="tagtide", max_request_body_size=LARGEST_REQUEST
        )
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or "no such address"
        raise InputError(
            f"Cannot listen on {host}:{port} ({cause}): choose another --host or --port."
        ) from error
    port = getattr(server, "effective_port", port)
    # Cookies are shared between ports, and two stores may be served side by side.
    app.config["SESSION_COOKIE_NAME"] = f"tagtide-{port}"
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    announce(f"http://{f'[{host}]' if ':' in host else host}:{port}/")
    server.run()
