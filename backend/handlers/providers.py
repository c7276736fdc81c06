import asyncio
from collections.abc import AsyncGenerator, Callable
from contextlib import asynccontextmanager
from importlib import import_module
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from ..agents.store import Agents
from ..commands.providers import (
    CheckProvider,
    CreateProvider,
    DeleteProvider,
    DetectProtocol,
    FetchModels,
    ListProviders,
    UpdateProvider,
)
from ..errors import Code, ForedeckError, missing
from ..model.base import Change, Page, now
from ..model.providers import Detection, Health, Platform, Provider, ProviderModel
from ..network import trusted_environment
from ..providers.platforms import PLATFORMS, clean_key, clean_url
from ..providers.store import Entry, Providers
from ..redaction import remember
from .call import Call, at_store

if TYPE_CHECKING:
    from ..providers.client import Client

_DETECTION_SECONDS = 15

Reaching = CreateProvider | UpdateProvider | DetectProtocol | FetchModels


@at_store.of(ListProviders)
async def list_providers(request: ListProviders, call: Call) -> Page[Provider]:
    return request.paged(await asyncio.to_thread(lambda: _with_users(call, Providers(call.around.folders).all())))


@at_store.of(CreateProvider)
async def create(request: CreateProvider, call: Call) -> Change[Provider]:
    key, base_url = _given_key(request), _given_url(request)
    if key is None and request.api_key is not None:
        raise _key_needed("There is no stored key that a redacted one could stand for.")
    named = name if (name := request.name.casefold()) in PLATFORMS else None
    platform: Platform | None = request.platform or named
    if not platform and base_url:
        async with _connect(call, base_url, _one_off_key(request, call), _DETECTION_SECONDS) as client:
            try:
                found = await client.detect()
            except ForedeckError as error:
                message = f"{error.message} Give the platform to save it all the same."
                raise ForedeckError(error.code, message, field="platform", **error.details) from None
        platform, base_url = found.protocol, found.base_url
    base_url = base_url or _usual_url(PLATFORMS[platform].base_url if platform else None)
    fields = {"api_key_env": request.api_key_env or None, "models": request.models, "enabled": request.enabled}
    entry = _entry(platform=platform, base_url=base_url, **fields)
    return await _written(call, lambda store: store.create(request.name, entry, key))


@at_store.of(UpdateProvider)
async def update(request: UpdateProvider, call: Call) -> Change[Provider]:
    key, base_url = "" if request.api_key_env and not _given_key(request) else _given_key(request), _given_url(request)
    fields = request.model_dump(include={"name", "platform", "models", "enabled"}, exclude_none=True)
    fields |= {"enabled": False} if request.disable else {}
    fields |= {"base_url": base_url} if base_url else {}
    if key is not None or request.api_key_env is not None:
        fields["api_key_env"] = request.api_key_env or None

    def write(store: Providers) -> Change[Provider]:
        def change(old: Entry) -> Entry:
            new = _entry(**old.model_dump() | fields)
            is_stored = store.get(request.provider_id).key_source == "stored"
            keeps_key = key is None and (is_stored or new.api_key_env)
            if new.base_url != old.base_url and keeps_key:
                raise _key_needed(f"Its key is for {old.base_url} alone.")
            return new

        return store.update(request.provider_id, change, key)

    return await _written(call, write)


@at_store.of(DeleteProvider)
async def delete(request: DeleteProvider, call: Call) -> Change[Provider]:
    def write(store: Providers) -> Change[Provider]:
        (provider,) = _with_users(call, [store.get(request.provider_id)])
        if provider.used_by and not request.force:
            hint = f"These agents run through {provider.id}, and would not start: {', '.join(provider.used_by)}."
            details = {"agents": provider.used_by, "hint": hint, "field": "force"}
            suggestion = f"foredeck config providers delete {provider.id} --force"
            raise ForedeckError(Code.PROVIDER_CONFLICT, hint, suggested_command=suggestion, **details)
        return store.delete(provider.id)

    return await _written(call, write)


@at_store.of(DetectProtocol)
async def detect_protocol(request: DetectProtocol, call: Call) -> Detection:
    _, base_url, key = await asyncio.to_thread(_target, request, call, None)
    async with _connect(call, base_url, key, request.timeout) as client:
        return await client.detect()


@at_store.of(FetchModels)
async def fetch_models(request: FetchModels, call: Call) -> Page[ProviderModel]:
    usual = PLATFORMS[request.platform] if request.platform else None
    provider, base_url, key = await asyncio.to_thread(_target, request, call, usual and usual.base_url)
    async with _connect(call, base_url, key, request.timeout) as client:
        protocol = known.protocol if (known := usual or provider) else (await client.detect()).protocol
        return request.paged((await client.models(protocol)).models)


