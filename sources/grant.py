"""An owner's OAuth grant, in Google's authorized-user format, and the access tokens that it buys."""

import logging
import re
from datetime import UTC, datetime
from functools import partial

from google.auth.exceptions import RefreshError, TransportError
from google.auth.transport.requests import Request
from google.oauth2.credentials import Credentials
from msgspec import Struct

from ..schema.errors import CredentialsError, PassingError
from .network import TimedSession, garbled, unreachable

SCOPE = "https://www.googleapis.com/auth/youtube.force-ssl"
SIGN_IN = "Google's sign-in service"

# Below this level, these libraries log tokens and the client's secret.
for _library in ("google.auth", "google.oauth2", "google_auth_oauthlib", "oauthlib", "requests_oauthlib"):
    logging.getLogger(_library).setLevel(logging.WARNING)


class Grant(Struct, frozen=True, kw_only=True):
    type: str = "authorized_user"
    client_id: str
    client_secret: str
    refresh_token: str
    token_uri: str = "https://oauth2.googleapis.com/token"
    token: str | None = None  # an access token, which other programs save too
    expiry: datetime | None = None

    def __repr__(self) -> str:
        return "Grant(…)"


class AccessTokens:
    """Keeps one access token in memory until it runs out. `renewal` says how to get a new grant."""

    def __init__(self, grant: Grant, renewal: str, timeout: float) -> None:
        expiry = grant.expiry
        if expiry and expiry.tzinfo:
            expiry = expiry.astimezone(UTC).replace(tzinfo=None)
        # Not from_authorized_user_info, which ignores the file's token_uri.
        self._credentials = Credentials(  # type: ignore[no-untyped-call]
            grant.token,
            expiry=expiry,
            refresh_token=grant.refresh_token,
            token_uri=grant.token_uri,
            client_id=grant.client_id,
            client_secret=grant.client_secret,
        )
        self._renewal = renewal
        self._timeout = timeout

    def current(self) -> str:
        if not self._credentials.valid:
            self._refresh()
        token = self._credentials.token
        if not (isinstance(token, str) and re.fullmatch(r"[!-~]+", token)):
            self.discard()
            raise garbled(SIGN_IN)
        return token

    def discard(self) -> None:
        self._credentials.token = None

    def _refresh(self) -> None:
        try:
            with TimedSession(self._timeout) as session:
                self._credentials.refresh(partial(Request(session), allow_redirects=False))  # type: ignore[no-untyped-call]
        except TransportError as error:
            raise unreachable(SIGN_IN, error.args[0]) from None
        except RefreshError as error:
            reply = error.args[-1]
            code = reply.get("error") if isinstance(reply, dict) else None
            if error.retryable or not code:
                raise PassingError(f"{SIGN_IN} had a fault; try again later.") from None
            cause = "has expired or was revoked" if code == "invalid_grant" else "is no longer accepted"
            raise CredentialsError(f"The login {cause}; {self._renewal}.") from None
        except (AttributeError, LookupError, TypeError, ValueError):
            raise garbled(SIGN_IN) from None
