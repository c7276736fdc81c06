"""Teams: saving one, running it in the daemon, and its members' messages and tools."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from foredeck.backend.commands.daemon import StopDaemon
from foredeck.backend.commands.proposals import ApproveProposal, ListProposals
from foredeck.backend.commands.teams import (
    CreateTeam,
    DeleteTeam,
    ListMessages,
    ListTeams,
    SendMessage,
    ShowTeam,
    StartTeam,
    StopTeam,
)
from foredeck.backend.errors import Code
from support.crew import desk_of, steps
from support.deck import eventually, is_alive, puppet
from support.driver import failure, permission


def members(*roles):
    return [f"{role}={puppet()}" for role in roles]


async def test_a_team_is_saved_as_a_file_that_people_can_edit(deck, desk):
    team = await desk.call(CreateTeam, name="Web", member=members("coder", "Lead", "coder"), wip=2)
    assert [(m.id, m.is_lead) for m in team.members] == [
        ("web-coder", False),
        ("web-lead", True),
        ("web-coder-2", False),
    ]
    assert (await failure(desk.call(CreateTeam, name="web", member=members("a")))).code == Code.TEAM_CONFLICT
    assert (await failure(desk.call(CreateTeam, name="x", member=["claude"]))).code == Code.VALIDATION
    assert (await failure(desk.call(ShowTeam, name="../settings"))).code == Code.TEAM_NOT_FOUND

    folder = Path(deck.folders.config, "teams")
    (folder / "docs.toml").write_bytes(
        b'\xef\xbb\xbf# Ours\r\nApprove = "Edits"\r\n[[Members]]\r\nRole = "Writer"\r\nagent = "claude"\r\n'
    )
    (folder / "broken.toml").write_text("members = 3")
    broken, docs, web = (await desk.call(ListTeams)).items
    assert ("members" in broken.problem, docs.approve, docs.members[0].id, web) == (True, "edits", "docs-writer", team)
    await desk.call(DeleteTeam, name="broken", yes=True)
    assert len((await desk.call(ListTeams)).items) == 2


async def test_a_team_starts_whole_or_not_at_all(desk):
    await desk.call(CreateTeam, name="web", member=members("lead", "coder"))
    await desk.hire(id="web-coder")
    assert (await failure(desk.call(StartTeam, name="web"))).code == Code.WORKER_CONFLICT
    assert [worker.id for worker in await desk.board.workers() if worker.alive] == ["web-coder"]
    await desk.call(StopTeam, name="web-coder")
    assert (await desk.call(StartTeam, name="web")).running


async def test_members_keep_to_their_roles_and_to_the_limit_and_are_told_their_messages(deck, desk):
    await desk.call(CreateTeam, name="web", member=members("coder", "tester"), wip=1)
    await desk.call(StartTeam, name="web")
    await desk.call(SendMessage, text="For the tester alone", to="web-tester")
    assert (await failure(desk.call(SendMessage, text="Hello?", to="nobody"))).code == Code.WORKER_NOT_FOUND
    first = await desk.add("shell true", role="coder")
    proposal, second = await desk.proposal(), await desk.add("say tested", role="tester")
    team = await desk.call(ShowTeam, name="web")
    assert [(m.task, m.session_id) for m in team.members] == [(first, proposal.session_id), (None, None)]
    assert (await failure(desk.call(DeleteTeam, name="web", yes=True))).code == Code.TEAM_CONFLICT

    await desk.call(ApproveProposal, id=proposal.id)
    assert (await desk.reaches(second, "done")).agent == "web-tester"
    trail = [(e.type, e.task) async for batch in desk.board.trail(0) for e in batch]
    assert trail.index(("task_done", first)) < trail.index(("task_claimed", second))
    told = ["For the tester alone" in params["prompt"][0]["text"] for params in deck.received("session/prompt")]
    assert told == [False, True]
    assert [(m.sender, m.to) for m in (await desk.call(ListMessages)).items] == [("the user", "web-tester")]


async def test_only_the_lead_of_a_goal_creates_tasks_unasked_and_no_command_passes_for_a_tool(deck, desk):
    create, read = (permission("other", name=f"mcp__foredeck__{tool}") for tool in ("task_create", "task_list"))
    disguised = permission("execute", name="mcp__foredeck__task_list", rawInput={"command": "rm -r x"})
    await desk.call(CreateTeam, name="web", member=members("coder", "lead"))
    team = await desk.call(StartTeam, name="web", goal=steps(read, create))
    goal = await desk.reaches(team.goal, "done")
    assert (goal.agent, goal.result.count('"optionId": "yes"')) == ("web-lead", 2)
    assert "The roles that a task can ask for: coder." in goal.result

    id = await desk.add(read, create, disguised, role="coder")
    proposal = await desk.proposal()
    assert proposal.tool == "mcp__foredeck__task_create"
    await desk.call(ApproveProposal, id=proposal.id)
    assert (await desk.proposal()).command == "rm -r x"
    [server] = deck.received("session/new")[-1]["mcpServers"]
    file = Path(next(pair["value"] for pair in server["env"] if pair["name"] == "FOREDECK_BOARD_FILE"))
    assert json.loads(file.read_text()) == {"VAULT_PATH": desk.board.store.address}
    await desk.call(StopTeam, name="web")
    assert ((await desk.board.get(id)).status, file.exists()) == ("pending", False)
    assert not (await desk.call(ListProposals)).items


@pytest.mark.soak
async def test_a_killed_workers_task_goes_on_in_a_team_which_gives_it_back_when_the_daemon_stops(deck):
    deck.start_repository()
    async with deck.connect() as backend, desk_of(backend) as desk:
        await desk.call(CreateTeam, name="web", member=members("coder"))
        id = await desk.add("own echo once >> tries.txt", "shell true")
        worker = deck.spawn("worker", "--id", "mortal", "--agent", puppet(), "--lease", "1s")
        await eventually(lambda: deck.received("session/prompt"))
        proposal = await desk.proposal()
        worker.kill()
        task = await desk.board.get(id)
        await eventually(lambda: datetime.now(UTC) > task.lease_expires_at + timedelta(seconds=0.5))
        await eventually(lambda: "tries.txt" in deck.git("ls-tree", task.work.branch))
        assert (await desk.session(id)).state == "stopped"

        await desk.call(StartTeam, name="web")
        assert (await desk.proposal()).session_id == proposal.session_id
        assert "team web" in (await failure(desk.call(StopDaemon))).message
        pid = deck.daemon_pid
        await desk.call(StopDaemon, force=True)
        await eventually(lambda: not is_alive(pid))
        task = await desk.board.get(id)
    assert (task.status, task.retry_count, task.release_count) == ("pending", 0, 1)
    assert deck.git("show", f"{task.work.branch}:tries.txt") == "once\nonce\n"
