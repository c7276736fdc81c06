"""A task as an agent's session: what makes it done, and what is kept when it is not."""

import asyncio
import json
import os
from pathlib import Path

from foredeck.backend.commands.agents import CreateAgent
from foredeck.backend.commands.proposals import ApproveProposal, RejectProposal
from foredeck.backend.commands.task_review import DiffTask, MergeTask
from foredeck.backend.commands.task_work import TakePost, WorkOnTask
from foredeck.backend.commands.teams import ShowTeam, StartOneWorker, StopTeam
from foredeck.backend.commands.turns import CancelTurn
from foredeck.backend.crew.bench import Bench
from foredeck.backend.crew.branches import TaskBranch, branch_name
from foredeck.backend.errors import Code
from foredeck.backend.model.crew import Assignment
from support.crew import steps
from support.deck import eventually, puppet
from support.driver import failure


def prompts(deck):
    return [params["prompt"][0]["text"] for params in deck.received("session/prompt")]


async def test_by_default_an_edit_waits_in_the_inbox_and_then_is_committed_to_the_tasks_branch(deck, desk):
    (hook := deck.workspace / ".git/hooks/pre-commit").write_text(f"#!/bin/sh\ntouch {deck.root}/hooked\n")
    hook.chmod(0o755)
    await desk.hire(approve=None)
    id = await desk.add("edit notes.txt beta")
    proposal, session = await desk.proposal(), await desk.session(id)
    assert (proposal.session_id, session.approve, session.origin) == (session.id, "reads", f"task {id}")
    await desk.call(ApproveProposal, id=proposal.id)

    work = (await desk.reaches(id, "review")).work
    assert deck.git("show", f"{work.branch}:notes.txt") == "beta\n"
    assert deck.git("rev-parse", work.branch).strip() == work.commit
    assert (deck.workspace / "notes.txt").read_text() == "alpha\n"
    assert (await desk.session(id)).state == "stopped"
    assert not (deck.root / "hooked").exists()


async def test_a_failed_check_goes_back_to_the_agent_a_bounded_number_of_times(deck, desk):
    await desk.hire()
    (hint := deck.root / "hint").write_text(steps("edit mended yes"))
    mended = await desk.finish(
        "say ok", check=f'test -e mended -a -n "$FOREDECK_AGENT_RUN" || {{ cat {hint}; exit 3; }}'
    )
    assert "ended with 3" in prompts(deck)[1]
    assert deck.git("show", f"{mended.work.branch}:mended") == "yes\n"

    hopeless = await desk.reaches(await desk.add("edit half.txt half", check="echo still broken; exit 1"), "failed")
    assert len(prompts(deck)) == 2 + 3
    assert "check ended with 1" in hopeless.last_error
    assert "still broken" in hopeless.result
    assert deck.git("show", f"{hopeless.work.branch}:half.txt") == "half\n"


async def test_a_rejected_or_cancelled_turn_is_not_done_and_is_not_tried_again(desk):
    await desk.hire(approve="reads")
    rejected = await desk.add("edit notes.txt beta")
    await desk.call(RejectProposal, id=(await desk.proposal()).id)
    assert "rejected: Edit notes.txt" in (await desk.reaches(rejected, "failed")).last_error

    cancelled = await desk.add("edit notes.txt beta")
    await desk.call(CancelTurn, session=(await desk.proposal()).session_id)
    task = await desk.reaches(cancelled, "failed")
    assert (task.retry_count, task.last_error) == (1, "The turn was cancelled.")


async def test_an_empty_turn_is_not_done_but_an_answer_is_and_leaves_no_branch(deck, desk):
    post = await desk.call(TakePost, agent=puppet())
    silent = Assignment(task="0", title="", brief="think hm", branch=branch_name("0", ""), post=post, worker="w")
    assert "nothing said" in (await failure(desk.call(WorkOnTask, assignment=silent, address="none"))).message

    await desk.hire()
    task = await desk.reaches(await desk.add("say Forty-two."), "done")
    assert "Forty-two." in task.result
    assert deck.git("branch", "--format=%(refname:short)") == "main\n"
    assert (await desk.call(DiffTask, id=task.id)).files == []


async def test_cancelling_the_task_cancels_the_turn_and_keeps_the_work(deck, desk):
    await desk.hire()
    id = await desk.add("edit notes.txt beta", "shell true")
    await desk.proposal()
    assert [file.path for file in (await desk.call(DiffTask, id=id)).files] == ["notes.txt"]
    branch = (await desk.board.cancel(id)).work.branch
    await eventually(lambda: deck.git("show", f"{branch}:notes.txt") == "beta\n")
    assert deck.received("session/cancel")
    assert (await desk.session(id)).state == "stopped"


