"""The Flask application."""

import secrets

from flask import Flask, Response, render_template, request
from flask_wtf.csrf import CSRFError
from sqlalchemy import select
from sqlalchemy.exc import SQLAlchemyError
from werkzeug.exceptions import HTTPException

from ..workers.context import Context
from ..workers.failures import server_problem
from . import actions, display, pages
from .guards import guard

LARGEST_REQUEST = 64_000


def create_app(context: Context, listening_on: str = "127.0.0.1") -> Flask:
    app = Flask(__name__)
    app.config.update(
        SECRET_KEY=secrets.token_bytes(32),  # it signs only form tokens, so a restart loses nothing
        SESSION_COOKIE_SAMESITE="Lax",
        MAX_CONTENT_LENGTH=LARGEST_REQUEST,
        WTF_CSRF_TIME_LIMIT=None,
        WTF_CSRF_SSL_STRICT=False,
    )
    app.extensions["tagtide"] = context
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    display.install(app.jinja_env)
    guard(app, context.settings, listening_on)
    app.register_blueprint(pages.routes)
    app.register_blueprint(actions.routes)
    app.register_error_handler(HTTPException, _refusal)
    app.register_error_handler(SQLAlchemyError, _database_failure)

    @app.get("/health")
    def health() -> Response:
        with context.read() as connection:
            connection.execute(select(1))
        return Response("ok\n", mimetype="text/plain")

    return app


def _refusal(error: HTTPException) -> Response:
    message = error.description
    if isinstance(error, CSRFError):
        message = "This page is out of date, so nothing was changed: reload it and try again."
    response = Response(render_template("problem.html", heading=error.name, message=message), error.code)
    response.headers.extend((name, value) for name, value in error.get_headers() if name != "Content-Type")
    return response


def _database_failure(error: SQLAlchemyError) -> Response:
    if (message := server_problem(error)) is None:
        raise error
    if request.endpoint == "health":  # anyone may ask, so it names no server
        return Response("database unreachable\n", 503, mimetype="text/plain")
    return Response(
        render_template("problem.html", heading="The database does not answer", message=message), 503
    )
