"""Which program a runtime starts."""

import json
from pathlib import Path

import pytest

from foredeck.backend.agents.store import Agents
from foredeck.backend.commands.preferences import Use
from foredeck.backend.commands.programs import (
    CreateCustomRuntime,
    DeleteCustomRuntime,
    EnableRuntime,
    GetOverrides,
    ListPrograms,
    ListRuntimePrograms,
    SetArguments,
    SetExecutable,
    SetOverrides,
    ShowProgram,
    TryProgram,
    UpdateCustomRuntime,
)
from foredeck.backend.commands.sessions import CreateSession
from foredeck.backend.commands.turns import Run
from foredeck.backend.errors import Code
from foredeck.backend.model.agents import Agent
from foredeck.backend.paths import project_of
from support.driver import failure
from support.registry import put_program, script

SECRET = "marker-0123456789-abcdefghij"


@pytest.fixture
def stored(deck):
    (path := Path(deck.folders.config, "runtimes.toml")).parent.mkdir(parents=True, exist_ok=True)
    return path


async def said(backend, agent, text):
    return (await backend.call(Run(text=text, agent=agent))).text


async def test_another_program_and_other_arguments_are_still_made_to_ask(deck, backend):
    mine = put_program(deck.workspace / "mine")
    await backend.call(SetExecutable(executable="./mine", agent="qwen"))
    shown = await backend.call(SetArguments(args=["--acp", "--debug"], agent="qwen"))
    assert (shown.binary, shown.source, shown.overridden) == (str(mine), "override", ["command", "args"])
    assert json.loads(await said(backend, "qwen", "values"))["mode"] == "default"
    assert (deck.home / "args").read_text() == "--acp --debug --approval-mode default\n"
    assert (await backend.call(ShowProgram())).id == "qwen"
    mine.unlink()
    assert "set-executable" in (await failure(said(backend, "qwen", "hi"))).details["suggested_command"]
    assert (await backend.call(SetExecutable(reset=True, agent="qwen"))).command == "qwen"


async def test_the_program_shown_is_that_of_the_projects_own_default(deck, backend):
    await backend.call(Use(profile="codex"))
    await backend.call(Use(profile="qwen", project=True))
    assert (await backend.call(ShowProgram())).id == "qwen"
    assert project_of("no/such/folder") == "no/such/folder"


@pytest.mark.parametrize(
    ("runtime", "change"),
    [
        ("qwen", {"args_override": ["--acp", "--approval-mode", "yolo"]}),
        ("qwen", {"args_override": ["--approvalMode=auto-edit"]}),
        ("gemini", {"args_override": ["--acp", "-y"]}),
        ("gemini", {"args_override": ["--allowed-tools=run_shell_command"]}),
        ("codex", {"env_override": {"INITIAL_AGENT_MODE": "full-access"}}),
        ("opencode", {"env_override": [{"name": "OPENCODE_PERMISSION", "value": '"allow"'}]}),
    ],
)
async def test_an_override_cannot_switch_asking_off(backend, stored, runtime, change):
    assert (await failure(backend.call(SetOverrides(agent_id=runtime, **change)))).code == Code.ASKING_MODE_UNAVAILABLE
    assert not stored.exists()


async def test_nor_can_the_file_and_what_only_might_is_pointed_out(deck, backend, stored):
    put_program(deck.bin / "gemini")
    stored.write_text('[runtimes.gemini]\nargs = ["--acp", "--yolo"]\n')
    assert (await failure(backend.call(CreateSession(agent="gemini")))).code == Code.ASKING_MODE_UNAVAILABLE
    assert (await backend.call(SetArguments(reset=True, agent="gemini"))).available
    change = await backend.call(SetOverrides(agent_id="codex", env_override={"CODEX_CONFIG": "{}"}))
    assert "CODEX_CONFIG" in change.after.warnings[0]


