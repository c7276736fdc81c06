"""Reading a task's work, sending it back and merging it."""

import os
from pathlib import Path

import pytest

from foredeck.backend.commands.task_review import DiffTask, MergeTask, ReviseTask
from foredeck.backend.commands.teams import StopTeam
from foredeck.backend.crew.branches import TaskBranch
from foredeck.backend.errors import Code, ForedeckError
from support.crew import steps
from support.driver import failure


async def test_comments_reach_the_same_session_with_their_code_and_the_merge_tidies_up(deck, desk):
    await desk.hire()
    task = await desk.finish("edit notes.txt beta", "own printf 'a\\0b' > image.bin")
    diff = await desk.call(DiffTask, id=task.id)
    assert [(file.path, file.note) for file in diff.files] == [("image.bin", "binary"), ("notes.txt", None)]
    assert diff.files[1].patch == "@@ -1,1 +1,1 @@\n-alpha\n+beta\n"

    for wrong in ({"comment": ["notes.txt:9:Where?"]}, {"comment": ["other.txt:1:What?"]}):
        assert (await failure(desk.call(ReviseTask, id=task.id, **wrong))).code == Code.VALIDATION
    assert (await failure(desk.call(ReviseTask, id=task.id))).code == Code.MISSING_INPUT
    await desk.call(ReviseTask, id=task.id, text=steps("edit notes.txt gamma"), comment=["notes.txt:-1:Why?"])
    work = (await desk.reaches(task.id, "review")).work
    assert (
        "notes.txt, line 1, which you removed:\n> alpha\nWhy?"
        in deck.received("session/prompt")[1]["prompt"][0]["text"]
    )
    assert (work.session, work.comments) == (task.work.session, [])

    assert "changed since" in (await failure(desk.call(MergeTask, id=task.id, seen=diff.version))).message
    Path(work.folder, "mine.txt").write_text("by hand\n")
    merged = await desk.call(MergeTask, id=task.id, seen=(await desk.call(DiffTask, id=task.id)).version)
    assert (merged.files, merged.left) == (["image.bin", "mine.txt", "notes.txt"], [])
    assert (deck.workspace / "notes.txt").read_text() == "gamma\n"
    assert (deck.git("branch", "--format=%(refname:short)"), os.path.exists(work.folder)) == ("main\n", False)
    assert (await desk.board.get(task.id)).column == "done"
    assert [file.path for file in (await desk.call(DiffTask, id=task.id)).files] == merged.files
    assert (await failure(desk.call(MergeTask, id=task.id))).code == Code.TASK_WRONG_STATE


async def test_a_dirty_checkout_or_a_conflict_loses_nothing_and_the_agent_resolves_the_conflict(deck, desk):
    worker = await desk.hire()
    task = await desk.finish("own cat notes.txt | { read line; test $line = alpha && echo beta > notes.txt; }")
    (notes := deck.workspace / "notes.txt").write_text("mine\n")
    assert (await failure(desk.call(MergeTask, id=task.id))).code == Code.MERGE_CONFLICT
    assert notes.read_text() == "mine\n"

    deck.git("commit", "-qam", "Mine")
    assert (await desk.call(DiffTask, id=task.id)).conflicts == ["notes.txt"]
    error = await failure(desk.call(MergeTask, id=task.id))
    assert (error.details["field"], error.details["files"]) == ("send_back", ["notes.txt"])
    assert (deck.git("status", "--porcelain"), (await desk.board.get(task.id)).column) == ("", "review")

    assert (await desk.call(MergeTask, id=task.id, send_back=True)).commit is None
    assert "Conflicts are left in notes.txt" in (await desk.reaches(task.id, "failed")).last_error
    assert deck.git("show", f"{task.work.branch}:notes.txt") == "beta\n"

    await desk.call(ReviseTask, id=task.id, text=steps("edit notes.txt both"))
    await desk.reaches(task.id, "review")
    await desk.call(StopTeam, name=worker.id)
    deck.git("switch", "-qc", "elsewhere")
    assert "switch back" in (await failure(desk.call(MergeTask, id=task.id))).message
    deck.git("switch", "-q", "main")
    await desk.call(MergeTask, id=task.id)
    assert notes.read_text() == "both\n"


async def test_a_worktree_with_work_that_was_not_merged_is_kept(deck, desk):
    await desk.hire()
    task = await desk.finish("edit notes.txt beta")
    (hook := deck.workspace / ".git/hooks/post-merge").write_text(f"#!/bin/sh\ntouch {task.work.folder}/late.txt\n")
    hook.chmod(0o755)
    [note] = (await desk.call(MergeTask, id=task.id)).left
    assert "uncommitted: late.txt" in note
    assert Path(task.work.folder, "late.txt").exists()


@pytest.mark.parametrize(
    ("branch", "base", "remote"),
    [
        ("main", "main", None),
        ("foredeck/task-1/../../x", "main", None),
        ("foredeck/task-1", "--output=x", None),
        ("foredeck/task-1", "main:refs/heads/x", None),
        ("foredeck/task-1", "main", "/some/other/repository"),
    ],
)
def test_a_name_from_the_board_is_checked_before_git_sees_it(deck, branch, base, remote):
    deck.start_repository()
    with pytest.raises(ForedeckError) as refused:
        TaskBranch.find(deck.folders, str(deck.workspace), deck.env, branch, base, remote)
    assert refused.value.code == Code.VALIDATION
