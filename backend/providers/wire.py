"""What each protocol sends and answers. There is no I/O here."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import quote

from pydantic import Field

from ..model.base import Model
from ..model.providers import Protocol, ProviderModel

_PROMPT = "Say OK."
_TOKENS = 16


class ModelPage(NamedTuple):
    models: list[ProviderModel]
    following: dict[str, str] | None
    """The query that asks for the next page."""
    typical: bool = True
    """Whether it has this protocol's own marks. OpenAI and Anthropic share a path, and much of a shape."""


@dataclass(frozen=True)
class Wire:
    title: str
    headers: Callable[[str | None], dict[str, str]]
    models_path: str
    first_page: dict[str, str]
    read_page: Callable[[bytes], ModelPage]
    """Raises ValueError for anything but a list of models."""
    prompt: Callable[[str], tuple[str, dict[str, Any]]]
    """The path and body that ask a model for a few tokens."""
    reply_key: str


class _Listed(Model):
    id: str
    type: str | None = None
    name: str | None = None
    display_name: str | None = None


class _DataPage(Model):
    data: list[_Listed] | None
    """Ollama gives null when it has no model."""
    object: str | None = None
    has_more: bool | None = None
    last_id: str | None = None

    @property
    def is_anthropic(self) -> bool:
        return not self.object and (self.has_more is not None or any(m.type == "model" for m in self.data or ()))

    def read(self, cursor: str, typical: bool) -> ModelPage:
        models = [ProviderModel(id=model.id, name=model.display_name or model.name) for model in self.data or ()]
        following = {cursor: self.last_id or models[-1].id} if self.has_more and models else None
        return ModelPage(models, following, typical)


class _GeminiModel(Model):
    name: str
    display_name: str | None = Field(default=None, alias="displayName")


class _GeminiPage(Model):
    models: list[_GeminiModel]
    token: str | None = Field(default=None, alias="nextPageToken")


def _openai_page(body: bytes) -> ModelPage:
    """OpenAI itself has one page. Of those that follow it, some give a bare list and some have pages."""
    page = _DataPage.model_validate_json(b'{"data":%s}' % body if body.lstrip().startswith(b"[") else body)
    return page.read("after", not page.is_anthropic)


def _anthropic_page(body: bytes) -> ModelPage:
    page = _DataPage.model_validate_json(body)
    return page.read("after_id", page.is_anthropic)


def _gemini_page(body: bytes) -> ModelPage:
    page = _GeminiPage.model_validate_json(body)
    models = [ProviderModel(id=model.name.removeprefix("models/"), name=model.display_name) for model in page.models]
    return ModelPage(models, {"pageToken": page.token} if page.token else None)


def _chat(model: str, limit: str) -> dict[str, Any]:
    return {"model": model, "messages": [{"role": "user", "content": _PROMPT}], limit: _TOKENS}


def _gemini_prompt(model: str) -> tuple[str, dict[str, Any]]:
    contents = [{"role": "user", "parts": [{"text": _PROMPT}]}]
    path = f"/v1beta/models/{quote(model.removeprefix('models/'), safe='')}:generateContent"
    return path, {"contents": contents, "generationConfig": {"maxOutputTokens": _TOKENS}}


WIRES: dict[Protocol, Wire] = {
    "openai": Wire(
        "OpenAI",
        lambda key: {"Authorization": f"Bearer {key}"} if key else {},
        "/models",
        {},
        _openai_page,
        lambda model: ("/chat/completions", _chat(model, "max_completion_tokens")),
        "choices",
    ),
    "anthropic": Wire(
        "Anthropic",
        lambda key: {"anthropic-version": "2023-06-01"} | ({"x-api-key": key} if key else {}),
        "/v1/models",
        {"limit": "1000"},
        _anthropic_page,
        lambda model: ("/v1/messages", _chat(model, "max_tokens")),
        "content",
    ),
    "gemini": Wire(
        "Gemini",
        lambda key: {"x-goog-api-key": key} if key else {},
        "/v1beta/models",
        {"pageSize": "1000"},
        _gemini_page,
        _gemini_prompt,
        "candidates",
    ),
}
