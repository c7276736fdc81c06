"""providers.toml, which people may edit and share, and the keys, which are kept apart from it."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any

from pydantic import AfterValidator, ConfigDict, Field, ValidationError

from ..config.records import Records
from ..config.toml_file import TomlFile, lower_case
from ..errors import Code, ForedeckError
from ..folders import Folders
from ..model.base import Model
from ..model.providers import Health, Protocol, Provider
from .platforms import PLATFORMS, api_urls, clean_url


@dataclass(frozen=True)
class Endpoint:
    """All that it takes to call a provider. It never goes into a result."""

    protocol: Protocol
    base_url: str
    """As the protocol's own SDK takes it: with `/v1` for OpenAI, and with no version for Anthropic and Gemini."""
    key: str | None = field(default=None, repr=False)
    model: str | None = None


def _known(platform: str) -> str:
    if platform not in PLATFORMS:
        raise ValueError(f"It must be one of {', '.join(PLATFORMS)}")
    return platform


class Entry(Model):
    """A provider as it stands in the file."""

    model_config = ConfigDict(extra="forbid")
    name: str | None = None
    platform: Annotated[str, AfterValidator(_known)]
    base_url: Annotated[str, AfterValidator(clean_url)]
    api_key_env: str | None = Field(default=None, pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")
    models: list[str] = []
    enabled: bool = True


class _Key(Model):
    base_url: str
    """The only one that it is sent to, whatever providers.toml comes to say."""
    key: str = Field(repr=False)


class _Checked(Model):
    platform: str
    base_url: str
    health: Health


class _File(Model):
    model_config = ConfigDict(extra="forbid")
    providers: dict[str, Any] = {}


class Providers:
    """Cheap to make. Every method reads the disk."""

    def __init__(self, folders: Folders) -> None:
        path = os.path.join(folders.config, "providers.toml")
        self._file = TomlFile(path, lambda data: _File.model_validate(lower_case(data)).providers)
        self._keys = Records(os.path.join(folders.data, "provider-keys"), _Key)
        self._checks = Records(os.path.join(folders.state, "provider-health"), _Checked)

    def all(self) -> list[Provider]:
        return [self._provider(provider_id, table) for provider_id, table in self._file.read().items()]

    def find(self, name: str) -> Provider | None:
        """By id, else by name, in any case."""
        providers, wanted = self.all(), name.casefold()
        by_id = (provider for provider in providers if provider.id.casefold() == wanted)
        return next(by_id, None) or next((p for p in providers if p.name.casefold() == wanted), None)

    def get(self, name: str) -> Provider:
        if provider := self.find(name):
            return provider
        message, suggestion = f"There is no provider {name}.", "foredeck config providers list"
        raise ForedeckError(Code.PROVIDER_NOT_FOUND, message, field="provider_id", suggested_command=suggestion)

    def endpoint(self, name: str, env: Mapping[str, str], model: str | None = None) -> Endpoint:
        """For an agent that is bound to the provider. A key that a variable names is looked up in `env`."""
        if not (provider := self.get(name)).enabled:
            suggestion = f"foredeck config providers update {provider.id} --enabled true"
            message = f"The provider {provider.id} is switched off."
            raise ForedeckError(Code.PROVIDER_FAILED, message, suggested_command=suggestion)
        key, answered = self.key(provider, env), provider.health and provider.health.api_url
        url = answered or api_urls(provider.protocol, provider.base_url)[0]
        return Endpoint(provider.protocol, url, key, model or next(iter(provider.models), None))

    def key(self, provider: Provider, env: Mapping[str, str]) -> str | None:
        """For the provider's own base URL alone."""
        if provider.problem:
            message = f"The provider {provider.id} in {self._file.path}: {provider.problem}"
            raise ForedeckError(Code.CONFIG_INVALID, message, path=self._file.path)
        if not provider.api_key_env:
            stored = self._keys.get(provider.id)
            return stored.key if stored and stored.base_url == provider.base_url else None
        if key := env.get(provider.api_key_env, "").strip():
            return key
        message = f"The key of {provider.id} is to come from {provider.api_key_env}, which is not set."
        raise ForedeckError(Code.PROVIDER_FAILED, message, trouble="no_key")

    def secrets(self) -> list[str]:
        return [stored.key for stored in self._keys.all()]

    def remember(self, provider: Provider, health: Health) -> None:
        self._checks.put(provider.id, _Checked(platform=provider.platform, base_url=provider.base_url, health=health))

    def _provider(self, provider_id: str, table: Any) -> Provider:
        try:
            entry = Entry.model_validate(lower_case(table, "platform"))
        except ValueError as invalid:
            blank = {"platform": "", "protocol": "openai", "base_url": "", "key_source": "none", "enabled": False}
            return Provider.model_validate({"id": provider_id, "name": provider_id, "problem": why(invalid), **blank})
        key, checked = None if entry.api_key_env else self._keys.get(provider_id), self._checks.get(provider_id)
        moved = key and key.base_url != entry.base_url
        current = checked and (checked.platform, checked.base_url) == (entry.platform, entry.base_url)
        return Provider(
            **entry.model_dump(exclude={"name"}),
            id=provider_id,
            name=entry.name or provider_id,
            protocol=PLATFORMS[entry.platform].protocol,
            key_source="environment" if entry.api_key_env else "stored" if key else "none",
            health=checked.health if checked and current else None,
            problem=f"Its key was given for {key.base_url}; give it again." if key and moved else None,
        )


def why(invalid: ValueError) -> str:
    """The reason without the value, which pydantic's own text would repeat."""
    if not isinstance(invalid, ValidationError):
        return f"{invalid}."
    problem = invalid.errors()[0]
    reason = "There is no such key" if problem["type"] == "extra_forbidden" else problem["msg"]
    return ": ".join([*map(str, problem["loc"][:1]), reason.removeprefix("Value error, ")]) + "."
