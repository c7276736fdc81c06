"""Each folder here was written by the version that it is named for, and is never edited. Every later one opens it."""

import shutil
from pathlib import Path

import pytest

from foredeck.backend.board.location import open_board
from foredeck.backend.commands.base import build
from foredeck.backend.commands.history import SearchSessions
from foredeck.backend.commands.proposals import ListProposals, ListRules
from foredeck.backend.commands.sessions import ShowSession
from foredeck.backend.commands.settings import ListSettings
from foredeck.backend.commands.table import COMMANDS
from support.scenes.failures import install

HERE = Path(__file__).parent


def stored(pattern):
    found = sorted(HERE.glob(f"*/{pattern}"))
    assert found
    return found


def version(path):
    return path.relative_to(HERE).parts[0]


@pytest.mark.parametrize("home", stored("home"), ids=version)
async def test_sessions_rules_and_settings_are_whole(deck, home):
    shutil.copytree(home, deck.env["FOREDECK_HOME"])
    async with deck.connect("local") as backend:
        shown = await backend.call(ShowSession(session="kept"))
        assert (shown.session.approve, shown.session.turns, shown.session.cost) == ("edits", 2, 2)
        assert len(shown.blocks) == shown.session.blocks
        assert {block.kind for block in shown.blocks} >= {"user", "plan", "tool", "message", "proposal", "turn_end"}
        proposals = (await backend.call(ListProposals(status="all"))).items
        assert sorted((proposal.id, proposal.status) for proposal in proposals) == [(1, "approved"), (2, "rejected")]
        assert len((await backend.call(SearchSessions(text="is written"))).items) == 2
        assert [(rule.effect, rule.command) for rule in (await backend.call(ListRules())).items] == [("deny", "rm *")]
        assert ("theme", "light") in [
            (setting.id, setting.value) for setting in (await backend.call(ListSettings())).items
        ]


async def call(backend, path, **fields):
    return await backend.call(build(COMMANDS[path], fields))


@pytest.mark.parametrize("home", stored("home/config/agents"), ids=version)
async def test_an_agent_and_all_that_it_stands_on_are_whole(deck, home):
    shutil.copytree(home.parents[1], deck.env["FOREDECK_HOME"])
    install(deck, "codex-acp")
    async with deck.connect("local") as backend:
        (agent,) = (await call(backend, "agent list")).items
        assert (agent.name, agent.problem, agent.skill_count) == ("reviewer", None, 1)
        assert (await call(backend, "defaults explain", profile="reviewer")).resolution.drift.value == "merge"
        assert (await call(backend, "drift list")).items == []
        (provider,) = (await call(backend, "config providers list")).items
        assert (provider.name, provider.api_key.chars, provider.problem) == ("local", 16, None)
        assert [server.name for server in (await call(backend, "config mcp servers list")).items] == ["clock"]
        (job,) = (await call(backend, "config cron jobs list")).items
        assert (job.name, job.enabled, job.schedule.tz) == ("leap", False, "Europe/Berlin")
        (team,) = (await call(backend, "team list")).items
        assert (team.wip, [member.agent for member in team.members]) == (2, ["reviewer", "codex"])
        assert (await call(backend, "run", text="hello", agent="reviewer", mode="plan")).text == "hello"


@pytest.mark.parametrize("vault", stored("vault"), ids=version)
async def test_a_vault_is_whole_and_takes_more_work(deck, vault):
    deck.env["VAULT_PATH"] = str(shutil.copytree(vault, deck.root / "vault"))
    async with deck.connect("local") as backend:
        tasks = {task.id: task for task in (await call(backend, "task list")).items}
        assert {id: task.status for id, task in tasks.items()} == {
            "1": "done",
            "2": "pending",
            "3": "pending",
            "4": "failed",
        }
        assert (tasks["2"].priority, tasks["2"].check, tasks["3"].after) == ("high", "true", ["2"])
        assert (await call(backend, "task show", id="1")).result == "Counted\n"
        assert [message.text for message in (await call(backend, "team messages")).items] == ["Hello"]
        assert (await call(backend, "task retry", id="4")).status == "pending"
        assert (await call(backend, "task create", description="Fifth")).id == "5"
    async with open_board(None, deck.caller, deck.folders) as board:
        assert (await board.claim("next", ["coder"], 60)).id == "2"


@pytest.mark.parametrize("package", stored("*.avm.zip"), ids=version)
async def test_a_package_installs_whole(deck, package):
    async with deck.connect("local") as backend:
        await call(backend, "package install", file=str(package), yes=True)
        assert {found.id for found in (await call(backend, "capability list")).items} == {"skill/style", "mcp/clock"}
        assert "Review; never edit." in (await call(backend, "agent show", name="reviewer")).model_dump_json()
    (script,) = Path(deck.folders.data).rglob("lint.sh")
    assert script.stat().st_mode & 0o100