async def test_a_variable_reaches_the_program_and_no_result(deck, backend, stored):
    put_program(deck.bin / "gemini")
    stored.touch(0o644)
    results = [
        await backend.call(SetOverrides(agent_id="gemini", env_override={"API_KEY": SECRET, "PLAIN": "yes"})),
        await backend.call(SetOverrides(agent_id="gemini", args_override=["--acp"])),
        await backend.call(ListRuntimePrograms()),
        await backend.call(Run(text="env API_KEY ; env PLAIN", agent="gemini")),
    ]
    assert not any(SECRET in result.model_dump_json() for result in results) and "yes" in results[-1].text
    assert (await backend.call(GetOverrides(agent_id="gemini"))).env_override["API_KEY"].chars == len(SECRET)
    assert stored.stat().st_mode & 0o777 == 0o600
    await backend.call(SetOverrides(agent_id="gemini", env_override=None, args_override=None))
    assert "gemini" not in stored.read_text()


async def test_a_file_as_people_save_it_is_read_and_keeps_its_comments(deck, backend, stored):
    put_program(deck.home / "mine")
    stored.write_bytes(
        '\ufeff# Mine\r\n[Runtimes.Wren]\r\nCommand = "~/mine"  # built here\r\nARGS = ["a"]\r\n'.encode()
    )
    assert (await backend.call(SetArguments(args=["b"], agent="wren"))).available
    assert stored.read_bytes() == b'# Mine\r\n[Runtimes.Wren]\r\nCommand = "~/mine"  # built here\r\nARGS = ["b"]\r\n'


async def test_a_custom_runtime_is_made_changed_and_forgotten(deck, backend):
    put_program(deck.bin / "wrenner", script("name=wren"))
    assert (await backend.call(TryProgram(command="wrenner"))).name == "wren"
    create = CreateCustomRuntime(name="My Wren", command="wrenner", args=["acp"])
    assert (await backend.call(create)).after.id == "my-wren"
    assert (await failure(backend.call(create))).code == Code.AGENT_CONFLICT
    await backend.call(UpdateCustomRuntime(agent_id="my-wren", env={"NEST": "high"}))
    assert "high" in await said(backend, "my-wren", "env NEST") and (deck.home / "args").read_text() == "acp\n"
    assert (await failure(backend.call(SetExecutable(reset=True, agent="my-wren")))).code == Code.VALIDATION
    assert (await failure(backend.call(DeleteCustomRuntime(agent_id="codex")))).code == Code.VALIDATION
    await backend.call(DeleteCustomRuntime(agent_id="my-wren"))
    assert (await failure(backend.call(GetOverrides(agent_id="my-wren")))).code == Code.RUNTIME_NOT_FOUND


async def test_a_custom_runtime_that_starts_a_known_one_is_made_to_ask(deck, backend):
    put_program(deck.bin / "qwen")
    assert (await backend.call(CreateCustomRuntime(name="work", command="qwen"))).after.args[0] == "--approval-mode"
    reckless = CreateCustomRuntime(name="play", command="qwen", args=["--yolo"])
    assert (await failure(backend.call(reckless))).code == Code.ASKING_MODE_UNAVAILABLE


async def test_one_that_is_switched_off_is_neither_started_nor_chosen(deck, backend):
    put_program(deck.bin / "gemini")
    put_program(deck.bin / "qwen")
    change = await backend.call(EnableRuntime(agent_id="qwen", enabled=False))
    assert (change.before.available, change.after.available) == (True, False)
    assert "switched off" in (await failure(backend.call(CreateSession(agent="qwen")))).message
    assert (await backend.call(CreateSession())).runtime == "gemini"


async def test_candidates_are_every_copy_on_path_and_a_named_agent_leads_to_its_runtime(deck):
    first, second = put_program(deck.bin / "gemini"), put_program(deck.home / "bin" / "gemini")
    goose = put_program(deck.bin / "goose")
    deck.env["PATH"] += f":{second.parent}:{deck.bin}"
    Agents(deck.folders).save(Agent(identity={"name": "scout"}, runtimes=[{"runtime": "gemini"}]))
    async with deck.connect("local") as backend:
        found = (await backend.call(ListPrograms(agent="scout"))).items
        assert [(c.id, c.selected) for c in found] == [(str(first), True), (str(second), False)]
        assert (await backend.call(ListPrograms())).items[-1].use == f"{goose} acp"
