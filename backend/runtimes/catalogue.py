"""All that is particular to one runtime, as data. Nothing else in Foredeck tests a runtime's name."""

import json
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field

from . import wirings
from .homes import Dialect, Home
from .wirings import Wiring


@dataclass(frozen=True)
class Interface:
    """How the same program opens the runtime's own interface."""

    briefing_arg: str
    """An agent's set-up is joined to it where there is no boundary."""
    args: tuple[str, ...] = ()
    asking_args: tuple[str, ...] = ()
    overridden_by: tuple[str, ...] = ()
    """Flags that cannot be given along with `asking_args`."""


@dataclass(frozen=True)
class Runtime:
    name: str
    title: str
    program: str = ""
    args: tuple[str, ...] = ()
    package: str | None = None
    """On npm, at the version that the tests run against."""
    reported_name: str | None = None
    """What it calls itself in `initialize`."""
    bundled: bool = False
    login: str | None = None
    """How to log in without Foredeck."""
    aliases: tuple[str, ...] = ()
    """What other tools' files call it."""
    home: Home | None = None
    """Without one it can have no boundary."""
    interface: Interface | None = None
    wirings: Mapping[str, Wiring] = field(default_factory=dict[str, Wiring])
    """By a provider's protocol."""

    project_settings: tuple[str, ...] = ()
    """Names in a workspace through which it can be given powers."""
    powerful_files: tuple[str, ...] = ()
    """Patterns of the files among them that can run a command or grant a permission, and so need the user's trust."""

    trusting_env: Mapping[str, str] = field(default_factory=dict[str, str])
    """Without it, it starts no MCP server in a folder that the user has not trusted in the runtime itself."""
    trusting_loads: tuple[str, ...] = ()
    """What it then also loads from the workspace or above. A boundary's settings prevent that."""

    asking_mode: str | None = None
    asking_env: Mapping[str, str] = field(default_factory=dict[str, str])
    asking_args: tuple[str, ...] = ()

    offer_files: bool = True
    """Whether to offer it `fs/*`."""
    failure_flag: tuple[tuple[str, ...], str] | None = None
    """A place in a `session_info_update`'s `_meta`, and the value there, that mean the turn has failed."""
    mode_echo: str | None = None
    """How a message starts that only reports a change of mode."""
    skill_prefix: str | None = None
    """How the name of a command starts if it is a skill."""
    skill_folders: tuple[str, ...] = ()
    """Under the workspace and the home folder. A command with a folder of its name in one of these is a skill."""
    server_tool: str | None = None
    """What it calls an MCP server's tool when it asks for permission, with `{server}` and `{tool}`."""
    server_command: str | None = None
    """The same, where it presents the call as a command."""
    servers_start_late: bool = False
    """It takes a prompt while its MCP servers are still starting, and then lacks their tools."""
    waiting_env: Mapping[str, str] = field(default_factory=dict[str, str])
    """What makes it wait for them instead."""
    commands_survive_cancel: bool = False
    replays_late: bool = False
    """Its history arrives after its reply to `session/load`."""

    @property
    def package_name(self) -> str | None:
        return self.package and self.package.rpartition("@")[0]


_MODE_FLAGS = ("--approval-mode", "--yolo", "-y")
_ADDRESS_BY_TRANSPORT = Dialect(
    addresses={"http": "httpUrl", "sse": "url"}, extras=("cwd", "timeout", "includeTools", "excludeTools"), expands=True
)

