"""OAuth logins to MCP servers. Reading them needs no SDK; oauth.py does the rest."""

import asyncio
import logging
import os
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from pydantic import Field

from ..config.edited_file import lock_beside
from ..config.records import Records
from ..errors import ForedeckError
from ..folders import Folders
from ..model.base import Model
from ..model.servers import LoginStatus
from ..redaction import remember
from . import sdk

_REFRESH_SECONDS = 10

logger = logging.getLogger(__name__)


class _Value(Model):
    """One entry of the SDK's store."""

    key: str
    kind: str
    server_url: str
    text: str = Field(repr=False)
    expires_at: float | None


class OwnClient(Model):
    """A client that the person registered. The SDK does not store its secret, and needs it for every refresh."""

    issuer: str
    client_id: str
    client_secret: str | None = Field(repr=False)


class Tokens(Model):
    access_token: str = Field(repr=False)
    refresh_token: str | None = Field(default=None, repr=False)
    issued_at: float = 0
    expires_at: float | None = None
    scopes: list[str] = []
    client: dict[str, Any] | None = Field(default=None, repr=False)

    @property
    def has_expired(self) -> bool:
        return self.expires_at is not None and time.time() >= self.expires_at

    @property
    def is_due(self) -> bool:
        """An agent keeps the token that it starts with, so it should get at least half of one's life."""
        return self.expires_at is not None and time.time() >= (self.issued_at + self.expires_at) / 2


class _Failure(Model):
    kind: str
    message: str


class Login(Model):
    """The documented part of the SDK's `StoredTokens`."""

    tokens: Tokens | None = None
    failure: _Failure | None = None

    @property
    def status(self) -> LoginStatus:
        if not self.tokens:
            return "logged_out"
        is_refused = self.failure and self.failure.kind == "authorization_required"
        return "expired" if is_refused or (self.tokens.has_expired and not self.tokens.refresh_token) else "logged_in"


class Logins:
    """Each belongs to one exact URL."""

    def __init__(self, folders: Folders) -> None:
        self.folder = os.path.join(folders.data, "mcp-logins")
        self._values = Records(self.folder, _Value)
        self.clients = Records(os.path.join(self.folder, "clients"), OwnClient)

    async def headers(self, url: str, env: Mapping[str, str] | None = None) -> dict[str, str]:
        """Nothing if there is no login that works. `env` chooses the proxy for a refresh."""
        try:
            login = (await asyncio.to_thread(self.all)).get(url)
            if login and login.status == "logged_in" and login.tokens and login.tokens.is_due:
                await sdk.load("oauth")
                from .oauth import refresh

                with suppress(ForedeckError, TimeoutError):  # The token may still be good for a while.
                    async with asyncio.timeout(_REFRESH_SECONDS):
                        await refresh(self, url, env or {})
                login = (await asyncio.to_thread(self.all)).get(url)
        except (ForedeckError, OSError) as error:
            logger.warning("The logins to MCP servers cannot be read: %s", error)
            return {}
        tokens = login and login.tokens
        return {"Authorization": f"Bearer {tokens.access_token}"} if tokens and not tokens.has_expired else {}

    def has(self, url: str) -> bool:
        """It asks no server."""
        return self.all().get(url, Login()).status == "logged_in"

    def all(self) -> dict[str, Login]:
        """By URL."""
        found: dict[str, Login] = {}
        for value in self._values.all():
            if value.kind == "tokens" and (login := _login(value.text)).tokens:
                found[value.server_url] = login
        return found

    def forget(self, url: str) -> None:
        if os.path.isdir(self.folder):
            with lock_beside(self._values.path(url)):
                for value in self._values.all():
                    if value.server_url == url:
                        self._values.drop(value.key)
                self.clients.drop(url)

    def read(self, key: str) -> str | None:
        return value.text if (value := self._values.get(key)) and _is_current(value) else None

    def swap(self, key: str, kind: str, url: str, old: str | None, new: str | None, life: int | None) -> bool:
        """Whether the value was still `old`."""
        with lock_beside(self._values.path(key)):
            if self.read(key) != old:
                return False
            if new is None:
                self._values.drop(key)
                return True
            if kind == "tokens":
                _login(new)
            expires_at = None if life is None else time.time() + life
            self._values.put(key, _Value(key=key, kind=kind, server_url=url, text=new, expires_at=expires_at))
            return True


def _is_current(value: _Value) -> bool:
    return value.expires_at is None or time.time() < value.expires_at


def _login(text: str) -> Login:
    """Its secrets are masked from now on."""
    try:
        login = Login.model_validate_json(text)
    except ValueError:
        return Login()
    if tokens := login.tokens:
        remember([tokens.access_token, tokens.refresh_token, (tokens.client or {}).get("client_secret")])
    return login
