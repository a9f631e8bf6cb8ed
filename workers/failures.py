"""Sentences for failures, safe to show and to store."""

from sqlalchemy.exc import DatabaseError, DBAPIError, InterfaceError, InternalError, OperationalError

from ..schema.errors import TagtideError
from .text import storable

_LONGEST = 400


def server_problem(error: BaseException) -> str | None:
    """The sentence for a database or broker that cannot be used, or None for any other error."""
    if isinstance(error, DBAPIError):
        cause = " ".join(str(error.orig).partition("\n")[0].split()).rstrip(".")
        unusable = isinstance(error, OperationalError | InterfaceError | InternalError)
        if unusable or type(error) is DatabaseError or "permission denied" in cause:
            if type(error.orig).__module__ == "sqlite3":
                return (
                    f"Cannot use the embedded store ({cause}): check TAGTIDE_HOME and the space on its disk."
                )
            return f"Cannot use the database ({cause}): check that it runs, and check TAGTIDE_DATABASE_URL."
    elif type(error).__module__.startswith(("redis.", "kombu.")):
        cause = str(error).rstrip(".")
        return f"Cannot use Redis ({cause}): check that it runs, and check TAGTIDE_BROKER_URL."
    return None


def reason_for(error: BaseException) -> str:
    text = str(error) if isinstance(error, TagtideError) else f"{type(error).__name__}: {error}"
    return storable(text)[:_LONGEST]
