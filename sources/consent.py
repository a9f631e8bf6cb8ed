"""Asking a channel's owner for a grant."""

import webbrowser
from collections.abc import Callable
from typing import Any

import msgspec
from google_auth_oauthlib.flow import InstalledAppFlow, WSGITimeoutError
from msgspec import Struct
from oauthlib.oauth2 import AccessDeniedError, InvalidClientError, OAuth2Error

from ..schema.errors import CredentialsError, InputError
from .grant import SCOPE, SIGN_IN, Grant
from .network import unreachable

_PATIENCE_SECONDS = 900
# Nothing listens here, so the browser stops with the answer in its address bar.
_DEAD_END = "http://127.0.0.1:1/"
# Without "consent", Google gives a lasting token only the first time.
_PROMPT = "select_account consent"


class _Client(Struct):
    client_id: str
    client_secret: str
    auth_uri: str
    token_uri: str


class _ClientFile(Struct):
    installed: _Client


class _Flow(InstalledAppFlow):  # type: ignore[misc]
    timeout: float

    def fetch_token(self, **options: Any) -> Any:
        try:
            return super().fetch_token(**options, timeout=self.timeout)
        except OSError as error:
            raise unreachable(SIGN_IN, error) from None


def ask_for_grant(client_file: bytes, timeout: float, *, browser: bool, ask: Callable[[str], str]) -> Grant:
    """With no browser here, `ask` shows an address to open anywhere, and returns the one that it led to."""
    try:
        client = msgspec.json.decode(client_file, type=_ClientFile)
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise InputError(
            "The client file is not that of a desktop app; in the Google Cloud console, create an OAuth "
            'client of the type "Desktop app" and download its JSON.'
        ) from None
    flow = _Flow.from_client_config(msgspec.to_builtins(client), [SCOPE])
    flow.timeout = timeout
    try:
        if browser and _has_browser():
            _through_browser(flow)
        else:
            _through_paste(flow, ask)
    except AccessDeniedError:
        raise CredentialsError(
            "Access was not granted; log in again and allow it, as a user whom the consent screen admits."
        ) from None
    except InvalidClientError:
        raise CredentialsError("Google does not accept the OAuth client; download its file again.") from None
    except WSGITimeoutError:
        raise CredentialsError(
            "No answer came from the browser; log in again, with --no-browser if it is on another machine."
        ) from None
    except (OAuth2Error, ValueError, Warning):
        raise CredentialsError(
            "The login was not completed; run `tagtide login` again and use only the addresses of that run."
        ) from None
    token = flow.oauth2session.token
    if not token.get("refresh_token"):
        raise CredentialsError("Google gave no lasting grant; run `tagtide login` again.")
    app = client.installed
    return Grant(
        client_id=app.client_id,
        client_secret=app.client_secret,
        refresh_token=token["refresh_token"],
        token_uri=app.token_uri,
    )


def _has_browser() -> bool:
    try:
        webbrowser.get()
    except webbrowser.Error:
        return False
    return True


def _through_browser(flow: _Flow) -> None:
    flow.run_local_server(
        host="127.0.0.1",
        port=0,
        prompt=_PROMPT,
        timeout_seconds=_PATIENCE_SECONDS,
        authorization_prompt_message="Choose the channel in your browser. If none opened, go to:\n\n{url}\n",
        success_message="You can close this tab and go back to tagtide.",
    )


def _through_paste(flow: _Flow, ask: Callable[[str], str]) -> None:
    flow.redirect_uri = _DEAD_END
    address, _state = flow.authorization_url(prompt=_PROMPT)
    query = ask(address).strip().partition("?")[2]
    # oauthlib reads an answer only from an https address.
    flow.fetch_token(authorization_response=f"https://127.0.0.1/?{query}")
