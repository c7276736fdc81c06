"""Real agents on the board, driven from the dashboard alone."""

import pytest
from app.dashboard.person import at_dashboard

from foredeck.widgets.dialogs.guard import KeyGuard
from support.agent_recipes import RECIPES
from support.at_board import add_task, merge_next, start_worker
from support.lab import script_model, use_lab

pytestmark = [pytest.mark.agents, pytest.mark.timeout(400)]


@pytest.fixture
def scripted(deck, monkeypatch):
    monkeypatch.setattr("app.dashboard.person.PATIENCE", 120)
    monkeypatch.setattr(KeyGuard, "seconds", 0)
    use_lab(deck)
    claude, codex = script_model(deck, "claude"), script_model(deck, "codex")
    by_claude, by_codex = RECIPES["claude"](""), RECIPES["codex"]("")
    claude.script["first"] = [by_claude.write("first.txt", "one\n")]
    claude.script["again"] = [by_claude.write("more.txt", "more\n")]
    codex.script["second"] = [by_codex.write("second.txt", "two\n")]
    codex.script["third"] = [by_codex.edit("first.txt", "one", "one and three")]
    yield
    claude.shutdown()
    codex.shutdown()


async def test_three_tasks_one_after_another_go_through_two_agents_to_merged_commits(deck, scripted):
    async with at_dashboard(deck, size=(100, 30)) as me:
        await me.press("f12")
        await me.see("No tasks yet")
        await add_task(me, "First\n[[step:first]]", Role="writer", Check="test -s first.txt")
        await add_task(me, "Second\n[[step:second]]", Role="editor")
        await add_task(me, "Third\n[[step:third]]", Role="editor", After="1")
        await start_worker(me, "codex", "editor", allow_edits=True)
        await me.see("! 2 Second.*@codex")
        await start_worker(me, "claude", "writer")

        async def allow(file):
            await me.see("! 1 First.*needs you")
            await me.press("home", "down", "enter")
            await me.reach("ProposalCard")
            await me.see(file)
            await me.press("y", "f12")
            await me.see(r"(?s)Review 2.*after 1 \(unmerged\)")

        await allow("first.txt")
        await me.press("enter")
        await me.see(r"(?s)Task 1 .*\+ one")
        await me.press("enter", "c")
        await me.pick("Comment on first.txt, line 1", "Say more. [[step:again]]")
        await me.see("send back 1")
        await me.press("s")
        await me.pick("Send task 1 back", "")
        await allow("more.txt")
        assert sorted([await merge_next(me) for _ in range(3)]) == ["1", "2", "3"]

    files = {name: deck.git("show", f"main:{name}.txt") for name in ("first", "more", "second")}
    assert files == {"first": "one and three\n", "more": "more\n", "second": "two\n"}
    assert (deck.git("status", "--porcelain"), deck.git("branch", "--format=%(refname:short)")) == ("", "main\n")
