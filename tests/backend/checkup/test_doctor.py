"""What `doctor` finds, and that it has a fix for each."""

import json
import subprocess
from pathlib import Path

import pytest

from foredeck.backend.commands.runtimes import Doctor
from foredeck.backend.commands.setup import Init
from foredeck.backend.commands.turns import Run
from support.kit import agent_file, write
from support.registry import put_program


async def findings(backend, **fields):
    found = [check for check in (await backend.call(Doctor(**fields))).checks if check.status != "ok"]
    assert all(check.fix for check in found)
    return {check.id: check for check in found if check.id != "runtimes"}


async def test_a_new_installation_has_no_fault(deck, backend):
    put_program(deck.bin / "gemini")
    await backend.call(Init())
    checks = (await backend.call(Doctor())).checks
    assert {check.status for check in checks} == {"ok"}
    assert {"folders", "store", "daemon", "git", "settings", "rules", "board", "gemini"} < {
        check.id for check in checks
    }


async def test_each_damaged_file_is_named_and_hides_no_other(deck, backend):
    await backend.call(Init())
    config, data = Path(deck.folders.config), Path(deck.folders.data)
    files = {
        "settings": config / "settings.toml",
        "rules": config / "rules.toml",
        "context": config / "context.toml",
        "trust": config / "trust.toml",
        "overrides": config / "runtimes.toml",
        "preferences": config / "preferences.yaml",
        "providers": config / "providers.toml",
        "agent torn": config / "agents/torn.yaml",
        "team torn": config / "teams/torn.toml",
        "library": data / "library/index.json",
        "packages": data / "packages/installed.json",
        "skill sources": data / "skill-sources/sources.json",
        "schedules": data / "jobs" / f"{'0' * 32}.json",
    }
    for path in files.values():
        write(path, "[{").chmod(0o600)
    found = await findings(backend)
    assert sorted(found) == sorted(files)
    assert all(found[id].status == "error" and path.name in found[id].message for id, path in files.items())


async def test_what_an_agent_refers_to_must_be_there(deck, backend):
    write(
        agent_file(deck, "scout"), "skills: [lost]\nprovider: away\nruntimes: [demo]\ninstructions: {files: [no.md]}\n"
    )
    write(agent_file(deck, "idle"), "runtimes: [gemini]\n")
    deck.settings(default_agent="nobody")
    found = await findings(backend)
    assert all(word in found["agent scout"].message for word in ("lost", "away", "no.md"))
    assert found["agent idle"].fix.startswith("npm install") and "nobody" in found["default agent"].message


async def test_the_fix_for_an_open_folder_or_file_works(deck, backend):
    await backend.call(Init())
    Path(deck.folders.data).chmod(0o777)
    write(Path(deck.folders.config, "runtimes.toml"), "").chmod(0o644)
    for _ in range(2):
        subprocess.run((await findings(backend))["folders"].fix, shell=True, check=True)
    assert await findings(backend) == {}


async def test_an_old_git_and_mistakes_in_keys_and_themes_are_found(deck, backend):
    (deck.bin / "git").unlink()
    put_program(deck.bin / "git", b'#!/bin/sh\n[ "${*%--version}" != "$*" ] && echo git version 2.34.1\n')
    for name in ("keys.toml", "themes/mine.toml"):
        write(Path(deck.folders.config, name), "a = \n")
    found = await findings(backend)
    assert found["git"].fix == "Install git 2.38 or newer."
    assert "keys.toml" in found["keys"].message and "mine.toml" in found["themes"].message


async def test_a_missing_git_board_or_program_is_found(deck, backend):
    (deck.bin / "git").unlink()
    write(Path(deck.folders.config, "runtimes.toml"), '[runtimes.wren]\ncommand = "/gone"\n').chmod(0o600)
    found = await findings(backend, vault="nowhere")
    assert {"git", "board", "wren"} <= set(found) and found["board"].fix.startswith("foredeck init --vault")


@pytest.mark.parametrize(
    ("runtime", "file", "loose", "strict"),
    [
        (
            "claude",
            ".claude/settings.json",
            {"permissions": {"allow": ["Bash(curl -H hunter2)"]}},
            {"permissions": {"allow": [], "deny": ["Bash"]}},
        ),
        (
            "claude",
            ".claude/settings.json",
            {"permissions": {"defaultMode": "bypassPermissions"}},
            {"permissions": {"defaultMode": "plan"}},
        ),
        ("codex", ".codex/config.toml", 'approval_policy = "never"', 'approval_policy = "on-request"'),
        ("codex", ".codex/rules/default.rules", 'prefix_rule(pattern=["rm"], decision="allow")', '# decision="allow"'),
        (
            "opencode",
            ".config/opencode/opencode.jsonc",
            '\ufeff// Mine\r\n{"agent": {"build": {"permission": {"bash": {"git *": "allow"},}}}}',
            {"permission": {"bash": "ask"}},
        ),
        ("gemini", ".gemini/settings.json", {"tools": {"allowed": ["run_shell_command"]}}, ""),
        ("gemini", ".gemini/policies/saved.toml", '[[rule]]\ndecision = "allow"', '[[rule]]\ndecision = "deny"'),
        ("qwen", ".qwen/settings.json", {"tools": {"approvalMode": "yolo"}}, {"tools": {"approvalMode": "default"}}),
        (
            "qwen",
            ".qwen/settings.json",
            {"mcpServers": {"db": {"trust": True}}},
            {"mcpServers": {"db": {"trust": False}}},
        ),
    ],
)
async def test_the_users_own_settings_that_skip_asking_are_reported(deck, backend, runtime, file, loose, strict):
    def save(content):
        write(deck.home / file, content if isinstance(content, str) else json.dumps(content))

    save(loose)
    ((id, check),) = (await findings(backend)).items()
    assert id == f"{runtime} asks" and file in check.message and "hunter2" not in check.message
    save(strict)
    assert await findings(backend) == {}


async def test_those_settings_are_looked_for_where_the_runtime_would(deck):
    write(deck.root / "elsewhere/config.toml", 'sandbox_mode = "danger-full-access"')
    deck.env["CODEX_HOME"] = str(deck.root / "elsewhere")
    async with deck.connect("local") as backend:
        assert list(await findings(backend)) == ["codex asks"]


async def test_a_hand_edit_to_a_boundary_is_reported(deck, backend):
    await backend.call(Init())
    put_program(deck.bin / "gemini")
    write(agent_file(deck, "scout"), "runtimes: [gemini]\ninstructions: {system: Be brief.}\n")
    await backend.call(Run(text="hello", agent="scout"))
    assert await findings(backend) == {}
    next(Path(deck.folders.data).rglob("GEMINI.md")).write_text("Be long.")
    assert "instructions" in (await findings(backend))["drift scout"].message
