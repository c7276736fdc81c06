"""What an agent's process may ask of Foredeck, and what the person sees of it."""

import asyncio

import pytest

from foredeck.backend.commands.configuration import GetSettings, PatchSettings
from foredeck.backend.commands.guard import AskPerson
from foredeck.backend.commands.proposals import ApproveProposal, RejectProposal
from foredeck.backend.errors import Code
from support.driver import Driver, as_agent, failure

HOOK = PatchSettings(settings={"notify_command": "echo one\necho two"})


async def test_a_change_waits_for_a_person_even_when_everything_is_approved(backend):
    session = await Driver.start(backend, approve="all")
    agent = as_agent(backend, session.id)
    call = asyncio.ensure_future(agent.call(HOOK))
    proposal = await session.proposal()
    assert "config settings patch" in proposal.title
    assert "notify_command: echo one\n    | echo two" in proposal.detail
    assert (await failure(agent.call(ApproveProposal(id=proposal.id)))).code == Code.FORBIDDEN
    assert (await backend.call(GetSettings())).notify_command == ""

    await backend.call(ApproveProposal(id=proposal.id))
    assert (await call).after.notify_command == "echo one\necho two"


async def test_a_rejected_change_is_not_made(backend, session):
    call = asyncio.ensure_future(failure(as_agent(backend, session.id).call(HOOK)))
    await backend.call(RejectProposal(id=(await session.proposal()).id))
    assert ((await call).code, (await call).details["status"]) == (Code.FORBIDDEN, "rejected")
    assert (await backend.call(GetSettings())).notify_command == ""


async def test_a_call_that_gives_up_takes_its_proposal_back(backend, session):
    call = asyncio.ensure_future(as_agent(backend, session.id).call(HOOK))
    await session.proposal()
    call.cancel()
    await asyncio.wait([call])
    assert await session.proposals() == []


@pytest.mark.parametrize("settings", [{"approve": "all"}, {"spending_cap": 0, "theme": "light"}])
async def test_an_agent_cannot_even_ask_for_wider_approval(backend, session, settings):
    error = await failure(as_agent(backend, session.id).call(PatchSettings(settings=settings)))
    assert (error.code, await session.proposals("all")) == (Code.FORBIDDEN, [])


async def test_with_no_one_to_ask_the_call_is_refused(backend):
    alone = await Driver.start(backend, unanswered="reject")
    for session_id in ("nobody", alone.id):
        assert (await failure(as_agent(backend, session_id).call(HOOK))).code == Code.FORBIDDEN


async def test_the_person_sees_every_variable_but_a_secret_one(backend, session):
    fields = {"env": {"NODE_OPTIONS": "--require x.js", "API_TOKEN": "guard-marker-123"}}
    call = asyncio.ensure_future(as_agent(backend, session.id).call(AskPerson(path="x", fields=fields)))
    detail = (await session.proposal()).detail
    call.cancel()
    assert "NODE_OPTIONS: --require x.js" in detail and "API_TOKEN: ****" in detail and "marker" not in detail
