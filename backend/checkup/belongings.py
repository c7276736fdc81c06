"""Every name that Foredeck makes in its folders.

A folder may be one of the user's own, through a flag such as --data-dir, so only what is named here counts as ours.
"""

from collections.abc import Iterable, Iterator
from glob import glob
from os.path import normpath
from pathlib import Path

from ..folders import Folders
from ..runtimes.catalogue import RUNTIMES

_HEX = "[0-9a-f]"
_RECORD = _HEX * 32 + ".json"

BELONGINGS = {
    "sessions and their history": (
        "data/foredeck.db",
        "data/foredeck.db-*",
        "data/search.db",
        "data/search.db-*",
        f"data/payloads/{_HEX * 6}",
        f"data/checkpoints/{_HEX * 16}",
        "state/repl-history.jsonl",
        "state/repl-history.jsonl.lock",
        "state/composer.json",
        "state/composer.json.lock",
    ),
    "agents": ("config/agents/*.yaml", "data/agents/identities.json", "data/packages/installed.json"),
    "agents' boundaries and their logins": (
        "data/boundaries/*/*/.foredeck/..",  # Each folder that has our ledger in it.
        "data/boundaries/*/backups",
    ),
    "skills and MCP servers": (
        "data/library/index.json",
        f"data/library/skills/{_HEX * 64}",
        "data/skill-sources/sources.json",
        "data/skill-sources/market",
        f"data/mcp-logins/{_RECORD}",
        f"data/mcp-logins/clients/{_RECORD}",
    ),
    "providers and their keys": ("config/providers.toml", f"data/provider-keys/{_RECORD}"),
    "task boards and teams": (f"data/boards/*-{_HEX * 8}", "config/teams/*.toml"),
    "schedules": (f"data/jobs/{_RECORD}",),
    "installed runtimes": (
        "data/runtimes/*/current",
        f"data/runtimes/*/[0-9]*-{_HEX * 6}",
        *(f"state/npx/{name}" for name in RUNTIMES),
    ),
    "settings": (
        *(f"config/{name}.toml" for name in ("settings", "rules", "context", "trust", "runtimes", "keys")),
        "config/preferences.yaml",
    ),
    "logs, locks and caches": (
        *(f"log/{name}.log{older}" for name in ("daemon", "dashboard") for older in ("", ".1")),
        *(f"state/daemon/daemon{ending}" for ending in (".lock", ".log", ".pid", ".sock", "-state.json")),
        "state/daemon/start.lock",
        "state/daemon/auth.token",
        "state/bin/foredeck",
        f"state/task-tools/{_HEX * 6}*",
        f"state/provider-health/{_RECORD}",
        f"state/mcp-tests/{_RECORD}",
        f"cache/registry/{_RECORD}",
        "cache/agents/*",
        "cache/preferences",
        *(f"config/{folder}.lock" for folder in ("", "agents/", "teams/")),
        *(f"data/{folder}/.lock" for folder in ("agents", "library", "packages", "skill-sources", "mcp-logins")),
        "data/boundaries/*/lock",
        "data/runtimes.lock",
        "data/worktrees/.*.lock",
        "data/daemon.lock",
    ),
}
"""Patterns, by what they hold. The first part of each is one of the folders."""

HOLDING_SECRETS = (
    "config/runtimes.toml",
    "data/library/index.json",
    f"data/provider-keys/{_RECORD}",
    f"data/mcp-logins/{_RECORD}",
)


def matches(folders: Folders, patterns: Iterable[str]) -> Iterator[Path]:
    """Where a folder on the way is a link, as into someone's dotfiles, the link is ours and what it leads to is not."""
    for root, _, rest in (pattern.partition("/") for pattern in patterns):
        folder = Path(getattr(folders, root))
        for path in sorted(folder / normpath(name) for name in glob(rest, root_dir=folder)):
            inner = [parent for parent in reversed(path.parents) if folder in parent.parents]
            yield next((parent for parent in inner if parent.is_symlink()), path)
