import json
import subprocess
from pathlib import Path

import pytest

from foredeck.backend.commands.changes import Undo
from foredeck.backend.commands.sessions import DeleteSession, ListSessions
from support.deck import eventually, puppet

LINES = "".join(f"line {number}\n" for number in range(1, 41))
EDITED = LINES.replace("line 3\n", "[b]three\n").replace("line 30\n", "thirty\n")


@pytest.fixture
async def notes(deck, elsewhere):
    """A file in which a turn has changed two places, beside a binary one that it made."""
    (deck.workspace / "notes.txt").write_text(LINES)
    (deck.root / "edited").write_text(EDITED)
    await elsewhere.start("work", "own cat ../edited > notes.txt && printf 'a\\0' > z.bin", approve="all")
    await elsewhere.until("work", state="idle", turns=1)
    return deck.workspace / "notes.txt"


async def comment(me, title, text):
    await me.press("c")
    await me.pick(title, text)
    await me.back_at_the_frame()


async def agree(me, question):
    await me.dialog(question)
    await me.press("y")
    await me.back_at_the_frame()


async def test_a_hunk_a_file_and_a_turn_are_reverted_and_redone(dashboard, notes):
    async with dashboard(size=(80, 24)) as me:
        await me.see("2 files changed · /diff to review")
        await me.send("/diff ")
        await me.see(r"(?s)M notes.txt +unnamed +\+2 −2.*A z.bin +unnamed +binary.*▌ +3 - line 3.*\[b\]three")
        await me.press("n")
        await me.see("▌ 30 - line 30")
        await me.press("u")
        await agree(me, "Hunk 2 only")
        await me.see("hunk 2 of 2 · reverted")
        assert notes.read_text() == LINES.replace("line 3\n", "[b]three\n")

        await me.press("r")
        await me.see("30 . thirty")
        await me.press("]")
        await me.see("A binary file")
        await me.press("U")
        await agree(me, "delete z.bin")
        await me.see_no("A z.bin")
        assert (notes.read_text(), notes.with_name("z.bin").exists()) == (EDITED, False)

        await me.press("T")
        await agree(me, "change notes.txt")
        await me.see("No changes to review. f2 ")
        assert notes.read_text() == LINES
        await me.press("r")
        await me.see("M notes.txt")


async def test_a_conflict_is_named_and_the_list_follows_turns_and_other_clients(dashboard, elsewhere, notes):
    notes.write_text(mine := EDITED.replace("thirty", "mine"))
    async with dashboard() as me:
        await me.press("f4")
        await me.see("M notes.txt")
        await me.press("u")
        await me.dialog(r"(?s)Conflict: nothing was changed.*notes.txt: .*30")
        await me.press("escape")
        assert notes.read_text() == mine
        await elsewhere.prompt("work", "edit new.txt hello")
        await me.see(r"(?s)Turn 2.*A new.txt +\+1.*Turn 1")
        await elsewhere.call(Undo(session="work"))
        await me.see_no("Turn 2")


async def test_comments_outlast_the_window_and_go_as_one_prompt(deck, dashboard, elsewhere, notes):
    await elsewhere.start("other")
    async with dashboard(session="work") as me:
        await me.press("f4")
        await me.see("M notes.txt")
        await me.type("\rc")
        await me.pick("notes.txt, line 3", "Keep [this]")
        await me.back_at_the_frame()
        await me.press("j")
        await comment(me, "notes.txt, line 3", "Why")
        await comment(me, "notes.txt, line 3", "Why: @z.bin?")
        await me.press("n")
        await comment(me, "line 30", "Never mind")
        await me.see("3 comments to send")
        await me.press("d", "alt+down")
        await me.see("No changes to review")
    async with dashboard(session="work") as me:
        await me.press("f4")
        await me.see(r"(?s)2 comments to send.*» Keep \[this\]")
        await me.press("s")
        await me.reach("Composer")
        await eventually(lambda: len(deck.received("session/prompt")) == 2)
        [block] = deck.received("session/prompt")[1]["prompt"]
        assert block["text"].split("\n\n")[1:] == [
            "notes.txt, line 3, which you removed:\n> line 3\nKeep [this]",
            "notes.txt, line 3:\n> [b]three\nWhy: @z.bin?",
        ]
        await me.press("f4")
        await me.see_no("to send")


async def test_the_mouse_comments_and_a_deleted_session_takes_its_comments(deck, dashboard, elsewhere, notes):
    def kept():
        return json.loads(Path(deck.folders.state, "composer.json").read_text())["comments"]

    async def click(text):
        found, shown = await me.see(text), me.text()
        before = shown[: found.start()]
        await me.pilot.click(offset=(len(before.rpartition("\n")[2]), before.count("\n")))

    async with dashboard() as me:
        await click("Changes")
        await click("thirty")
        await me.see("▌ 30 . thirty")
        await click("c comment")
        await me.pick("line 30", "Spell it")
        await me.see("1 comment to send")
        assert len(kept()) == 1
        await elsewhere.call(DeleteSession(session="work", yes=True))
        await me.see("No session is open. ctrl.n")
    assert kept() == {}


async def test_a_worktree_is_made_merged_and_deleted(deck, dashboard, elsewhere):
    (deck.workspace / "a.txt").write_text("old\n")
    setup = (
        "git init -qb main; git config user.name T; git config user.email t@example.com; git add .; git commit -qm a"
    )
    subprocess.run(setup, shell=True, check=True, cwd=deck.workspace, env=deck.env)
    deck.settings(default_agent=puppet(), approve="all")
    async with dashboard() as me:
        await me.press("ctrl+n")
        await me.dialog("New session")
        await me.fill("Name", "tree")
        await me.go_to_field("Worktree")
        await me.press("space", "ctrl+s")
        await me.see("tree ⎇ tree-")
        await me.send("edit a.txt new")
        await me.see("1 file changed")
        await me.press("ctrl+l", "d")
        await me.dialog("Delete")
        await me.press("y")
        await me.dialog("a.txt")
        await me.press("n")
        await me.back_at_the_frame()
        await me.press("g")
        await agree(me, "merge foredeck")
        await me.see("Merged into main")
        assert (deck.workspace / "a.txt").read_text().strip() == "new"
        await me.press("d")
        await agree(me, "Delete")
        await me.see_no("⎇")
    assert not (await elsewhere.call(ListSessions())).items
