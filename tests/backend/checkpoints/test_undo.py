"""What turns changed, and taking it back, on real files and real git."""

import os
from pathlib import Path

import pytest

from foredeck.backend.commands.changes import ListChanges, Redo, Undo
from foredeck.backend.commands.sessions import DeleteSession
from foredeck.backend.errors import Code
from support.deck import eventually, puppet
from support.driver import Driver, failure

LINES = "".join(f"line {number}\n" for number in range(1, 31))


@pytest.fixture
async def session(backend):
    return await Driver.start(backend, approve="all")


@pytest.fixture
def work(deck):
    return deck.workspace


async def changed(session):
    return [[file.path for file in turn.files] for turn in (await session.call(ListChanges)).items]


async def test_an_edit_and_a_commands_file_are_undone_and_a_later_line_stays(deck, work, session):
    (work / "a.txt").write_text("old\n")
    result = await session.prompt("edit a.txt new ; own echo made > made.txt")
    assert (result.files_changed, await changed(session)) == (["a.txt", "made.txt"], [["a.txt", "made.txt"]])
    (work / "a.txt").write_text("new\nmy line\n")

    refusal = await failure(session.call(Undo))
    assert (refusal.details["field"], (work / "made.txt").exists()) == ("yes", True)
    assert "No tool call named made.txt" in refusal.message
    assert not (await session.call(Undo, preview=True)).done
    await session.call(Undo, yes=True)

    assert ((work / "a.txt").read_text(), os.listdir(work), await changed(session)) == ("old\nmy line\n", ["a.txt"], [])
    await session.prompt("next")
    assert "undid your changes to: a.txt, made.txt" in deck.received("session/prompt")[-1]["prompt"][1]["text"]

    await session.call(Redo)

    assert ((work / "a.txt").read_text(), (work / "made.txt").read_text()) == ("new\nmy line\n", "made\n")
    assert (await failure(session.call(Redo))).code == Code.NO_CHECKPOINT


async def test_a_conflict_changes_nothing_and_says_where(work, session):
    (work / "a.txt").write_text(LINES)
    (work.parent / "next").write_text(LINES.replace("line 30", "theirs"))
    await session.prompt("edit b.txt new ; own cat ../next > a.txt")
    (work / "a.txt").write_text(mine := LINES.replace("line 30", "mine"))
    error = await failure(session.call(Undo, yes=True))
    assert error.details["conflicts"] == [{"path": "a.txt", "reason": "line 30 has been changed since"}]
    assert (error.code, (work / "a.txt").read_text(), (work / "b.txt").exists()) == (Code.UNDO_CONFLICT, mine, True)
    await session.call(Undo, file=["b.txt"])
    assert await changed(session) == [["a.txt"]]


async def test_turns_are_undone_latest_first_or_by_number(work, session):
    for prompt in ("edit a.txt one", "edit b.txt two", "only talk", "edit a.txt four"):
        await session.prompt(prompt)
    assert (await session.call(Undo, turn=2)).turn == 2
    assert (await session.call(Undo)).turn == 4
    assert ((work / "a.txt").read_text(), os.listdir(work)) == ("one\n", ["a.txt"])
    await session.call(Undo)
    assert (await failure(session.call(Undo))).code == Code.NO_CHECKPOINT


async def test_hunks_are_undone_one_at_a_time(work, session):
    (work / "a.txt").write_text(LINES)
    (work.parent / "next").write_text("first\n" + LINES.replace("line 15\n", "middle\n") + "last\n")
    await session.prompt("own cat ../next > a.txt")
    await session.call(Undo, file=["a.txt"], hunk=[2], yes=True)
    assert (work / "a.txt").read_text() == "first\n" + LINES + "last\n"
    assert (await session.call(ListChanges)).items[0].files[0].undone_hunks == [2]
    assert (await failure(session.call(Undo, file=["a.txt"], hunk=[2]))).details["field"] == "hunk"
    await session.call(Undo, yes=True)
    assert (work / "a.txt").read_text() == LINES
    await session.call(Redo)
    assert (work / "a.txt").read_text() == "first\n" + LINES + "last\n"


async def test_the_users_repository_is_untouched_and_none_of_its_programs_run(deck, work, backend):
    (work / "a.txt").write_bytes(b"one\r\n")
    (work / ".gitattributes").write_text("* text eol=lf\n*.dat filter=evil\n")
    deck.start_repository()
    (work / "staged").write_text("x")
    deck.git("add", "staged")
    deck.git("config", "--global", "filter.evil.clean", "touch ~/ran; cat")
    (work / "b.dat").write_text("x")

    def repository():
        return {path: path.read_bytes() for path in (work / ".git").rglob("*") if path.is_file()}

    before = repository()
    session = await Driver.start(backend, approve="all")
    await session.prompt("edit a.txt two")
    await session.call(Undo)
    assert ((work / "a.txt").read_bytes(), repository(), (deck.home / "ran").exists()) == (b"one\r\n", before, False)


