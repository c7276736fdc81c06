"""What is known of the ACP registry without asking it, as data."""

from typing import NamedTuple

from .catalogue import RUNTIMES

OUR_NAMES = {
    "claude-acp": "claude",
    "claude-code-acp": "claude",
    "codex-acp": "codex",
    "opencode": "opencode",
    "gemini": "gemini",
    "qwen-code": "qwen",
}
"""The registry's ids for the runtimes of the catalogue. The first of each is the current one."""


class Listed(NamedTuple):
    id: str
    title: str
    program: str
    args: tuple[str, ...] = ()


OTHERS = (
    Listed("cline", "Cline", "cline", ("--acp",)),
    Listed("cursor", "Cursor", "cursor-agent", ("acp",)),
    Listed("github-copilot-cli", "GitHub Copilot", "copilot", ("--acp",)),
    Listed("goose", "goose", "goose", ("acp",)),
    Listed("kimi", "Kimi CLI", "kimi", ("acp",)),
    Listed("mistral-vibe", "Mistral Vibe", "vibe-acp"),
)
"""Agents that are not in the catalogue, as they are started when their own installer has put them on PATH."""


_ALIASES = OUR_NAMES | {alias: name for name, runtime in RUNTIMES.items() for alias in runtime.aliases}


def our_name(word: str) -> str:
    """For an id in the registry, or another tool's name for a runtime. Any other word comes back as it is."""
    return _ALIASES.get(word, word)
