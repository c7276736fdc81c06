"""From --agent to a program."""

import json
import shlex

import pytest

from foredeck.backend.commands.runtimes import Doctor, ListRuntimes
from foredeck.backend.commands.sessions import CreateSession
from foredeck.backend.commands.turns import Run
from foredeck.backend.errors import Code
from foredeck.backend.runtimes.launch import runtime_of
from support.deck import puppet
from support.driver import failure


def install(deck, name, *traits, folder=None):
    """The scripted agent under a program's name. It notes the arguments that it was given."""
    program = (folder or deck.bin) / name
    program.write_text(f'#!/bin/sh\necho "$@" > {shlex.quote(str(deck.root / "args"))}\nexec {puppet(*traits)}\n')
    program.chmod(0o755)


@pytest.mark.parametrize(
    ("agent", "name"),
    [
        ("claude", "claude"),
        ("/opt/bin/claude-agent-acp", "claude"),
        ("npx -y @agentclientprotocol/codex-acp@latest", "codex"),
        ("env A=b opencode acp", "opencode"),
        ("python3.12 -u /src/my_agent.py", "my_agent"),
        ("goose acp", "goose"),
    ],
)
def test_a_command_line_is_known_by_the_runtime_that_it_starts(agent, name):
    assert runtime_of(agent).name == name


async def test_a_runtime_is_started_with_what_makes_it_ask(deck, backend):
    install(deck, "qwen")
    install(deck, "opencode")
    assert json.loads((await backend.call(Run(text="values", agent="qwen"))).text)["mode"] == "default"
    assert (deck.root / "args").read_text() == "--acp --approval-mode default\n"
    assert '"edit": "ask"' in (await backend.call(Run(text="env OPENCODE_PERMISSION", agent="opencode"))).text


async def test_a_missing_program_says_how_to_install_it(backend):
    error = await failure(backend.call(CreateSession(agent="gemini")))
    assert (error.code, error.details["suggested_command"]) == (
        Code.RUNTIME_BINARY_MISSING,
        "npm install -g @google/gemini-cli",
    )


async def test_npx_is_used_only_after_a_yes_which_is_remembered(deck, backend):
    install(deck, "npx")
    error = await failure(backend.call(CreateSession(agent="gemini")))
    assert (error.code, error.details["field"]) == (Code.MISSING_INPUT, "yes")
    assert not (deck.root / "args").exists()
    await backend.call(CreateSession(agent="gemini", yes=True))
    assert (deck.root / "args").read_text().endswith(" @google/gemini-cli@0.72.0 --acp\n")
    assert (await backend.call(CreateSession(agent="gemini"))).running


async def test_with_no_agent_named_the_only_one_installed_or_the_default_is_used(deck, backend):
    assert (await failure(backend.call(CreateSession()))).code == Code.RUNTIME_MISSING
    install(deck, "gemini")
    assert (await backend.call(CreateSession())).runtime == "gemini"
    install(deck, "qwen")
    assert (await failure(backend.call(CreateSession()))).details["runtimes"] == ["gemini", "qwen"]
    deck.settings(default_agent="qwen")
    assert (await backend.call(CreateSession())).runtime == "qwen"


async def test_a_relative_path_means_the_callers_folder(deck, backend):
    install(deck, "mine", folder=deck.workspace)
    (deck.workspace / "sub").mkdir()
    assert (await backend.call(CreateSession(agent="./mine", workspace="sub"))).agent == str(deck.workspace / "mine")


async def test_a_workspace_cannot_supply_the_program_through_path(deck):
    install(deck, "gemini", folder=deck.workspace)
    deck.env["PATH"] = f".::{deck.bin}"
    async with deck.connect("local") as backend:
        assert (await failure(backend.call(CreateSession(agent="gemini")))).code == Code.RUNTIME_BINARY_MISSING


async def test_the_doctor_starts_each_installed_runtime(deck, backend):
    install(deck, "gemini")
    install(deck, "qwen", "login")
    install(deck, "codex-acp", "dies")
    available = [found.id for found in (await backend.call(ListRuntimes())).items if found.available]
    assert available == ["codex", "gemini", "qwen", "demo"]
    report = await backend.call(Doctor())
    statuses = {check.id: check.status for check in report.checks}
    assert [statuses[name] for name in ("store", "gemini", "qwen", "codex")] == ["ok", "ok", "warning", "error"]
    assert not report.healthy