@at_store.of(CheckProvider)
async def health_check(request: CheckProvider, call: Call) -> Health:
    store = Providers(call.around.folders)
    provider = await asyncio.to_thread(store.get, request.provider_id)
    try:
        key = await asyncio.to_thread(store.key, provider, call.caller.env)
        async with _connect(call, provider.base_url, key, request.timeout) as client:
            health = await client.check(provider, request.model)
    except ForedeckError as error:
        if error.code != Code.PROVIDER_FAILED:
            raise
        fault: dict[str, Any] = {"trouble": error.details["trouble"], "message": error.message}
        health = Health(id=provider.id, healthy=False, checked_at=now(), latency_ms=0, **fault)
    await asyncio.to_thread(store.record, provider, health)
    return health


def _target(
    request: DetectProtocol | FetchModels, call: Call, usual: str | None
) -> tuple[Provider | None, str, str | None]:
    """The saved provider if there is one, the base URL, and the key that may go there."""
    base_url, key = _given_url(request), _one_off_key(request, call)
    if not request.provider_id:
        return None, base_url or _usual_url(usual), key
    provider = (store := Providers(call.around.folders)).get(request.provider_id)
    if key is None and base_url in (None, provider.base_url):
        key = store.key(provider, call.caller.env)
    elif key is None and provider.key_source != "none":
        raise _key_needed(f"The key of {provider.id} is for {provider.base_url} alone.")
    return provider, base_url or _usual_url(provider.base_url), key


@asynccontextmanager
async def _connect(call: Call, base_url: str, key: str | None, seconds: float) -> AsyncGenerator["Client"]:
    await asyncio.to_thread(import_module, "..providers.client", __package__)
    from ..providers.client import connect

    async with connect(base_url, key, trusted_environment(call.caller), seconds) as client:
        yield client


async def _written(call: Call, write: Callable[[Providers], Change[Provider]]) -> Change[Provider]:
    def work() -> Change[Provider]:
        change = write(Providers(call.around.folders))
        return Change(**{side: record and _with_users(call, [record])[0] for side, record in change})

    return await asyncio.to_thread(work)


def _with_users(call: Call, providers: list[Provider]) -> list[Provider]:
    bound = (
        [(a.name, a.provider.casefold()) for a in Agents(call.around.folders).all()[0] if a.provider]
        if providers
        else []
    )
    return [
        p.model_copy(update={"used_by": [name for name, to in bound if to in (p.id.casefold(), p.name.casefold())]})
        for p in providers
    ]


def _given_key(request: Reaching) -> str | None:
    """None if it was left out, or echoed back redacted."""
    if not isinstance(request.api_key, str):
        return None
    if request.api_key and request.api_key_env:
        raise ForedeckError(Code.VALIDATION, "Give the key or a variable that holds it, not both.", field="api_key_env")
    remember([key := request.api_key and _cleaned("api_key", clean_key, request.api_key)])
    return key


def _one_off_key(request: Reaching, call: Call) -> str | None:
    key = _given_key(request)
    if request.api_key_env and not (key := call.caller.env.get(request.api_key_env)):
        # The name is left out: it may be a key that was put in the wrong field.
        raise ForedeckError(Code.VALIDATION, "api_key_env: no such variable is set.", field="api_key_env")
    remember([key])
    return key


def _given_url(request: Reaching) -> str | None:
    return _cleaned("base_url", clean_url, request.base_url) if request.base_url else None


def _usual_url(usual: str | None) -> str:
    if not usual:
        raise missing("Give a base URL, or a platform that has one: openai, anthropic, gemini or ollama.", "base_url")
    return usual


def _cleaned(field: str, clean: Callable[[str], str], typed: str) -> str:
    try:
        return clean(typed)
    except ValueError as invalid:
        raise ForedeckError(Code.VALIDATION, f"{field}: {invalid}.", field=field) from None


def _entry(**fields: Any) -> Entry:
    try:
        return Entry.model_validate(fields)
    except ValidationError:
        message = "api_key_env: It must be the name of a variable, such as OPENAI_API_KEY."
        raise ForedeckError(Code.VALIDATION, message, field="api_key_env") from None


def _key_needed(why: str) -> ForedeckError:
    return missing(f"{why} Give the key or its variable again, or an empty key for none.", "api_key")