RUNTIMES = {
    runtime.name: runtime
    for runtime in (
        Runtime(
            "claude",
            "Claude Agent",
            "claude-agent-acp",
            package="@agentclientprotocol/claude-agent-acp@0.117.1",
            reported_name="@agentclientprotocol/claude-agent-acp",
            login="run `claude auth login`, or set ANTHROPIC_API_KEY",
            aliases=("claude-code",),
            home=Home(
                {"CLAUDE_CONFIG_DIR": ""},
                ".claude",
                "CLAUDE.md",
                ".claude.json",
                "mcpServers",
                Dialect(types={"stdio": "stdio", "http": "http", "sse": "sse"}, extras=("oauth",), expands=True),
                servers_file_in_home=True,
                still_reads=(".claude/CLAUDE.md", ".claude/rules"),
                caveat="In a workspace below your home folder, it takes your own instructions for the project's.",
            ),
            interface=Interface(
                "--append-system-prompt=", ("--cli",), ("--permission-mode=default",), ("--permission-mode",)
            ),
            wirings=wirings.CLAUDE,
            project_settings=(".claude", ".claude.json"),
            powerful_files=(
                ".mcp.json",
                ".claude/settings*.json",
                ".claude/agents/**/*.md",
                ".claude/commands/**/*.md",
                ".claude/skills/*/SKILL.md",
            ),
            skill_folders=(".claude/skills",),
            server_tool="mcp__{server}__{tool}",
            asking_mode="default",
        ),
        Runtime(
            "codex",
            "Codex",
            "codex-acp",
            package="@agentclientprotocol/codex-acp@2.14.1",
            reported_name="@agentclientprotocol/codex-acp",
            login="run `codex login`",
            home=Home(
                {"CODEX_HOME": ""},
                ".codex",
                "AGENTS.md",
                "config.toml",
                "mcp_servers",
                Dialect(
                    addresses={"http": "url"},
                    headers="http_headers",
                    extras=(
                        "cwd",
                        "env_vars",
                        "env_http_headers",
                        "bearer_token_env_var",
                        "startup_timeout_sec",
                        "tool_timeout_sec",
                        "enabled_tools",
                        "disabled_tools",
                    ),
                ),
                still_reads=(".agents/skills",),
            ),
            interface=Interface(
                "--config=developer_instructions=",
                ("cli",),
                ("--config=sandbox_mode=read-only", "--config=approval_policy=on-request"),
            ),
            wirings=wirings.CODEX,
            project_settings=(".codex", ".agents"),
            powerful_files=(".codex/config.toml", ".codex/hooks.json", ".codex/rules/*"),
            asking_mode="read-only",
            asking_env={"INITIAL_AGENT_MODE": "read-only"},
            failure_flag=(("codex", "threadStatus", "type"), "systemError"),
            skill_prefix="$",
            server_command="{server}: {tool}",
            servers_start_late=True,
            commands_survive_cancel=True,
        ),
        Runtime(
            "opencode",
            "OpenCode",
            "opencode",
            ("acp",),
            package="opencode-ai@1.19.5",
            reported_name="OpenCode",
            login="run `opencode auth login`",
            home=Home(
                {f"XDG_{name.upper()}_HOME": name for name in ("config", "data", "state", "cache")},
                ".config",
                "AGENTS.md",
                "opencode.json",
                "mcp",
                Dialect(
                    {"stdio": "local", "http": "remote", "sse": "remote"},
                    env="environment",
                    joins_command=True,
                    extras=("timeout",),
                ),
                inner="opencode",
                still_reads=(".agents/skills", ".claude", ".opencode"),
                caveat="Its shell commands get the boundary's XDG folders too, so they do not see your ~/.config.",
            ),
            interface=Interface("--prompt="),
            wirings=wirings.OPENCODE,
            project_settings=(".opencode", "opencode.json", "opencode.jsonc"),
            powerful_files=(
                "opencode.json*",
                ".opencode/opencode.json*",
                ".opencode/plugin*/*",
                ".opencode/tool*/*",
                ".opencode/agent*/**/*.md",
                ".opencode/mode*/*.md",
            ),
            skill_folders=(".opencode/skills", ".config/opencode/skills", ".claude/skills", ".agents/skills"),
            asking_env={"OPENCODE_PERMISSION": json.dumps({"edit": "ask", "bash": "ask", "webfetch": "ask"})},
        ),
        Runtime(
            "gemini",
            "Gemini CLI",
            "gemini",
            ("--acp",),
            package="@google/gemini-cli@0.72.0",
            reported_name="gemini-cli",
            login="run `gemini` and sign in, or set GEMINI_API_KEY",
            home=Home(
                {"GEMINI_CLI_HOME": ""},
                "",
                "GEMINI.md",
                "settings.json",
                "mcpServers",
                _ADDRESS_BY_TRANSPORT,
                inner=".gemini",
                settings={("advanced", "ignoreLocalEnv"): True},
            ),
            interface=Interface("--prompt-interactive=", (), ("--approval-mode=default",), _MODE_FLAGS),
            wirings=wirings.GEMINI,
            trusting_env={"GEMINI_CLI_TRUST_WORKSPACE": "true"},
            trusting_loads=(".env",),
            project_settings=(".gemini",),
            powerful_files=(".gemini/settings.json", ".gemini/.env", ".gemini/policies/*", ".gemini/agents/*.md"),
            skill_folders=(".gemini/skills",),
            asking_mode="default",
            offer_files=False,  # It cannot create a file if reading the missing path fails.
            mode_echo="[MODE_UPDATE] ",
            replays_late=True,
        ),
        Runtime(
            "qwen",
            "Qwen Code",
            "qwen",
            ("--acp",),
            package="@qwen-code/qwen-code@0.24.4",
            reported_name="qwen-code",
            login="run `qwen` and use /auth, or set OPENAI_API_KEY",
            home=Home(
                {"QWEN_HOME": ""},
                ".qwen",
                "QWEN.md",
                "settings.json",
                "mcpServers",
                _ADDRESS_BY_TRANSPORT,
                still_reads=(".agents/skills",),
            ),
            interface=Interface("--append-system-prompt=", (), ("--approval-mode=default",), _MODE_FLAGS),
            wirings=wirings.QWEN,
            project_settings=(".qwen",),
            powerful_files=(".mcp.json", ".qwen/settings.json", ".qwen/.env"),
            asking_mode="default",
            asking_args=("--approval-mode", "default"),
            servers_start_late=True,
            waiting_env={"QWEN_CODE_LEGACY_MCP_BLOCKING": "1"},
        ),
        Runtime(
            "demo",
            "Scripted demo agent (no model)",
            sys.executable,
            ("-E", "-P", "-m", "foredeck.backend.demo.agent"),
            bundled=True,
        ),
    )
}


def unknown_runtime(name: str) -> Runtime:
    """It may be a wrapper around a known one, so it gets every variable that makes one of those ask."""
    asking = {name: value for runtime in RUNTIMES.values() for name, value in runtime.asking_env.items()}
    return Runtime(name, name, asking_env=asking)


def by_reported_name(name: str | None) -> Runtime | None:
    return next((runtime for runtime in RUNTIMES.values() if name and runtime.reported_name == name), None)
