"""Flower, set up from tagtide's settings alone, so that no other file or variable can open it up."""

import logging
from typing import Any

from celery import Celery
from flower.app import Flower
from flower.options import default_options
from flower.urls import settings as page_settings
from tornado.httputil import HTTPServerRequest
from tornado.web import ErrorHandler

from ..web.guards import is_loopback


class GuardedFlower(Flower):  # type: ignore[misc]
    def find_handler(self, request: HTTPServerRequest, **kwargs: Any) -> Any:
        # A foreign site can point its own name at 127.0.0.1, and then read whatever asks for no login.
        if not self.options.basic_auth and not is_loopback(request.host_name):
            return self.get_handler_delegate(request, ErrorHandler, {"status_code": 403})
        return super().find_handler(request, **kwargs)


def create_flower(app: Celery, host: str, port: int, login: str | None) -> GuardedFlower:
    logging.getLogger("tornado.access").setLevel(logging.WARNING)  # An open page asks every second.
    options = default_options
    options.address, options.port = host, port
    options.basic_auth = [login] if login else []
    # The database is the record of work: a task that was revoked here would only be sent again.
    options.read_only = True
    options.tasks_columns = "name,kwargs,state,received,runtime,worker"
    options.max_tasks = 20_000
    options.purge_offline_workers = 3600
    return GuardedFlower(capp=app, options=options, **page_settings)
