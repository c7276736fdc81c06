"""Finding, naming, forking and deleting sessions."""

import asyncio

from foredeck.backend.commands.accounts import Authenticate, ListRemoteSessions
from foredeck.backend.commands.proposals import AddRule, ApproveProposal, ListProposals, ListRules
from foredeck.backend.commands.sessions import (
    CreateSession,
    DeleteSession,
    ListSessions,
    RenameSession,
    ShowSession,
    StopSession,
    UseSession,
)
from foredeck.backend.errors import Code
from support.deck import eventually, puppet
from support.driver import Driver, failure


async def default(backend):
    return (await backend.call(ShowSession())).session.id


async def test_the_default_session_is_the_one_in_use_else_the_only_live_one(backend):
    assert (await failure(default(backend))).code == Code.SESSION_NOT_FOUND
    first, second = await Driver.start(backend), await Driver.start(backend, name="second")
    error = await failure(default(backend))
    assert (error.code, {entry["id"] for entry in error.details["sessions"]}) == (
        Code.SESSION_AMBIGUOUS,
        {first.id, second.id},
    )
    await second.call(StopSession)
    assert await default(backend) == first.id
    await backend.call(UseSession(session="second"))
    assert await default(backend) == second.id


async def test_names_are_unique_and_the_agent_is_told_of_one(deck, backend, session):
    await session.call(RenameSession, name="mine")
    assert (await failure(Driver.start(backend, name="mine"))).code == Code.SESSION_CONFLICT
    assert (await eventually(lambda: deck.received("session/set_title")))[0]["title"] == "mine"


async def test_sessions_title_themselves_and_those_that_need_a_person_come_first(backend, session):
    await session.prompt("shell ls", no_wait=True)
    await session.proposal()
    await (await Driver.start(backend)).prompt("A first line\nand a second")
    assert [record.label for record in (await backend.call(ListSessions())).items] == ["shell ls", "A first line"]


async def test_a_transcript_is_read_a_page_at_a_time(session):
    await session.prompt("backlog 10")
    last = await session.call(ShowSession, limit=5)
    earlier = await session.call(ShowSession, limit=5, before=last.blocks[0].id)
    assert [block.id for block in earlier.blocks + last.blocks] == list(range(12, 22))


async def test_deleting_needs_a_yes_and_leaves_nothing_on_disk(deck, backend, session):
    await session.call(AddRule, effect="allow", command="ls", scope="session")
    await session.prompt("my-private-words ; big 1 ; shell rm my-private-words", no_wait=True)
    proposal = await session.proposal()
    assert (await failure(session.call(DeleteSession))).details["field"] == "yes"

    await session.call(DeleteSession, yes=True, remote=True)

    assert len(deck.received("session/delete")) == 1
    assert not (await backend.call(ListRules())).items
    stored = [path for path in (deck.root / "deck").rglob("*") if path.is_file()]
    assert not [path for path in stored if b"my-private-words" in path.read_bytes() or "payloads" in path.parts]
    other = await Driver.start(backend)
    await other.prompt("shell ls", no_wait=True)
    assert (await other.proposal()).id > proposal.id


async def test_a_fork_goes_on_from_its_source_under_its_own_id(deck, backend, session):
    await session.prompt("one")
    source = await session.record()
    fork = await backend.call(CreateSession(startup="fork", source=session.id))
    assert deck.received("session/fork")[0]["sessionId"] == source.remote_id != fork.remote_id
    assert (
        await failure(backend.call(CreateSession(startup="resume", source=session.id)))
    ).code == Code.SESSION_CONFLICT


async def test_the_agents_own_sessions_can_be_listed_and_imported(backend):
    imported = await Driver.start(backend, startup="load", source="older")
    assert [block.text for block in await imported.blocks()][1:] == ["an old prompt", "an old answer"]
    found = (await backend.call(ListRemoteSessions(agent=puppet()))).items
    assert [(remote.id, remote.session_id) for remote in found] == [("old", None), ("older", imported.id)]
    assert (await failure(backend.call(ListRemoteSessions(agent=puppet("no-resume"))))).code == Code.AGENT_UNSUPPORTED


async def test_a_login_can_ask_the_person_to_open_a_page(deck, backend):
    async def waiting():
        return (await backend.call(ListProposals())).items

    login = asyncio.ensure_future(backend.call(Authenticate(agent=puppet("login"), method="device")))
    (link,) = await eventually(waiting)
    assert (link.kind, link.url, link.title) == ("link", "http://localhost/device", "Enter ABCD")
    await backend.call(ApproveProposal(id=link.id))
    assert (await login).status == "logged_in"


async def test_the_notification_command_runs_when_no_window_is_open(deck, session):
    deck.settings(notify_command='echo "$FOREDECK_NOTIFY_REASON $FOREDECK_NOTIFY_MESSAGE" >> ~/told')
    await session.prompt("shell $(touch ~/ran)", no_wait=True)
    told = deck.home / "told"
    await eventually(lambda: told.exists() and told.read_text() == "proposal $(touch ~/ran)\n")
    assert not (deck.home / "ran").exists()


async def test_a_session_that_a_task_or_a_job_made_is_never_understood(backend):
    await Driver.start(backend, origin="task 1")
    assert (await failure(default(backend))).code == Code.SESSION_NOT_FOUND
    mine = await Driver.start(backend)
    assert await default(backend) == mine.id

    await mine.call(StopSession)
    assert f"add --session {mine.id}" in (await failure(default(backend))).message
