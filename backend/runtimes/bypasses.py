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

    home_variable: str | None = None
    home: str = ""
    """Where the variable would lead if it were set, under the user's home folder."""
    settings: tuple[str, ...] = ()
    """Under that home."""
    keys: Mapping[str, str] = field(default_factory=dict[str, str])
    """Patterns of dotted keys in them, each with the pattern of the values, as JSON, that skip asking."""
    rules: Mapping[str, str] = field(default_factory=dict[str, str])
    """Files of rules under that home, each with the pattern of a rule that allows."""


_ANY = r".+"
_ALLOWING_RULE = r"""decision\s*=\s*["']allow["']"""
_TRUSTED_SERVER = {r"mcpServers\.[^.]+\.trust": "true"}

BYPASSES = {
    "claude": Bypasses(
        flags=("--dangerously-skip-permissions", "--allowed-tools"),
        mode_flags={"--permission-mode": ("default", "plan")},
        home_variable="CLAUDE_CONFIG_DIR",
        home=".claude",
        settings=("settings.json",),
        keys={r"permissions\.allow": _ANY, r"permissions\.defaultMode": r'"(?!default"|plan"|manual"|dontAsk").+'},
    ),
    "codex": Bypasses(
        flags=("--dangerously-bypass-approvals-and-sandbox", "--yolo", "--full-auto"),
        variables=("CODEX_CONFIG",),
        home_variable="CODEX_HOME",
        home=".codex",
        settings=("config.toml",),
        keys={
            r"(profiles\.[^.]+\.)?approval_policy": '"never"',
            r"(profiles\.[^.]+\.)?sandbox_mode": '"danger-full-access"',
        },
        rules={"rules/*.rules": _ALLOWING_RULE},
    ),
    "opencode": Bypasses(
        flags=("--dangerously-skip-permissions",),
        variables=("OPENCODE_CONFIG", "OPENCODE_CONFIG_CONTENT", "OPENCODE_CONFIG_DIR"),
        home_variable="XDG_CONFIG_HOME",
        home=".config",
        settings=("opencode/opencode.json", "opencode/opencode.jsonc", "opencode/config.json"),
        keys={r"((agent|mode)\.[^.]+\.)?permission(\..+)?": '"allow"'},
    ),
    "gemini": Bypasses(
        flags=("--yolo", "-y", "--allowed-tools", "--policy", "--admin-policy"),
        mode_flags={"--approval-mode": ("default", "plan")},
        variables=("GEMINI_CLI_SYSTEM_SETTINGS_PATH", "GEMINI_CLI_SYSTEM_DEFAULTS_PATH"),
        home_variable="GEMINI_CLI_HOME",
        settings=(".gemini/settings.json",),
        keys={r"tools\.allowed": _ANY, r"general\.defaultApprovalMode": '"(auto_edit|yolo)"', **_TRUSTED_SERVER},
        rules={".gemini/policies/*.toml": _ALLOWING_RULE},
    ),
    "qwen": Bypasses(
        flags=("--yolo", "-y", "--allowed-tools"),
        mode_flags={"--approval-mode": ("default", "plan")},
        variables=("QWEN_CODE_SYSTEM_SETTINGS_PATH", "QWEN_CODE_SYSTEM_DEFAULTS_PATH"),
        home_variable="QWEN_HOME",
        home=".qwen",
        settings=("settings.json",),
        keys={
            r"permissions\.allow|tools\.allowed": _ANY,
            r"tools\.approvalMode": r'"(?!default"|plan").+',
            **_TRUSTED_SERVER,
        },
    ),
}
