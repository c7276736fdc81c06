import asyncio
import shutil
from contextlib import asynccontextmanager

from foredeck.app.common.feed import Feed
from foredeck.backend.commands.sessions import CreateSession, ShowSession
from foredeck.backend.commands.turns import PromptSession, WaitSession
from support.deck import eventually, puppet


@asynccontextmanager
async def following(backend):
    seqs, connection = [], []
    feed = await Feed.start(backend, lambda batch: seqs.extend(event.seq for event in batch), connection.append)
    task = asyncio.create_task(feed.follow())
    try:
        yield feed, seqs, connection
    finally:
        task.cancel()
        await asyncio.wait([task])


async def test_a_transcript_opened_mid_stream_and_paged_back_is_the_stored_one(deck):
    async with deck.connect("local") as backend, following(backend) as (feed, seqs, _):
        session = await backend.call(CreateSession(agent=puppet()))
        await backend.call(PromptSession(text="backlog 10 ; drip 100 0.002 ; backlog 10", no_wait=True))
        await eventually(lambda: len(seqs) > 30)
        transcript = await feed.open(session.id, limit=3)
        await backend.call(WaitSession())
        stored = await backend.call(ShowSession())
        await eventually(lambda: feed.overview.seq >= stored.seq)
        while transcript.start:
            await feed.earlier(transcript, limit=7)
        assert transcript.blocks == stored.blocks
        assert feed.overview.sessions[session.id] == stored.session


async def test_a_crashed_daemon_is_started_again_and_a_stopped_one_is_waited_for(deck):
    async with deck.connect() as backend, following(backend) as (feed, seqs, connection):
        session = await backend.call(CreateSession(agent=puppet()))
        transcript = await feed.open(session.id)
        await backend.call(PromptSession(text="say begun ; gate never", no_wait=True))
        await eventually(lambda: len(transcript.blocks) == 2)
        deck.kill_daemon()
        await eventually(lambda: transcript.blocks[-1].kind == "turn_end")
        assert connection[0] and connection[1:] == [None]
        assert seqs == list(range(1, len(seqs) + 1))

        await asyncio.to_thread(deck.cli, "daemon", "stop", "--force")
        await eventually(lambda: len(connection) == 3)
        assert connection[2].details["stopped"] and not deck.daemon_pid
        shutil.rmtree(deck.folders.data)
        await asyncio.to_thread(deck.cli, "daemon", "start")
        await eventually(lambda: len(connection) == 4)
        assert (feed.overview.sessions, feed.transcripts) == ({}, {})
