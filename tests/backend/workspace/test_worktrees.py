import asyncio
from pathlib import Path

import pytest

from foredeck.backend.commands.changes import MergeSession
from foredeck.backend.commands.proposals import AddRule
from foredeck.backend.commands.sessions import DeleteSession, ListSessions, ShowSession
from foredeck.backend.errors import Code
from support.deck import eventually
from support.driver import Driver, failure


@pytest.fixture
def git(deck):
    for name, text in {"a.txt": "old\n", ".gitignore": ".env\n", ".env": "KEY=1\n"}.items():
        (deck.workspace / name).write_text(text)
    deck.start_repository()
    return deck.git


def apart(backend, **fields):
    return Driver.start(backend, worktree=True, approve="edits", **fields)


async def test_work_stays_apart_until_it_is_merged(deck, git, backend):
    await backend.call(AddRule(effect="allow", command="cat *"))
    session = await apart(backend, name="Fix login", setup="cat .env > .env.seen; echo .env.seen >> .gitignore")
    result = await session.prompt("edit a.txt new ; shell cat .env.seen")
    assert ("KEY=1" in result.text, (deck.workspace / "a.txt").read_text()) == (True, "old\n")
    assert (await backend.call(ShowSession())).session.worktree.branch.startswith("foredeck/fix-login-")
    (deck.workspace / "mine.txt").write_text("uncommitted")

    merged = await session.call(MergeSession, message="Fix it")

    assert (merged.files, (deck.workspace / "a.txt").read_text()) == ([".gitignore", "a.txt"], "new\n")
    assert (git("log", "-1", "--format=%s"), git("status", "--short")) == ("Fix it\n", "?? mine.txt\n")
    await session.call(DeleteSession, yes=True)
    assert (git("branch"), len(git("worktree", "list").splitlines())) == ("* main\n", 1)


@pytest.mark.parametrize("commit", [True, False], ids=["a conflict", "a dirty checkout"])
async def test_a_merge_that_cannot_be_made_loses_nothing(deck, git, backend, commit):
    session = await apart(backend)
    await session.prompt("edit a.txt theirs ; edit b.txt theirs")
    (deck.workspace / "a.txt").write_text("mine\n")
    if commit:
        git("commit", "-qam", "Mine")
    status = git("status")
    error = await failure(session.call(MergeSession))
    assert (error.code, "a.txt" in error.message) == (Code.MERGE_CONFLICT, True)
    assert ((deck.workspace / "a.txt").read_text(), git("status")) == ("mine\n", status)
    assert Path((await session.record()).workspace, "a.txt").read_text() == "theirs\n"


async def test_unsaved_work_is_listed_before_a_worktree_is_removed(git, backend):
    session = await apart(backend)
    await session.prompt("edit b.txt x ; own git add . && git commit -qm 'Add b' ; edit c.txt x")
    error = await failure(session.call(DeleteSession, yes=True))
    assert (error.code, error.details["lost"][0]) == (Code.WORKTREE_UNSAVED, "uncommitted: c.txt")
    assert error.details["lost"][1].endswith("Add b")
    folder = Path((await session.record()).workspace)
    await session.call(DeleteSession, yes=True, force=True)
    assert (folder.exists(), git("branch")) == (False, "* main\n")


async def test_eight_at_once_all_succeed(git, backend):
    sessions = await asyncio.gather(*(apart(backend) for _ in range(8)))
    folders = {(await session.record()).workspace for session in sessions}
    assert [Path(folder, "a.txt").read_text() for folder in folders] == ["old\n"] * 8


async def test_a_failed_set_up_says_why_and_leaves_no_stray_branch(git, backend):
    error = await failure(apart(backend, setup="echo no compiler; exit 2"))
    assert (error.code, error.message.endswith("2: no compiler")) == (Code.SETUP_FAILED, True)
    await eventually(lambda: git("branch") == "* main\n")
    assert not (await backend.call(ListSessions())).items


async def test_a_plain_folder_cannot_have_one(backend):
    assert (await failure(apart(backend))).details["field"] == "worktree"
