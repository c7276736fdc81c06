"""The ways in which a user can tell each runtime not to ask, as data."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Bypasses:
    flags: tuple[str, ...] = ()
    """Arguments that allow something unasked, whatever follows them."""
    mode_flags: Mapping[str, tuple[str, ...]] = field(default_factory=dict[str, tuple[str, ...]])
    """Arguments that choose a mode, and the values with which it still asks."""
    variables: tuple[str, ...] = ()
    """Those that carry settings, or name a file of them."""

    settings: tuple[str, ...] = ()
    """Files in the folder of the user's own set-up."""
    keys: Mapping[str, str] = field(default_factory=dict[str, str])
    """Patterns of dotted keys in them, each with the pattern of the values, as JSON, that skip asking."""
    overruled: Mapping[str, str] = field(default_factory=dict[str, str])
    """The same, for those that give way to how Foredeck starts a session. These are matched first."""
    rules: Mapping[str, str] = field(default_factory=dict[str, str])
    """Files of rules in that folder, each with the pattern of a rule that allows."""


_ANY = r".+"
_ALLOWING_RULE = r"""decision\s*=\s*["']allow["']"""
_TRUSTED_SERVER = {r"mcpServers\.[^.]+\.trust": "true"}

BYPASSES = {
    "claude": Bypasses(
        flags=("--dangerously-skip-permissions", "--allowed-tools"),
        mode_flags={"--permission-mode": ("default", "plan")},
        settings=("settings.json",),
        keys={r"permissions\.allow": _ANY},
        overruled={r"permissions\.defaultMode": r'"(?!default"|plan"|manual"|dontAsk").+'},
    ),
    "codex": Bypasses(
        flags=("--dangerously-bypass-approvals-and-sandbox", "--yolo", "--full-auto"),
        variables=("CODEX_CONFIG",),
        settings=("config.toml",),
        overruled={
            r"(profiles\.[^.]+\.)?approval_policy": '"never"',
            r"(profiles\.[^.]+\.)?sandbox_mode": '"danger-full-access"',
        },
        rules={"rules/*.rules": _ALLOWING_RULE},
    ),
    "opencode": Bypasses(
        flags=("--dangerously-skip-permissions",),
        variables=("OPENCODE_CONFIG", "OPENCODE_CONFIG_CONTENT", "OPENCODE_CONFIG_DIR"),
        settings=("opencode.json", "opencode.jsonc", "config.json"),
        keys={r"((agent|mode)\.[^.]+\.)?permission(\..+)?": '"allow"'},
        overruled={r"permission\.(edit|bash|webfetch)(\..+)?": '"allow"'},
    ),
    "gemini": Bypasses(
        flags=("--yolo", "-y", "--allowed-tools", "--policy", "--admin-policy"),
        mode_flags={"--approval-mode": ("default", "plan")},
        variables=("GEMINI_CLI_SYSTEM_SETTINGS_PATH", "GEMINI_CLI_SYSTEM_DEFAULTS_PATH"),
        settings=("settings.json",),
        keys={r"tools\.allowed": _ANY, **_TRUSTED_SERVER},
        overruled={r"general\.defaultApprovalMode": '"(auto_edit|yolo)"'},
        rules={"policies/*.toml": _ALLOWING_RULE},
    ),
    "qwen": Bypasses(
        flags=("--yolo", "-y", "--allowed-tools"),
        mode_flags={"--approval-mode": ("default", "plan")},
        variables=("QWEN_CODE_SYSTEM_SETTINGS_PATH", "QWEN_CODE_SYSTEM_DEFAULTS_PATH"),
        settings=("settings.json",),
        keys={r"permissions\.allow|tools\.allowed": _ANY, **_TRUSTED_SERVER},
        overruled={r"tools\.approvalMode": r'"(?!default"|plan").+'},
    ),
}