async def test_another_agent_goes_on_from_what_a_stopped_one_had_done(deck, desk):
    first = await desk.hire()
    id = await desk.add("own echo once >> tries.txt", "shell true")
    await desk.proposal()
    await desk.call(StopTeam, name=first.id)
    task = await desk.board.get(id)
    assert (task.status, task.retry_count, task.release_count) == ("pending", 0, 0)

    await desk.hire("name=other", approve="all")
    work = (await desk.reaches(id, "review")).work
    assert work.session != task.work.session
    assert deck.git("show", f"{work.branch}:tries.txt") == "once\nonce\n"


async def test_a_named_agent_does_a_task_in_a_subfolder_that_has_been_set_up(deck, desk):
    (deck.workspace / "web").mkdir()
    deck.settings(worktree_setup="touch set-up", checkpoint_days=0)
    await desk.call(CreateAgent, name="writer", runtime=[puppet()], system="Be brief.")
    assert (await desk.hire(agent="writer", workspace="web")).id == "writer"
    task = await desk.finish("edit page.txt hello", check="test -e page.txt -a -e ../set-up")
    assert deck.git("show", f"{task.work.branch}:web/page.txt") == "hello\n"
    assert (await desk.session(task.id)).agent == "writer"


async def test_a_new_claim_takes_the_worktree_from_a_worker_that_hangs(desk):
    post = await desk.call(TakePost, agent=puppet())
    old = Assignment(
        task="0",
        title="T",
        brief=steps("own touch old", "shell true"),
        branch=branch_name("0", ""),
        post=post,
        worker="w",
    )
    hanging = asyncio.ensure_future(desk.call(WorkOnTask, assignment=old, address="none"))
    folder = (await desk.proposal()).cwd
    done = await desk.call(WorkOnTask, assignment=old.model_copy(update={"brief": "own touch new"}), address="none")
    assert (await failure(hanging)).code == Code.SESSION_BUSY
    assert done.commit
    assert {"old", "new"} <= set(os.listdir(folder))


async def test_a_task_waits_for_the_merge_of_its_prerequisite_and_starts_from_it(deck, desk):
    await desk.hire()
    first = await desk.finish("edit notes.txt beta")
    second = await desk.add(
        "own cat notes.txt > copy.txt", "end " + json.dumps({"stopReason": "end_turn"}), after=[first.id]
    )
    await desk.reaches(await desk.add("say This one overtakes it."), "done")
    assert (await desk.board.get(second)).status == "pending"
    await desk.call(MergeTask, id=first.id)
    work = (await desk.reaches(second, "review")).work
    assert deck.git("show", f"{work.branch}:copy.txt") == "beta\n"
    assert [file.path for file in (await desk.call(DiffTask, id=second)).files] == ["copy.txt"]


async def test_a_worker_whose_agent_needs_a_login_gives_its_task_back_and_stops(desk):
    id, worker = await desk.add("say hello"), await desk.hire("login")

    async def gave_up():
        return not (team := await desk.call(ShowTeam, name=worker.id)).running and team

    assert "needs a login" in (await eventually(gave_up)).members[0].problem
    task = await desk.board.get(id)
    assert (task.status, task.retry_count) == ("pending", 0)


async def test_a_workspace_that_is_no_repository_is_refused_before_any_claim(backend):
    error = await failure(backend.call(StartOneWorker(agent=puppet())))
    assert (error.code, error.details["field"]) == (Code.VALIDATION, "workspace")
    assert "git repository" in error.message


async def test_eight_worktrees_are_made_at_once_and_a_half_made_one_is_made_again(deck, desk):
    def make(number):
        branch = TaskBranch.find(
            deck.folders, str(deck.workspace), deck.env, branch_name(str(number), ""), "main", None
        )
        Bench(branch, [], "").open([])
        return Path(branch.worktree.folder)

    folders = await asyncio.gather(*(asyncio.to_thread(make, number) for number in range(8)))
    assert [(folder / "notes.txt").read_text() for folder in set(folders)] == ["alpha\n"] * 8

    (folders[0] / "notes.txt").unlink()
    (deck.workspace / ".git/worktrees" / folders[0].name / "index").unlink()
    assert (make(0) / "notes.txt").read_text() == "alpha\n"
