import sqlite3
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from foredeck.backend.commands.history import SearchSessions
from foredeck.backend.commands.sessions import DeleteSession
from foredeck.backend.store import passages
from foredeck.backend.store.passages import Document
from support.deck import puppet
from support.driver import Driver, update


def index():
    db = sqlite3.connect(":memory:")
    db.executescript(Path(passages.__file__).with_name("search.sql").read_text())
    return db


def put(db, block, text, session="s"):
    passages.store(db, [Document(session, block, 1, "message", 0, text)], 1)


def blocks(db, text, sessions=None):
    return [hit.block for hit in passages.find(db, text, sessions, None, 100)]


async def search(backend, text, **fields):
    return (await backend.call(SearchSessions(text=text, **fields))).items


AWKWARD = st.text(alphabet="aAb \"*-(^:%_'\0\x01日本", max_size=12)


@given(st.lists(AWKWARD, max_size=5), AWKWARD.map(lambda text: text[:4]))
def test_any_text_finds_just_the_blocks_that_hold_it(texts, typed):
    db = index()
    for block, text in enumerate(texts):
        put(db, block, text)
    needle = " ".join(typed.lower().split())
    holding = [block for block, text in enumerate(texts) if needle and needle in " ".join(text.lower().split())]
    assert blocks(db, typed) == holding[::-1]


@pytest.mark.parametrize(
    ("text", "typed", "match"),
    [
        ("ログインの認証に失敗", "認", "認"),
        ("ログインの認証に失敗", "認証", "認証"),
        ("İİ the Token\n\texpired", "token expired", "Token expired"),
        ("ΟΔΟΣΗΜΑ", "ΟΔΟΣ", "ΟΔΟΣ"),
        ("cafe\u0301.txt", "CAFÉ", "café"),
        ("a NEAR(b) OR c", "near(b) or", "NEAR(b) OR"),
    ],
)
def test_the_match_is_marked_as_it_was_written(text, typed, match):
    put(db := index(), 0, text)
    assert [hit.match for hit in passages.find(db, typed, None, None, 5)] == [match]


def test_a_match_is_found_once_wherever_the_pieces_are_cut():
    put(db := index(), 0, text := "".join(f"{number:05}," for number in range(2000)))
    for start in (0, 2040, 2047, 2048, 2100, 4000):
        for length in (12, 64, 65, 5000):
            (hit,) = passages.find(db, text[start : start + length], None, None, 5)
            assert hit.match == text[start : start + length]
    assert not blocks(db, text[2000:2300] + "x")


def test_a_block_that_grows_keeps_its_earlier_pieces_and_one_that_changes_loses_its_old_words():
    put(db := index(), 0, "x" * 5000 + " draft")
    before = db.execute("SELECT id FROM passages ORDER BY piece").fetchall()
    put(db, 0, "x" * 5000 + " final")
    assert db.execute("SELECT id FROM passages ORDER BY piece").fetchall()[:2] == before[:2]
    assert (blocks(db, "draft"), blocks(db, "final")) == ([], [0])


def test_pages_give_each_block_once_across_shards(monkeypatch):
    monkeypatch.setattr(passages, "_SHARD_CHARACTERS", 3000)
    db = index()
    for length in (500, 1500):
        for block in range(7):
            put(db, block, "word " * length, session="ab"[block % 2])
    found, before = [], None
    while page := passages.find(db, "word", None, before, 2):
        found, before = [*found, *(hit.block for hit in page)], page[-1].id
    assert found == [6, 5, 4, 3, 2, 1, 0]
    assert (blocks(db, "word", ["b"]), blocks(db, "word", [])) == ([5, 3, 1], [])


async def test_prompts_messages_commands_and_files_are_found_in_a_turn_that_still_runs(deck, backend, session):
    call = update("tool_call", toolCallId="t", title="Run", kind="execute", rawInput={"command": "make zebra"})
    await session.prompt("own touch zebra.txt")
    await session.prompt(f"{call} ; say a zebra ; gate never", no_wait=True)
    await session.says("a zebra")
    hits = await search(backend, "ZEBRA")
    assert [hit.kind for hit in hits] == ["message", "tool", "prompt", "files", "prompt"]
    assert (hits[0].before, hits[0].match, hits[0].turn) == ("a ", "zebra", 2)
    assert (await session.blocks())[hits[0].block].text == "a zebra"

    first = await backend.call(SearchSessions(text="zebra", limit=3))
    rest = await backend.call(SearchSessions(text="zebra", limit=3, before=first.next))
    assert (first.items + rest.items, rest.next) == (hits, None)
    assert await search(backend, "zebra", session=session.id, workspace=".") == hits
    assert not await search(backend, "zebra", workspace=str(deck.home))


async def test_a_deleted_session_leaves_not_even_three_letters(deck, backend, session):
    def traces():
        stored = [path.read_bytes() for path in Path(deck.folders.data).glob("*.db*")]
        return [word for word in ("機密", "密事項", "事項", "ψξζ") if any(word.encode() in file for file in stored)]

    other = await Driver.start(backend)
    await other.prompt("say this stays")
    for text in ("機密事項", "ψξζ"):
        await session.prompt(text)
        assert await search(backend, text)
    assert len(traces()) == 4
    await session.call(DeleteSession, yes=True)
    assert not traces()
    assert not await search(backend, "機密")
    assert len(await search(backend, "this stays")) == 2


def test_a_killed_daemon_and_a_lost_index_lose_no_hit_and_each_says_how_to_see_it(deck):
    deck.json("run", "say first \x1b]0;needle", "--agent", puppet())
    assert len(deck.json("session", "search", "needle")) == 2
    deck.json("run", "say second needle", "--agent", puppet())
    deck.kill_daemon()
    assert len(deck.json("session", "search", "needle")) == 4
    deck.kill_daemon()
    for file in Path(deck.folders.data).glob("search.db*"):
        file.unlink()
    shown = deck.cli("session", "search", "needle").stdout
    assert (shown.count("«needle»"), "\x1b" in shown) == (4, False)
    assert "second needle" in deck.cli(*shown.split("\n")[2].split()).stdout