async def test_what_is_not_covered_is_never_deleted(deck, work, backend):
    deck.git("init", "-q")
    (work / ".gitignore").write_text("*.log\n")
    (work / "sub").mkdir()
    for name in ("old.log", "tracked.log"):
        (work / "sub" / name).write_text("mine")
    deck.git("add", "-f", "sub/tracked.log")
    (work / "sub/large").write_bytes(b"x" * 11_000_000)
    session = await Driver.start(backend, approve="all", workspace="sub")
    await session.prompt("own echo x > new.log; echo x > tracked.log; echo small > large; git init -q inner")
    (turn,) = (await session.call(ListChanges)).items
    assert ([file.path for file in turn.files], turn.not_covered) == (["tracked.log"], ["large", "inner/"])
    await session.call(Undo, yes=True)
    assert sorted(os.listdir(work / "sub")) == ["inner", "large", "new.log", "old.log", "tracked.log"]


async def test_a_file_that_a_turn_stopped_ignoring_is_not_deleted_unasked(work, session):
    (work / ".gitignore").write_text(".env\n")
    (work / ".env").write_text("secret\n")
    await session.prompt("edit .gitignore nothing ; edit .env changed")
    assert (await failure(session.call(Undo))).details["field"] == "yes"


async def test_files_and_folders_can_change_places(work, session):
    (work / "a").write_text("file")
    (work / "b").mkdir()
    (work / "b/inner").write_text("inner")
    await session.prompt("own rm -r a b; echo file > b ; edit a/inner x")
    await session.call(Undo, yes=True)
    assert ((work / "a").read_text(), (work / "b/inner").read_text()) == ("file", "inner")


async def test_nothing_is_written_through_a_link(deck, work, session):
    (work / "sub").mkdir()
    (work / "sub/a").write_text("x")
    await session.prompt("own rm -r sub")
    (work / "sub").symlink_to(deck.home)
    error = await failure(session.call(Undo, yes=True))
    assert error.details["conflicts"] == [{"path": "sub/a", "reason": "sub is in its way"}]


async def test_a_home_folder_is_never_snapshotted(deck, backend):
    session = await Driver.start(backend, approve="all", workspace=str(deck.home))
    await session.prompt("edit a.txt x")
    assert "home folder" in (await session.blocks("notice"))[0].text
    assert not Path(deck.folders.data, "checkpoints").exists()


async def test_undo_waits_for_the_turn(session):
    await session.prompt("edit a.txt x")
    await session.prompt("gate never", no_wait=True)
    assert (await failure(session.call(Undo))).code == Code.SESSION_BUSY


async def test_one_session_never_silently_takes_back_anothers_work(work, backend, session):
    other = await Driver.start(backend, approve="all", name="other")
    slow = session.begin("edit mine.txt x ; edit both.txt x ; waiting ; gate ../go")
    await session.says("waiting")
    await other.prompt("edit theirs.txt y ; edit both.txt y")
    (work.parent / "go").touch()
    await slow

    assert await changed(session) == [["both.txt", "mine.txt"]]
    assert "other has also changed both.txt" in (await session.blocks("notice"))[-1].text
    assert "has also changed both.txt" in (await other.blocks("notice"))[-1].text
    assert "other also changed both.txt" in (await failure(session.call(Undo))).message
    assert "other worked here meanwhile" in (await failure(session.call(Undo, file=["mine.txt"]))).message
    await session.call(Undo, file=["mine.txt"], yes=True)
    assert sorted(os.listdir(work)) == ["both.txt", "theirs.txt"]


async def test_deleted_and_old_checkpoints_are_pruned(deck, work, backend, session):
    other = await Driver.start(backend, approve="all")
    await session.prompt("edit a.txt kept-words")
    await other.prompt("edit b.txt private-words")
    await other.prompt("own rm b.txt")
    await other.call(DeleteSession, yes=True)
    (shadow,) = Path(deck.folders.data, "checkpoints").iterdir()
    objects = deck.git(f"--git-dir={shadow}", "cat-file", "--batch-all-objects", "--batch")
    assert ("kept-words" in objects, "private-words" in objects) == (True, False)
    await session.call(Undo)
    await session.prompt("edit c.txt x")
    assert await changed(session) == [["c.txt"]]

    deck.settings(checkpoint_days=1e-9)
    await (await Driver.start(backend)).call(DeleteSession, yes=True)

    assert (await changed(session), shadow.exists()) == ([], False)


async def test_a_turn_that_a_crash_cut_off_can_be_undone(deck, work):
    deck.json("session", "create", "--agent", puppet(), "--approve", "all")
    deck.json("session", "prompt", "edit a.txt x ; gate never", "--no-wait")
    await eventually((work / "a.txt").exists)
    deck.kill_daemon()
    assert deck.json("session", "undo", "--yes")["files"][0]["path"] == "a.txt"
    assert os.listdir(work) == []
