"""providers.toml, which people may edit and share, and the keys, which are kept apart from it."""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any

from pydantic import AfterValidator, ConfigDict, Field

from ..config.edited_file import fault_of, lock_beside
from ..config.records import Records
from ..config.toml_file import TomlFile, as_written, lower_case
from ..errors import Code, ForedeckError
from ..folders import Folders
from ..model.base import Change, Model
from ..model.providers import Health, Platform, Protocol, Provider
from ..model.secrets import hidden
from ..redaction import remember
from .platforms import PLATFORMS, api_urls, clean_url


@dataclass(frozen=True)
class Endpoint:
    """All that it takes to call a provider. It never goes into a result."""

    protocol: Protocol
    base_url: str
    """As the protocol's own SDK takes it: with `/v1` for OpenAI, and with no version for Anthropic and Gemini."""
    key: str | None = field(default=None, repr=False)
    model: str | None = None


class Entry(Model):
    """A provider as it stands in the file."""

    model_config = ConfigDict(extra="forbid")
    name: str | None = None
    platform: Platform
    base_url: Annotated[str, AfterValidator(clean_url)]
    api_key_env: str | None = Field(default=None, pattern=r"^([A-Z_][A-Z0-9_]{0,99}|[A-Za-z_]{1,32}\d?)$")
    """The pattern keeps out most keys, which would be shown if one were put here by mistake."""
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
        if not ((provider := self.get(name)).enabled or provider.problem):
            suggestion = f"foredeck config providers update {provider.id} --enable"
            message = f"The provider {provider.id} is switched off."
            raise ForedeckError(Code.PROVIDER_FAILED, message, suggested_command=suggestion)
        key, answered = self.key(provider, env), provider.health and provider.health.api_url
        url = answered or api_urls(provider.protocol, provider.base_url)[0]
        return Endpoint(provider.protocol, url, key, model or next(iter(provider.models), None))

    def key(self, provider: Provider, env: Mapping[str, str]) -> str | None:
        """For the provider's own base URL alone."""
        if provider.problem:
            raise self._unusable(provider)
        if not provider.api_key_env:
            stored = self._keys.get(provider.id)
            return stored.key if stored and stored.base_url == provider.base_url else None
        if key := env.get(provider.api_key_env, "").strip():
            remember([key])
            return key
        message = f"The key of {provider.id} is to come from {provider.api_key_env}, which is not set."
        raise ForedeckError(Code.PROVIDER_FAILED, message, trouble="no_key")

    def create(self, name: str, entry: Entry, key: str | None) -> Change[Provider]:
        with lock_beside(self._file.path):
            self._claim(name, None)
            provider_id = stem = re.sub(r"[^\w.]+", "-", name.casefold()).strip("-.") or "provider"
            while self.find(provider_id):
                provider_id = f"{stem}-{os.urandom(2).hex()}"
            self._save(provider_id, entry.model_copy(update={"name": None if name == provider_id else name}), key or "")
            return Change(after=self.get(provider_id))

    def update(self, name: str, change: Callable[[Entry], Entry], key: str | None) -> Change[Provider]:
        """A `key` of None keeps the stored one, and an empty one removes it."""
        with lock_beside(self._file.path):
            if not (before := self.get(name)).platform:
                raise self._unusable(before)
            old = Entry.model_validate(lower_case(self._file.read()[before.id], "platform"))
            if (new := change(old)).name:
                self._claim(new.name, before.id)
            self._save(before.id, new, key, forget_health=key is not None or new.api_key_env != old.api_key_env)
            return Change(before=before, after=self.get(before.id))

    def delete(self, name: str) -> Change[Provider]:
        with lock_beside(self._file.path):
            before = self.get(name)
            with self._file.edit_under_lock() as document:
                del document[as_written(document, "providers")][before.id]
            self._keys.drop(before.id)
            self._checks.drop(before.id)
            return Change(before=before)

    def record(self, provider: Provider, health: Health) -> None:
        self._checks.put(provider.id, _Checked(platform=provider.platform, base_url=provider.base_url, health=health))

    def _claim(self, name: str, provider_id: str | None) -> None:
        if (taken := self.find(name)) and taken.id != provider_id:
            raise ForedeckError(Code.PROVIDER_CONFLICT, f"There is a provider {name} already.", field="name")

    def _save(self, provider_id: str, entry: Entry, key: str | None, *, forget_health: bool = True) -> None:
        import tomlkit

        remember([key])
        wanted = entry.model_dump(exclude_defaults=True)
        with self._file.edit_under_lock() as document:
            tables = document.setdefault(as_written(document, "providers"), tomlkit.table(is_super_table=True))
            if provider_id not in tables:
                tables[provider_id] = wanted
            table = tables[provider_id]
            for name in Entry.model_fields:
                if name not in wanted:
                    table.pop(as_written(table, name), None)
                elif table.get(as_written(table, name)) != wanted[name]:
                    table[as_written(table, name)] = wanted[name]
        if key:
            self._keys.put(provider_id, _Key(base_url=entry.base_url, key=key))
        elif key is not None:
            self._keys.drop(provider_id)
        if forget_health:
            self._checks.drop(provider_id)

    def _unusable(self, provider: Provider) -> ForedeckError:
        message = f"The provider {provider.id} cannot be used. {provider.problem}"
        return ForedeckError(Code.CONFIG_INVALID, message, path=self._file.path)

    def _provider(self, provider_id: str, table: Any) -> Provider:
        try:
            entry = Entry.model_validate(lower_case(table, "platform"))
        except ValueError as invalid:
            blank = {"platform": "", "protocol": "openai", "base_url": "", "key_source": "none", "enabled": False}
            problem = f"{fault_of(invalid)}. Mend it in {self._file.path}."
            return Provider.model_validate({"id": provider_id, "name": provider_id, "problem": problem, **blank})
        key = checked = problem = None
        try:
            checked = self._checks.get(provider_id)
            key = None if entry.api_key_env else self._keys.require_sound(provider_id, "Give the key again.")
        except ForedeckError as error:
            problem = error.message
        remember([key and key.key])
        if key and key.base_url != entry.base_url:
            problem = f"Its key was given for {key.base_url}; give it again."
        current = checked and (checked.platform, checked.base_url) == (entry.platform, entry.base_url)
        return Provider(
            **entry.model_dump(exclude={"name"}),
            id=provider_id,
            name=entry.name or provider_id,
            protocol=PLATFORMS[entry.platform].protocol,
            key_source="environment" if entry.api_key_env else "stored" if key else "none",
            api_key=hidden(key.key) if key else None,
            health=checked.health if checked and current else None,
            problem=problem,
        )
