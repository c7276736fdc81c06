"""The catalogue's part on providers: how each runtime is pointed at one, for each protocol that it speaks."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

_KEY = "PROVIDER_API_KEY"


@dataclass(frozen=True)
class Wiring:
    """`$url`, `$model` and, in `env` alone, `$key` are filled in. What needs a model that is not named is left out."""

    env: Mapping[str, Any]
    """A table goes in as JSON."""
    unset: tuple[str, ...] = ()
    """Variables that would send the requests elsewhere, or another credential along."""
    args: tuple[str, ...] = ()
    interface_args: tuple[str, ...] = ()
    """What its own interface needs besides."""
    settings: Mapping[tuple[str, ...], Any] = field(default_factory=dict[tuple[str, ...], Any])
    needs_model: bool = False


_ANTHROPIC = {"ANTHROPIC_BASE_URL": "$url", "ANTHROPIC_API_KEY": "$key", "ANTHROPIC_MODEL": "$model"}
_RESPONSES = {"name": "Foredeck", "base_url": "$url", "wire_api": "responses", "env_key": _KEY}


def _ai_sdk(package: str, url: str) -> Wiring:
    provider: dict[str, Any] = {
        "npm": package,
        "options": {"baseURL": url, "apiKey": f"{{env:{_KEY}}}"},
        "models": {"$model": {}},
    }
    config = {"model": "foredeck/$model", "enabled_providers": ["foredeck"], "provider": {"foredeck": provider}}
    return Wiring({_KEY: "$key", "OPENCODE_CONFIG_CONTENT": config}, needs_model=True)


CLAUDE = {
    "anthropic": Wiring(
        _ANTHROPIC,
        unset=(
            "ANTHROPIC_AUTH_TOKEN",
            "ANTHROPIC_CUSTOM_HEADERS",
            "CLAUDE_CODE_OAUTH_TOKEN",
            *(f"CLAUDE_CODE_USE_{cloud}" for cloud in ("BEDROCK", "VERTEX", "FOUNDRY")),
        ),
    )
}
CODEX = {
    "openai": Wiring(
        {
            _KEY: "$key",
            "MODEL_PROVIDER": "foredeck",
            "CODEX_CONFIG": {
                "model": "$model",
                "model_provider": "foredeck",
                "model_providers": {"foredeck": _RESPONSES},
            },
        },
        unset=("DEFAULT_AUTH_REQUEST",),
        settings={("features", "shell_snapshot"): False},  # It would write the environment, key included, to a file.
        interface_args=(
            "--config=model=$model",
            "--config=model_provider=foredeck",
            *(f"--config=model_providers.foredeck.{key}={value}" for key, value in _RESPONSES.items()),
        ),
    )
}
OPENCODE = {
    "openai": _ai_sdk("@ai-sdk/openai-compatible", "$url"),
    "anthropic": _ai_sdk("@ai-sdk/anthropic", "$url/v1"),
    "gemini": _ai_sdk("@ai-sdk/google", "$url/v1beta"),
}
GEMINI = {
    "gemini": Wiring(
        {"GOOGLE_GEMINI_BASE_URL": "$url", "GEMINI_API_KEY": "$key", "GEMINI_MODEL": "$model"},
        unset=("GOOGLE_API_KEY", "GOOGLE_GENAI_USE_VERTEXAI", "GOOGLE_GENAI_USE_GCA", "GEMINI_CLI_CUSTOM_HEADERS"),
        settings={("security", "auth", "selectedType"): "gemini-api-key"},
    )
}
QWEN = {
    "openai": Wiring(
        {"OPENAI_BASE_URL": "$url", "OPENAI_API_KEY": "$key", "OPENAI_MODEL": "$model"},
        args=("--auth-type=openai", "--model=$model"),
        needs_model=True,
    ),
    "anthropic": Wiring(
        _ANTHROPIC, unset=("ANTHROPIC_AUTH_TOKEN",), args=("--auth-type=anthropic", "--model=$model"), needs_model=True
    ),
}
