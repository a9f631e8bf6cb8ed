"""Structured logs on standard error: one JSON object a line, or text with key=value pairs."""

import json
import logging
from datetime import UTC, datetime

from .settings import Settings

_STANDARD = {*vars(logging.makeLogRecord({})), "message", "asctime", "data"}
# They repeat what the steps log, or print requests with their headers.
_CHATTY = (
    "alembic",
    "celery.app.trace",
    "celery.beat",
    "celery.worker.strategy",
    "gensim",
    "googleapiclient",
    "urllib3",
    "oauthlib",
    "requests_oauthlib",
)


class _Formatter(logging.Formatter):
    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        head = {"time": time, "level": record.levelname.lower(), "event": record.getMessage()}
        fields = {"logger": record.name, "pid": record.process}
        fields |= {name: value for name, value in vars(record).items() if name not in _STANDARD}
        if record.exc_info:
            fields["traceback"] = self.formatException(record.exc_info)
        if self._as_json:
            return json.dumps(head | fields, default=str)
        return " ".join([*head.values(), *(f"{k}={json.dumps(v, default=str)}" for k, v in fields.items())])


def configure_logs(settings: Settings) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(settings.log_format == "json"))
    logging.basicConfig(handlers=[handler], level=settings.log_level.upper(), force=True)
    logging.captureWarnings(True)
    for name in _CHATTY:
        logging.getLogger(name).setLevel(logging.WARNING)


def quiet_logs(settings: Settings) -> None:
    """For commands that report in their own words. TAGTIDE_LOG_LEVEL=debug shows the logs too."""
    if settings.log_level == "debug":
        configure_logs(settings)
    elif not logging.root.handlers:
        logging.root.addHandler(logging.NullHandler())
