"""The words for runtimes and registry entries, the same in every front end."""

import shlex

from ...backend.commands.acp_registry import Distribution, RegistryEntry
from ...backend.commands.runtimes import RuntimeCheck
from .wording import Badge

UPDATE = Badge("↑", "update", "attention")


def runtime_badge(check: RuntimeCheck) -> Badge:
    if check.available:
        return Badge("✓", "installed", "good")
    if not check.enabled:
        return Badge("·", "off", "quiet")
    return Badge("·", "missing", "quiet") if check.install_command and not check.binary else Badge("✗", "faulty", "bad")


def entry_badge(entry: RegistryEntry) -> Badge | None:
    if entry.installed_version:
        return UPDATE if entry.update_available else Badge("✓", "installed", "good")
    return Badge("·", "not here", "quiet") if entry.obstacle else None


def distribution_facts(what: Distribution) -> dict[str, str]:
    """All that installing it would fetch and run, by label."""
    is_archive = what.kind == "binary"
    return {
        "download" if is_archive else what.kind: what.source,
        "sha256": what.sha256 or "none given" * is_archive,
        "runs" if is_archive else "arguments": shlex.join(filter(None, (what.program, *what.args))),
        "variables": shlex.join(f"{name}={value}" for name, value in what.env.items()),
    }
