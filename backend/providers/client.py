"""Requests to a provider. A key goes in a header to the one base URL, and nothing that comes back goes in an error."""

import asyncio
import time
from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from typing import Any, NamedTuple, TypeVar

import httpx
from pydantic_core import from_json

from ..errors import Code, ForedeckError
from ..model.base import now
from ..model.providers import Detection, Health, Protocol, Provider, ProviderModel, Trouble
from ..network import client_options, host_of, why_unreachable
from .platforms import api_urls, clean_key
from .wire import WIRES

MAX_BYTES = 16 << 20
"""For all the answers to one command."""
MAX_PAGES = 100

_TELLING: tuple[Trouble, ...] = ("refused", "rate_limited", "redirected", "unreachable", "timed_out", "failed")
"""When no protocol answers, which of their failures says the most."""

T = TypeVar("T")


class Listed(NamedTuple):
    api_url: str
    models: list[ProviderModel]
    typical: bool


def failure(trouble: Trouble, message: str, **details: Any) -> ForedeckError:
    return ForedeckError(Code.PROVIDER_FAILED, message, trouble=trouble, **details)


class Client:
    def __init__(self, http: httpx.AsyncClient, base_url: str, key: str | None, seconds: float) -> None:
        self._http = http
        self._base_url = base_url
        self._host = host_of(base_url)
        self._key = key
        self._seconds = seconds
        self._deadline = asyncio.get_running_loop().time() + seconds
        self._room = MAX_BYTES

    async def models(self, protocol: Protocol, *, first_page: bool = False) -> Listed:
        wire = WIRES[protocol]

        async def at(api_url: str) -> Listed:
            found: dict[str, ProviderModel] = {}
            query: dict[str, str] = {}
            for _ in range(MAX_PAGES):
                body = await self._send(protocol, "GET", api_url + wire.models_path, params=wire.first_page | query)
                try:
                    page = wire.read_page(body)
                except ValueError:
                    raise failure("not_found", f"{self._host} did not answer with {wire.title}'s model list.") from None
                found |= {model.id: model for model in page.models}
                if first_page or not page.following:
                    return Listed(api_url, list(found.values()), page.typical)
                query = page.following
            raise failure("failed", f"The model list of {self._host} does not end within {MAX_PAGES} pages.")

        return await self._wherever(protocol, at)

    async def ask(self, protocol: Protocol, model: str) -> str:
        """Where the API is, if the model replies."""
        wire = WIRES[protocol]
        path, prompt = wire.prompt(model)

        async def at(api_url: str) -> str:
            body = await self._send(protocol, "POST", api_url + path, f"the model {model}", json=prompt)
            with suppress(ValueError, LookupError, TypeError):
                if isinstance(from_json(body)[wire.reply_key], list):
                    return api_url
            raise failure("not_found", f"{self._host} did not answer with {wire.title}'s form of a reply.")

        return await self._wherever(protocol, at)

    async def detect(self) -> Detection:
        async def attempt(protocol: Protocol) -> Listed | ForedeckError:
            try:
                return await self.models(protocol)
            except ForedeckError as error:
                return error

        outcomes = dict(zip(WIRES, await asyncio.gather(*map(attempt, WIRES)), strict=True))
        answered: dict[Protocol, Listed] = {p: found for p, found in outcomes.items() if isinstance(found, Listed)}
        spoken: list[Protocol] = [protocol for protocol, found in answered.items() if found.typical] or list(answered)
        if spoken:
            protocol, found = spoken[0], answered[spoken[0]]
            return Detection(
                id=protocol, protocol=protocol, base_url=found.api_url, also=spoken[1:], model_count=len(found.models)
            )
        errors = {error.details["trouble"]: error for error in outcomes.values() if isinstance(error, ForedeckError)}
        unknown = failure("not_found", f"{self._host} lists no models in the manner of OpenAI, Anthropic or Gemini.")
        raise next((errors[trouble] for trouble in _TELLING if trouble in errors), unknown)

    async def check(self, provider: Provider, model: str | None) -> Health:
        began = time.monotonic()
        found: dict[str, Any]
        try:
            if model:
                found = {"api_url": await self.ask(provider.protocol, model)}
            else:
                listed = await self.models(provider.protocol)
                offered = {name for m in listed.models for name in (m.id, m.id.removesuffix(":latest"))}
                missing = [name for name in provider.models if name not in offered]
                found = {"api_url": listed.api_url, "model_count": len(listed.models), "missing_models": missing}
        except ForedeckError as error:
            known = provider.health and provider.health.api_url
            found = {"api_url": known, "trouble": error.details["trouble"], "message": error.message}
        took, healthy = round((time.monotonic() - began) * 1000), "trouble" not in found
        return Health(id=provider.id, healthy=healthy, checked_at=now(), latency_ms=took, model=model, **found)

    async def _wherever(self, protocol: Protocol, work: Callable[[str], Awaitable[T]]) -> T:
        likeliest, *others = api_urls(protocol, self._base_url)
        try:
            return await work(likeliest)
        except ForedeckError as error:
            for api_url in others if error.details["trouble"] == "not_found" else ():
                try:
                    return await work(api_url)
                except ForedeckError as second:
                    if second.details["trouble"] != "not_found":
                        raise
            raise

    async def _send(self, protocol: Protocol, method: str, url: str, what: str = "a model list", **sent: Any) -> bytes:
        body, headers = bytearray(), WIRES[protocol].headers(self._key) | {"Accept-Encoding": "identity"}
        try:
            async with (
                asyncio.timeout_at(self._deadline),
                self._http.stream(method, url, headers=headers, **sent) as response,
            ):
                async for chunk in response.aiter_bytes():
                    self._room -= len(chunk)
                    if self._room < 0:
                        raise failure("failed", f"{self._host} sent more than {MAX_BYTES >> 20} MiB.")
                    body += chunk
        except TimeoutError:
            raise failure("timed_out", f"{self._host} did not answer within {self._seconds:g} s.") from None
        except (httpx.HTTPError, httpx.InvalidURL, OSError, UnicodeError) as error:
            raise failure("unreachable", why_unreachable(error, url)) from None
        if not response.is_success:
            trouble, reason = self._refusal(response.status_code, body, what)
            raise failure(trouble, f"{self._host} {reason} (HTTP {response.status_code}).", status=response.status_code)
        return bytes(body)

    def _refusal(self, status: int, body: bytearray, what: str) -> tuple[Trouble, str]:
        if status < 400:
            return "redirected", "redirects to another address, and a key never follows; correct the base URL"
        if status in (401, 403) or b"API_KEY_INVALID" in body:  # Gemini says so with a 400.
            return "refused", "refused the key" if self._key else "needs a key"
        if status == 402 or b"insufficient_quota" in body or b"credit balance" in body:
            return "rate_limited", "says that the account has no credit left"
        if status == 429:
            return "rate_limited", "is limiting the rate of requests"
        if status in (404, 405):
            return "not_found", f"does not have {what} at this base URL"
        return "failed", "has a fault of its own" if status >= 500 else f"rejected the request for {what}"


@asynccontextmanager
async def connect(base_url: str, key: str | None, env: Mapping[str, str], seconds: float) -> AsyncGenerator[Client]:
    """`env` chooses the proxy, and `seconds` is for all the requests together."""

    def http_client() -> httpx.AsyncClient:
        # Certificates take long to load, and with no redirects a plain address never needs them.
        unused: dict[str, Any] = {"verify": False} if base_url.startswith("http:") else {}
        return httpx.AsyncClient(timeout=None, **client_options(base_url, env) | unused)

    try:
        key = key and clean_key(key)
    except ValueError as invalid:
        raise failure("no_key", f"The key cannot be sent. {invalid}.") from None
    try:
        http = await asyncio.to_thread(http_client)
    except (ValueError, ImportError, OSError, httpx.InvalidURL):
        raise failure("unreachable", "The proxy or certificates that the environment names cannot be used.") from None
    async with http:
        yield Client(http, base_url, key, seconds)
