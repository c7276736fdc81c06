"""Every name that Foredeck makes in its folders.

A folder may be one of the user's own, through a flag such as --data-dir, so only what is named here counts as ours.
"""

from collections.abc import Iterable, Iterator
from glob import glob
from pathlib import Path

from ..folders import Folders

_RECORD = "[0-9a-f]" * 32 + ".json"

BELONGINGS = {
    "sessions and their history": (
        "data/foredeck.db*",
        "data/search.db*",
        "data/payloads/*/" + "[0-9a-f]" * 12 + ".txt",
        "data/checkpoints/" + "[0-9a-f]" * 12 + "*",
        "state/repl-history.jsonl*",
        "state/composer.json",
    ),
    "agents": ("config/agents/*.yaml", "config/agents/.lock", "data/agents/identities.json", "data/agents/.lock"),
    "agents' boundaries, with their logins": ("data/boundaries/*",),
    "skills and MCP servers": (
        "data/library/index.json",
        "data/library/.lock",
        "data/library/skills/" + "[0-9a-f]" * 64,
    ),
    "providers and their keys": ("config/providers.toml", f"data/provider-keys/{_RECORD}"),
    "task boards": ("data/boards/*-" + "[0-9a-f]" * 8,),
    "schedules": (f"data/jobs/{_RECORD}",),
    "installed runtimes": (
        "data/runtimes/*/current",
        "data/runtimes/*/[0-9]*-" + "[0-9a-f]" * 6,
        "data/runtimes.lock",
        "state/npx/*",
    ),
    "settings": (
        *(f"config/{name}.toml" for name in ("settings", "rules", "context", "trust", "runtimes", "keys")),
        "config/preferences.yaml",
        "config/.lock",
    ),
    "logs and caches": (
        "log/daemon.log*",
        "log/dashboard.log*",
        "state/daemon/daemon[.-]*",
        "state/daemon/start.lock",
        "state/daemon/auth.token",
        "state/bin/foredeck",
        f"state/provider-health/{_RECORD}",
        f"cache/registry/{_RECORD}",
        "cache/agents/*",
        "cache/preferences",
        "data/daemon.lock",
    ),
}
"""Patterns, by what they hold. The first part of each is one of the folders."""

HOLDING_SECRETS = ("config/runtimes.toml", "data/library/index.json", f"data/provider-keys/{_RECORD}")


def matches(folders: Folders, patterns: Iterable[str]) -> Iterator[Path]:
    """Where a folder on the way is a link, as into someone's dotfiles, the link is ours and what it leads to is not."""
    for root, _, rest in (pattern.partition("/") for pattern in patterns):
        folder = Path(getattr(folders, root))
        for path in sorted(folder / name for name in glob(rest, root_dir=folder)):
            inner = [parent for parent in reversed(path.parents) if folder in parent.parents]
            yield next((parent for parent in inner if parent.is_symlink()), path)
