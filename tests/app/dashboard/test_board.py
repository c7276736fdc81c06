from datetime import timedelta

import pytest

from foredeck.app.dashboard.board import feed as board_feed
from foredeck.backend.commands.teams import CreateTeam
from foredeck.backend.model.base import now
from foredeck.backend.model.board import Worker
from support.at_board import add_task, merge_next, start_worker
from support.crew import desk_of, steps
from support.deck import eventually, puppet


@pytest.fixture
async def office(deck):
    """Another client of the same board."""
    async with deck.connect() as backend, desk_of(backend) as desk:
        yield desk


async def test_three_tasks_go_from_sentences_to_merged_commits_by_keys_alone(deck, dashboard):
    deck.start_repository()
    async with dashboard(size=(80, 24)) as me:
        await me.send("/board ")
        await me.see("No tasks yet. n adds one")
        await add_task(me, "First\n ; write first.txt one ; Done.", Role="writer", Check="test -s first.txt")
        await add_task(me, "Second ; edit second.txt two ; Done.", Role="editor")
        await add_task(me, "Third ; own cat first.txt > third.txt ; Done.", Role="editor", After="1")
        await me.see("‖ 3 Third.*after 1")
        await start_worker(me, puppet(), "writer", allow_edits=True)
        await me.see("! 1 First")
        await start_worker(me, puppet(), "editor")
        await me.see("! 2 Second.*needs you")

        await me.press("home", "right", "enter")
        await me.reach("ProposalCard")
        await me.see("Edit second.txt")
        await me.press("y", "f12")
        await me.see("(?s)Review 2.*after 1 .unmerged")

        await me.press("home", "down", "enter")
        await me.see(r"(?s)Task 1 .*\+ one")
        await me.press("enter", "c")
        await me.pick("Comment on first.txt, line 1", "More ; write first.txt one and more ; Done.")
        await me.see("send back 1")
        await me.press("s")
        await me.pick("Send task 1 back with 1 comment", "")
        await me.see("(?s)Review 2.*! 1 First.*! 2 Second")
        assert [await merge_next(me) for _ in range(3)] in (["1", "2", "3"], ["1", "3", "2"])
        await me.see("Done 3")

    files = {name: deck.git("show", f"main:{name}.txt") for name in ("first", "second", "third")}
    assert files == {"first": "one and more\n", "second": "two\n", "third": "one and more\n"}
    assert (deck.git("status", "--porcelain"), deck.git("branch", "--format=%(refname:short)")) == ("", "main\n")


async def test_the_cursor_follows_a_task_that_is_edited_cancelled_and_retried(deck, dashboard, office):
    await office.board.create("Tidy [b and [/tmp/x] \x1b]52;c;AAAA\x07 認証" + " long" * 40, role="coder")
    await office.board.create("Write the manual", role="docs", after=["1"])
    async with dashboard(size=(150, 40)) as me:
        await me.press("f12")
        await me.see(r"(?s)Pending 2.*Doing 0.*1 Tidy \[b and \[/tmp/x\].*Trail")
        assert "\x1b" not in me.text()
        await me.press("x")
        await me.dialog("Cancel task 1")
        await me.press("y")
        await me.see(r"(?s)Failed 1.*after 1 \(failed\).*Last error")
        await me.press("r")
        await me.see("Pending 2")

        await me.type("/DOCS manual\r")
        await me.see("(?s)Pending 1.*Task 2")
        await me.reach("CardList")
        await me.press("e")
        await me.dialog("Edit task 2")
        await me.fill("After", "")
        await me.press("ctrl+s")
        await me.see("○ 2 Write the manual")
        await me.press("m")
        await me.see("To merge, a task must be in review")
        await me.press("escape")
        await me.see("Pending 2")

        await me.type("nmake x retry\r")
        await me.see("(?s)Pending 3.*▌○ 3 make x retry")

        await me.pilot.click(offset=(10, 2))
        await me.see("(?s)▌○ 1 Tidy.*Task 1")
        await me.pilot.double_click(offset=(10, 6))
        await me.see("Task 2 · Write the manual")

        await me.press("w")
        await me.dialog("Start a worker")
        await me.press("ctrl+s")
        await me.see(r"(?s)`git\b.*\binit`")  # Where it wraps depends on the path.
    task = await office.board.get("2")
    assert (task.after, task.role) == ([], "docs")


async def test_only_the_work_that_was_seen_is_merged_and_comments_outlast_the_window(deck, dashboard, office):
    deck.start_repository()
    await office.call(CreateTeam, name="web", member=[f"coder={puppet()}"], approve="edits")
    await office.board.create(steps("write a.txt one"))
    async with dashboard(size=(80, 24)) as me:
        await me.press("f12")
        await me.see("web +stopped +a team of 1 agent")
        await me.press("W", "enter")
        await me.pick("Start the team web", "")
        await me.see("(?s)! 1 Work.*web-coder +idle")
        await me.press("x")
        await me.dialog("Stop the whole team web")
        await me.press("y")
        await me.see("web +stopped")
        await me.press("escape", "enter")
        await me.see(r"\+ one")
        await me.press("c")
        await me.pick("Comment on a.txt", "Why?")
        await eventually(lambda: "Why?" in "".join(path.read_text() for path in deck.root.rglob("composer.json")))

    async with dashboard(size=(80, 24)) as me:
        await me.send("/task diff 1 ")
        await me.see(r"(?s)1 comment to send.*\+ one")
        with open(f"{(await office.board.get('1')).work.folder}/late.txt", "w") as late:
            late.write("unseen\n")
        await me.press("m")
        await me.dialog("1 file")
        await me.press("y")
        await me.see("(?s)has changed since you saw it")
        await me.see(r"Details +\+2")

        (deck.workspace / "a.txt").write_text("mine\n")
        deck.git("add", ".")
        deck.git("commit", "-qm", "Mine")
        await me.press("escape", "m")
        await me.dialog("conflicts with main in a.txt")
        await me.press("y")
        [comment] = (await office.reaches("1", "pending")).work.comments
    assert "Why?" in comment and deck.git("ls-files") == "a.txt\n"


async def test_a_board_that_cannot_be_shown_says_what_to_do(deck, dashboard):
    deck.json("init", "--vault", deck.root / "theirs")
    deck.json("task", "create", "Their task", "--check", "make test", "--vault", deck.root / "theirs")
    (deck.root / "theirs").rename(deck.workspace / "vault")
    async with dashboard(size=(80, 24)) as me:
        await me.press("f12")
        await me.see("(?s)not.+trusted.*enter shows what it would run")
        await me.press("enter")
        await me.dialog("check = make test")
        await me.press("y")
        await me.see("○ 1 Their task")

        await me.press("f2")
        await me.send(f"/board --vault postgresql://me:hunter2@/work?host={deck.root}/no-server ")
        await me.see("Check that its server is up")
        assert "hunter2" not in me.text()


async def test_a_long_column_says_what_it_leaves_out_and_a_dead_worker_shows(dashboard, office, monkeypatch):
    monkeypatch.setattr(board_feed, "FIRST_CARDS", 2)
    for name in ("taken", "one", "two", "three"):
        await office.board.create(name)
    await office.board.claim("lost", [], 600)
    office.board.store.put_worker(Worker(id="lost", heartbeat_at=now() - timedelta(hours=1)))
    async with dashboard(size=(80, 24)) as me:
        await me.press("f12")
        await me.see("(?s)✗ 1 taken +worker gone.*two.*1 more.*lost +gone +start it again to free task 1")
        await me.press("end")
        await me.see("4 three")
        await me.see_no("1 more")
