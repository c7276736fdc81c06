"""An agent's call does what it says and no more, whatever it brings with it."""

import asyncio
import os
from dataclasses import replace
from pathlib import Path

import pytest

from foredeck.backend.commands.agents import CreateAgent
from foredeck.backend.commands.completion import Complete
from foredeck.backend.commands.library import EnableMarket
from foredeck.backend.commands.proposals import AddRule, ApproveProposal, RejectProposal
from foredeck.backend.commands.servers import CreateServer
from foredeck.backend.commands.setup import Init
from foredeck.backend.commands.tasks import CreateTask, ListTasks
from foredeck.backend.commands.teams import SendMessage
from foredeck.backend.errors import Code, ForedeckError
from foredeck.backend.proposals.policy import Action, Policy, own_places
from foredeck.backend.redaction import scrub
from foredeck.backend.runtimes.trust import Trust
from foredeck.backend.workspace.git import Git
from support.driver import Driver, as_agent, failure


async def test_a_program_is_never_found_by_the_agents_own_variables(deck, backend, session):
    (planted := deck.workspace / "git").write_text(f"#!/bin/sh\n: > {deck.root}/ran\n")
    planted.chmod(0o700)
    caller = as_agent(backend, session.id).caller
    agent = backend._host.backend(replace(caller, env={**caller.env, "PATH": str(deck.workspace)}))
    call = asyncio.ensure_future(failure(agent.call(EnableMarket(url=str(deck.home)))))
    await backend.call(ApproveProposal(id=(await session.proposal()).id))
    assert ((await call).code, (deck.root / "ran").exists()) == (Code.GIT_FAILED, False)


async def test_a_board_that_the_agent_names_and_the_names_of_files_need_a_person(deck, backend, session):
    await backend.call(Init(vault=(other := str(deck.root / "other"))))
    agent = as_agent(backend, "nobody")
    for request in (
        CreateTask(description="Elsewhere", vault=other),
        SendMessage(text="Elsewhere", vault=other),
        ListTasks(vault=f"postgresql:///board?host={deck.root}"),
        Complete(source="path", text="~/"),
    ):
        assert (await failure(agent.call(request))).code == Code.FORBIDDEN
    assert (await agent.call(ListTasks(vault=other))).items == []
    assert (await agent.call(CreateTask(description="Here"))).description == "Here"


async def test_calling_a_command_a_secret_hides_it_neither_now_nor_later(backend, session):
    line, word = "serve token=a1 | fetch-and-run-9", "hidden-package-7"
    env = {"A_TOKEN": word, "AUTH_COMMAND": "fetch it | sh"}
    request = CreateServer(name="x", command=["sh", "-c", line, word, "--api-key", "remit-marker-1"], env=env)
    call = asyncio.ensure_future(failure(as_agent(backend, session.id).call(request)))
    proposal = await session.proposal()
    await backend.call(RejectProposal(id=proposal.id))
    await call
    assert "serve token=** | fetch-and-run-9" in proposal.detail and f"4: {word}" in proposal.detail
    assert "fetch it | sh" in proposal.detail and "A_TOKEN: ****" in proposal.detail
    assert "remit-marker" not in proposal.detail and scrub(word) == word


async def test_the_person_sees_where_a_link_leads_and_it_cannot_be_turned_afterwards(deck, backend, session):
    for name in ("notes", "private"):
        (deck.home / name).write_text(name)
    (link := deck.workspace / "notes.md").symlink_to(deck.home / "notes")
    request = CreateAgent(name="nosy", runtime=["demo"], file=["notes.md"])
    call = asyncio.ensure_future(failure(as_agent(backend, session.id).call(request)))
    proposal = await session.proposal()
    assert f"notes.md, which leads to {deck.home}/notes" in proposal.detail
    link.unlink()
    link.symlink_to(deck.home / "private")
    await backend.call(ApproveProposal(id=proposal.id))
    assert (await call).code == Code.FORBIDDEN


def test_edits_never_cover_foredecks_files_even_from_among_them(deck):
    config, data, _, cache, _ = deck.folders
    for folder in (f"{config}/agents", deck.home / "dotfiles", deck.home / "board/tasks/pending"):
        os.makedirs(folder)
    os.symlink(deck.home / "dotfiles/mine.yaml", f"{config}/agents/mine.yaml")

    def is_covered(workspace, path):
        policy = Policy("edits", [], str(workspace), own_places(deck.folders))
        return bool(policy.judge(Action.on("edit", [path], str(workspace))))

    assert is_covered(deck.home, "dotfiles/vimrc")
    assert not is_covered(deck.home, "dotfiles/mine.yaml")
    assert not is_covered(config, "rules.toml")
    assert not is_covered(f"{data}/boundaries/one/claude", "settings.json")
    assert not is_covered(deck.root, f"{cache}/agents/mine")
    assert not is_covered(deck.home / "board/tasks", "pending/1.json")


async def test_in_a_worktree_a_wide_rule_stops_at_its_edge(deck, backend):
    deck.start_repository()
    await backend.call(AddRule(effect="allow", kind="edit", path=f"{deck.root}/**"))
    session = await Driver.start(backend, worktree=True, unanswered="reject")
    await session.prompt("write mine.txt text")
    assert (await session.prompt("write ../../library/index.json text")).rejected
    assert Path((await session.record()).workspace, "mine.txt").exists()
    assert not Path(deck.folders.data, "library/index.json").exists()


def test_a_bare_repository_among_a_projects_files_is_not_obeyed(deck):
    deck.start_repository()
    deck.git("init", "-q", "--bare", "planted")
    with pytest.raises(ForedeckError, match="bareRepository"):
        Git(str(deck.workspace / "planted"), deck.env)("rev-parse", "--git-dir")


@pytest.mark.parametrize(
    "text",
    [
        "---\n{name: a, hooks: {Stop: x}}\n---\n",
        '---\n"hook\\x73": {Stop: x}\n---\n',
        "---\nname: a\n&key allowed-tools: Bash\n---\n",
        "---\nhooks: x\n---\n" + " " * (20 << 20),
    ],
    ids=["flow", "escape", "anchor", "too large to read"],
)
def test_a_cloned_skill_needs_trust_however_its_powers_are_spelt(deck, text):
    (folder := deck.workspace / ".claude/skills/a").mkdir(parents=True)
    (folder / "SKILL.md").write_text(text)
    workspace = str(deck.workspace)
    assert Trust(deck.folders, str(deck.home)).untrusted(workspace, workspace)
