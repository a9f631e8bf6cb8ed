"""Google's consent screen and token endpoint, with PKCE."""

import base64
import hashlib
import secrets
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlencode

from .wire import Reply, as_json

FULL_SCOPE = "https://www.googleapis.com/auth/youtube.force-ssl"


@dataclass
class Grant:
    channel_id: str | None
    scopes: list[str]
    revoked: bool = False


class OAuth:
    client_id = "standin.apps.example"
    client_secret = "client-secret-of-the-standin"

    def __init__(self, url):
        self._url = url
        self.signs_in_as = None  # the id of the channel that the person picks; None is an account without one
        self.consents = True
        self.refresh_tokens = {}
        self.access_tokens = {}
        self._codes = {}

    def client_file(self):
        """What the Google Cloud console offers for download."""
        return {"installed": self._client() | {"auth_uri": f"{self._url}/o/oauth2/auth"}}

    def authorized_user(self, channel_id, scopes=(FULL_SCOPE,)):
        """A grant made elsewhere, as Google's libraries save it."""
        token = self._issue(self.refresh_tokens, Grant(channel_id, list(scopes)))
        return self._client() | {"type": "authorized_user", "refresh_token": token, "scopes": list(scopes)}

    def expire_grants(self):
        for grant in self.refresh_tokens.values():
            grant.revoked = True

    def secrets(self):
        return [self.client_secret, *self.refresh_tokens, *self.access_tokens]

    def _client(self):
        return {
            "client_id": self.client_id,
            "client_secret": self.client_secret,
            "token_uri": f"{self._url}/token",
        }

    @staticmethod
    def _issue(table, value):
        token = secrets.token_urlsafe(24)
        table[token] = value
        return token

    def serve(self, google, request):
        return self._consent(request.query) if request.endpoint == "oauth.consent" else self._token(request)

    def _consent(self, query):
        answer = {"error": "access_denied"}
        if self.consents:
            grant = Grant(self.signs_in_as, query["scope"].split())
            answer = {"code": self._issue(self._codes, (grant, query)), "scope": query["scope"]}
        location = f"{query['redirect_uri']}?{urlencode(answer | {'state': query['state']})}"
        return Reply(status=302, headers={"Location": location})

    def _token(self, request):
        form = dict(parse_qsl(request.body.decode()))
        basic = base64.b64decode(
            request.headers.get("Authorization", "Basic ").removeprefix("Basic ")
        ).decode()
        client = basic or f"{form.get('client_id')}:{form.get('client_secret')}"
        if client != f"{self.client_id}:{self.client_secret}":
            return as_json({"error": "invalid_client"}, 401)
        invalid = as_json({"error": "invalid_grant", "error_description": "Token expired or revoked."}, 400)
        more = {}
        if form["grant_type"] == "refresh_token":
            grant = self.refresh_tokens.get(form["refresh_token"])
        else:
            grant, asked = self._codes.pop(form["code"], (None, {}))
            digest = hashlib.sha256(form.get("code_verifier", "").encode()).digest()
            challenge = base64.urlsafe_b64encode(digest).decode().rstrip("=")
            if (asked.get("code_challenge"), asked.get("redirect_uri")) != (
                challenge,
                form.get("redirect_uri"),
            ):
                return invalid
            # Google repeats a refresh token only when it is told to ask for consent again.
            if asked.get("access_type") == "offline" and "consent" in asked.get("prompt", ""):
                more = {"refresh_token": self._issue(self.refresh_tokens, grant)}
        if grant is None or grant.revoked:
            return invalid
        token = {"access_token": self._issue(self.access_tokens, grant), "token_type": "Bearer"}
        return as_json(token | {"expires_in": 3599, "scope": " ".join(grant.scopes)} | more)
