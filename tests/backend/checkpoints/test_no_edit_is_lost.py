"""Edits during turns and between them, undo and redo, in any order and on odd files."""

import asyncio
import os
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from foredeck.backend.checkpoints.merge import Overlap, merge
from foredeck.backend.commands.changes import Redo, Undo
from foredeck.backend.errors import Code, ForedeckError
from support.deck import Deck
from support.driver import Driver

NAMES = ["a.txt", "-dash", "sp ace/ü.txt", "new\nline", ":(glob)*", os.fsdecode(b"latin-\xe9"), "sp ace"]
edits = st.one_of(
    st.tuples(st.sampled_from(["top", "bottom", "crlf", "binary", "chmod", "link", "delete"]), st.sampled_from(NAMES)),
    st.tuples(st.sampled_from(["top", "bottom"]), st.just("a.txt")),
)
moves = st.one_of(
    st.tuples(st.just("turn"), st.lists(edits, min_size=1, max_size=3)),
    st.tuples(st.just("user"), st.lists(edits, min_size=1, max_size=2)),
    st.tuples(st.sampled_from(["undo", "undo", "redo"]), st.just([])),
)


def state(root):
    found = {}
    for path in root.rglob("*"):
        if path.is_symlink():
            found[path] = ("link", os.readlink(path).encode())
        elif path.is_file():
            found[path] = (bool(path.stat().st_mode & 0o100), path.read_bytes())
    return found


def apply(root, how, name, mark):
    path = root / name
    if path.is_dir() or path.parent.is_symlink() or path.parent.is_file():
        return
    path.parent.mkdir(exist_ok=True)
    if how in ("delete", "link") or path.is_symlink():
        path.unlink(missing_ok=True)
    if how == "link":
        path.symlink_to(f"nowhere-{mark.decode()}")
    elif how != "delete":
        old = path.read_bytes() if path.exists() else b""
        added = {"top": mark + b"\n" + old, "crlf": old + mark + b"\r\n", "binary": old + b"\0\xff" + mark + b"\n"}
        path.write_bytes(added.get(how, old + mark + b"\n"))
        if how == "chmod":
            path.chmod(path.stat().st_mode ^ 0o100)


async def undo_twice(session, root):
    before = state(root)
    await session.call(Undo, preview=True)
    assert state(root) == before
    await session.call(Undo, yes=True)
    undone = state(root)
    await session.call(Redo)
    assert state(root) == before, "An undo can be taken back to the byte, edits made during the turn included."
    await session.call(Undo, yes=True)
    assert state(root) == undone


async def play(deck, script):
    root, marks, mine = deck.workspace, (b"<%d>" % number for number in range(999)), set()
    (root / "a.txt").write_bytes(b"one\r\ntwo\n")

    def present():
        return {mark for mark in mine if any(mark in content for _, content in state(root).values())}

    async with deck.connect("local") as backend:
        session = await Driver.start(backend)
        for number, (move, changes) in enumerate(script):
            if move == "turn":  # To a snapshot, the user's edits during a turn and a command's are alike.
                turn = session.begin(f"ready{number}! ; gate ../go{number}")
                await session.says(f"ready{number}!")
            for how, name in changes:
                apply(root, how, name, mark := next(marks))
                mine |= {mark} if move == "user" else set()
            if move == "turn":
                Path(root.parent, f"go{number}").touch()
                await turn
            mine, before = present(), state(root)
            try:
                if not changes:
                    await (undo_twice(session, root) if move == "undo" else session.call(Redo))
            except ForedeckError as error:
                assert error.code in (Code.UNDO_CONFLICT, Code.NO_CHECKPOINT), error.message
                assert state(root) == before, "A refusal changes nothing."
            assert present() == mine, "What the user wrote between turns is never taken away."


@settings(max_examples=25)
@given(st.lists(moves, min_size=4, max_size=10))
def test_no_edit_of_the_users_is_lost(tmp_path_factory, script):
    deck = Deck(tmp_path_factory.mktemp("deck").resolve())
    asyncio.run(play(deck, [("turn", [("bottom", "a.txt")]), *script, ("undo", [])]))


@given(st.data())
def test_a_merge_keeps_both_sides_changes_or_refuses(data):
    base = [b"%d\n" % number for number in range(8)]

    def side(name):
        fates = data.draw(st.lists(st.sampled_from(["keep"] * 4 + ["drop", "swap", "add"]), min_size=8, max_size=8))
        ways = ({"keep": [line], "drop": [], "swap": [name + line], "add": [line, name + line]} for line in base)
        return [line for fate, way in zip(fates, ways, strict=True) for line in way[fate]]

    ours, theirs = side(b"ours "), side(b"theirs ")
    assert merge(b"".join(base), b"".join(ours), b"".join(base)) == b"".join(ours)
    try:
        merged = merge(*map(b"".join, (base, ours, theirs))).splitlines(keepends=True)
    except Overlap:
        return
    assert set(merged) == (set(ours) & set(theirs)) | (set(ours) | set(theirs)) - set(base)
    assert [line for line in merged if line in ours] == [line for line in ours if line in merged]
