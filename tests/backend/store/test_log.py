import asyncio
import sqlite3
import stat
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from foredeck.backend.commands.sessions import ListSessions, SetPolicy, ShowSession
from foredeck.backend.errors import Code, ForedeckError
from foredeck.backend.model import events
from foredeck.backend.model.base import now
from foredeck.backend.model.sessions import Session
from foredeck.backend.model.views import Transcript
from foredeck.backend.store import queries
from foredeck.backend.store.database import Database
from foredeck.backend.store.log import EventLog
from support.driver import failure

RECORD = Session(id="s", agent="a", runtime="a", workspace="/", created_at=now(), active_at=now())


def words(text):
    return events.TextAdded(type="message", block=0, text=text)


@pytest.fixture
async def database(tmp_path):
    yield (database := Database(str(tmp_path)))
    await database.close()


@pytest.fixture
async def log(database):
    log = EventLog(database, 0)
    log.append(events.SessionUpdated(session=RECORD), "s", 0)
    yield log
    await log.flush()


async def read(log, after):
    (end := asyncio.Future()).set_result(log.seq)
    return [event.seq async for batch in log.follow(after, until=end) for event in batch]


async def test_an_event_is_committed_before_a_follower_sees_it(log, database):
    log.append(words("x"), "s", 1)
    batch = await anext(log.follow(1))
    with sqlite3.connect(database.path) as other:
        assert other.execute("SELECT max(seq) FROM events").fetchone() == (batch[-1].seq,)


async def test_a_follower_from_anywhere_misses_and_repeats_nothing(log):
    for number in range(1200):
        log.append(words("x"), "s", 1)
        if number % 10 == 0:
            await log.flush()
    for after in (0, 1, 600, 1195, 1201):
        assert await read(log, after) == list(range(after + 1, 1202))


async def test_events_that_cannot_be_written_are_kept_until_they_can(log, database):
    await log.flush()
    await database.run(lambda db: db.execute("PRAGMA max_page_count = 1").fetchone())
    log.append(words("x" * 100_000), "s", 1)
    with pytest.raises(ForedeckError, match="full"):
        await log.flush()
    await database.run(lambda db: db.execute("PRAGMA max_page_count = 100000").fetchone())
    await log.flush()
    assert (await database.run(queries.blocks, "s", 0, 1))[0].text == "x" * 100_000


@given(
    st.lists(
        st.tuples(st.text(st.characters(codec="utf-8"), max_size=5), st.integers(1, 900), st.booleans()), max_size=12
    )
)
def test_a_text_is_stored_whole_however_it_is_cut_into_events_and_commits(tmp_path_factory, pieces):
    async def store():
        database = Database(str(tmp_path_factory.mktemp("log")))
        log = EventLog(database, 0)
        log.append(events.SessionUpdated(session=RECORD), "s", 0)
        for text, times, commit in pieces:
            log.append(words(text * times), "s", 1)
            if commit:
                await log.flush()
        await log.flush()
        stored = await database.run(queries.blocks, "s", 0, 1)
        await database.close()
        return "".join(block.text for block in stored)

    assert asyncio.run(store()) == "".join(text * times for text, times, _ in pieces)


async def test_a_snapshot_and_the_events_after_it_give_the_stored_transcript(deck, session):
    await session.call(SetPolicy, approve="all")
    turn = session.begin(
        "plan a,b ; half ; gate go ; whole ; think hm ; shell echo hi ; plan a,b,c ; repeat 9 ; edit a x"
    )
    await session.says("half")
    transcript = Transcript(await session.call(ShowSession, limit=1))
    (deck.workspace / "go").touch()
    await turn
    for event in await session.events():
        transcript.apply(event)
    assert transcript.blocks == (await session.blocks())[2:]
    assert transcript.blocks[0].text == "halfwhole"


async def test_everything_stored_is_for_the_owner_alone(deck, session):
    await session.prompt("big 1")
    await session.blocks()
    assert not [path for path in (deck.root / "deck").rglob("*") if stat.S_IMODE(path.stat().st_mode) & 0o077]


async def test_a_newer_store_is_refused_untouched(deck):
    (path := Path(deck.folders.data, "foredeck.db")).parent.mkdir(parents=True)
    with sqlite3.connect(path) as db:
        db.execute("PRAGMA user_version = 99")
    before = path.read_bytes()
    async with deck.connect("local") as backend:
        assert (await failure(backend.call(ListSessions()))).code == Code.STORE_TOO_NEW
    assert path.read_bytes() == before
