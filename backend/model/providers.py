"""Providers of models, as every front end may see them: no record here holds a key."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from .base import Model
from .secrets import Redacted

Protocol = Literal["openai", "anthropic", "gemini"]
Platform = Literal["openai", "anthropic", "gemini", "ollama", "custom"]
Trouble = Literal["no_key", "unreachable", "timed_out", "refused", "redirected", "rate_limited", "not_found", "failed"]


class ProviderModel(Model):
    id: str
    name: str | None = None


class Health(Model):
    id: str = Field(description="The provider's.")
    healthy: bool
    checked_at: datetime
    latency_ms: int
    model: str | None = Field(default=None, description="The model that was asked for a reply, if one was.")
    model_count: int | None = Field(default=None, description="How many models it listed.")
    missing_models: list[str] = Field(default=[], description="Those of the provider's `models` that it did not list.")
    api_url: str | None = Field(default=None, description="Where its API answered.")
    trouble: Trouble | None = None
    message: str | None = None


class Provider(Model):
    id: str
    name: str
    platform: str
    protocol: Protocol
    base_url: str
    key_source: Literal["stored", "environment", "none"]
    api_key: Redacted | None = Field(default=None, description="The stored key.")
    api_key_env: str | None = None
    models: list[str] = Field(default=[], description="The first is used where an agent names none.")
    enabled: bool = True
    health: Health | None = Field(default=None, description="The last check, unless the provider changed since.")
    used_by: list[str] = Field(default=[], description="The agents that are bound to it.")
    problem: str | None = Field(default=None, description="Why its entry cannot be used as it is.")


class Detection(Model):
    id: str
    protocol: Protocol = Field(description="Give it as `platform`.")
    base_url: str = Field(description="Where its API answered.")
    also: list[Protocol] = Field(description="The other protocols that it answered in.")
    model_count: int
