"""`init`, `setup` and `status`."""

import os

from foredeck.backend.board.location import open_board
from foredeck.backend.commands.runtimes import ShowStatus
from foredeck.backend.commands.sessions import CreateSession
from foredeck.backend.commands.setup import Init, Setup
from foredeck.backend.commands.tasks import CreateTask
from foredeck.backend.errors import Code
from foredeck.backend.model.board import Worker
from support.deck import puppet
from support.driver import failure
from support.kit import agent_file, skill, write
from support.registry import put_program


async def test_init_makes_private_folders_and_a_board_once_and_nothing_in_the_project(deck, backend):
    first, second = await backend.call(Init()), await backend.call(Init())
    assert set(first.created_paths) == {*deck.folders, first.vault} and not first.already_exists
    assert (second.created_paths, second.already_exists, second.vault) == ([], True, first.vault)
    assert {os.stat(path).st_mode & 0o777 for path in first.created_paths} == {0o700}
    assert os.listdir(deck.workspace) == []
    assert (await backend.call(Init(vault="vault"))).created_paths == [str(deck.workspace / "vault")]


async def test_setup_copies_the_skills_of_what_is_installed_and_starts_nothing(deck, backend):
    put_program(deck.bin / "gemini")
    skill(deck.home / ".gemini/skills", "tabs")
    skill(deck.home / ".qwen/skills", "spaces")

    async def copied(**fields):
        return [(done.id, done.created) for r in (await backend.call(Setup(**fields))).runtimes for done in r.imported]

    assert await copied(no_capabilities=True) == await copied(runtime="qwen") == []
    assert await copied() == [("skill/tabs", True)] and await copied() == [("skill/tabs", False)]
    assert "foredeck --agent gemini" in (await backend.call(Setup())).next_steps and deck.received() == []
    assert (await failure(backend.call(Setup(runtime="nope")))).code == Code.RUNTIME_NOT_FOUND


async def test_status_covers_everything_or_one_agent(deck, backend):
    write(agent_file(deck, "scout"), "runtimes: [gemini]\n")
    await backend.call(CreateSession(agent=puppet()))
    for description in ("one", "two"):
        await backend.call(CreateTask(description=description))
    async with open_board(None, deck.caller, deck.folders) as board:
        board.store.put_worker(Worker(id="far", agent="scout", host="another", heartbeat_at=board.store.now()))
        task = await board.claim("far", [], 60)
    status = await backend.call(ShowStatus())
    assert (status.tasks["pending"], status.tasks["doing"], status.session_counts) == (1, 1, {"idle": 1})
    assert [(worker.alive, worker.task) for worker in status.workers] == [(True, task.id)]
    one = await backend.call(ShowStatus(name="scout"))
    assert ([r.id for r in one.runtimes], one.sessions, one.workers) == (["gemini"], [], status.workers)
    assert (await failure(backend.call(ShowStatus(name="nope")))).code == Code.AGENT_NOT_FOUND
    without = await backend.call(ShowStatus(vault="nowhere"))
    assert len(without.sessions) == 1 and "no board" in without.issues[0]
