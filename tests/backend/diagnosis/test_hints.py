"""Each way of being stuck is named, and the command that is offered does mend it."""

import json
from datetime import date, timedelta
from pathlib import Path

from foredeck.backend.commands import diagnose
from foredeck.backend.commands.cron import CreateJob
from foredeck.backend.commands.sessions import DeleteSession, SetPolicy
from foredeck.backend.model.base import now
from support.deck import eventually, puppet
from support.driver import Driver, failure, update
from support.hints import suggested


async def hints_of(session):
    return (await session.backend.call(diagnose.GetConversation(conversation_id=session.id))).hints


async def hint(session, cause):
    async def found():
        return next((hint for hint in await hints_of(session) if hint.cause == cause), None)

    return await eventually(found, cause)


async def mend(session, found):
    await session.backend.call(suggested(found))

    async def gone():
        return not await hints_of(session)

    await eventually(gone)


async def test_a_proposal_that_waits(session, backend):
    await session.prompt("edit a.txt x", no_wait=True)
    found = await hint(session, "proposal")
    assert found.message == "Has waited under a minute for proposal 1: Edit a.txt"
    assert (await backend.call(diagnose.DiagnoseOverview())).hints == [found]
    await mend(session, found)


async def test_silence_in_a_tool(session, deck):
    deck.settings(stalled_seconds=0.05)
    await session.prompt(update("tool_call", toolCallId="t", title="npm test") + " ; gate never", no_wait=True)
    found = await hint(session, "silent")
    assert found.message == "Silent for under a minute in the tool npm test."
    await mend(session, found)


async def test_a_rate_limit(session, deck):
    deck.settings(stalled_seconds=0.05)
    meter = {"meterId": "5h", "status": "exceeded", "resetsAt": (now() + timedelta(minutes=42.9)).isoformat()}
    quota = json.dumps({"sessionId": (await session.record()).remote_id, "pools": [{"poolId": "p", "meters": [meter]}]})
    await session.prompt(f"notify quota/status_update {quota} ; gate never", no_wait=True)
    found = await hint(session, "rate_limited")
    assert found.message.startswith("Rate-limited for 42 minutes more.")
    assert suggested(found).spec.path == "session hand-off"


async def test_the_queue_behind_the_cap(session, backend, deck):
    deck.settings(max_running_agents=1)
    await session.prompt("gate never", no_wait=True)
    second = await Driver.start(backend, no_wait=True)
    stuck = await hint(second, "queued")
    assert [item.id for item in (await backend.call(diagnose.ListConversations(stuck=True))).items] == [second.id]
    await mend(second, stuck)


async def test_the_spending_cap_and_what_was_spent(session, backend):
    await session.call(SetPolicy, spending_cap=1)
    await session.prompt("cost 0.5")
    await session.prompt("cost 1.5")
    await (await Driver.start(backend)).prompt("cost 2")
    found = await hint(session, "spending_cap")
    assert found.message == "Paused at its spending cap of 1 USD."
    await mend(session, found)
    (cost,) = (await backend.call(diagnose.ListCosts(days=1))).items
    assert (cost.day, cost.agent, cost.amount, cost.sessions) == (
        date.today(),
        (await session.record()).runtime,
        3.5,
        2,
    )


async def test_a_crash_and_the_errors_among_the_messages(session, backend):
    await session.prompt("say " + "x" * 3000)
    await failure(session.prompt(update("tool_call", toolCallId="t", title="make", status="failed") + " ; crash"))
    found = await hint(session, "crashed")
    assert found.message.endswith("exited with code 3: out of tokens")

    every = (await backend.call(diagnose.ListMessages(conversation_id=session.id))).items
    errors = (await backend.call(diagnose.ListMessages(conversation_id=session.id, errors_only=True))).items
    assert [(len(message.text), message.turn) for message in every if message.truncated] == [(2000, 1)] * 2
    assert errors == [message for message in every if message.is_error]
    assert [message.kind for message in errors] == ["tool", "turn_end"]

    await backend.call(suggested(found))
    assert [hint.cause for hint in await hints_of(session)] == ["turn_failed"]


async def test_a_missing_login(backend):
    session = await Driver.start(backend, "login", no_wait=True)
    assert suggested(await hint(session, "login")).agent == puppet("login")


async def test_a_job_whose_session_is_gone(session, backend):
    await backend.call(CreateJob(name="ci", schedule="@daily", message="hello", session=session.id))
    await session.call(DeleteSession, yes=True)
    (found,) = (await backend.call(diagnose.SummarizeJobs())).hints
    assert found.cause == "session_deleted"
    await backend.call(suggested(found))
    assert (await backend.call(diagnose.SummarizeJobs())).failing == 0


async def test_files_that_cannot_be_read_are_findings_and_hide_nothing_else(session, backend, deck):
    config = Path(deck.folders.config)
    config.mkdir(exist_ok=True)
    for name in ("providers.toml", "settings.toml"):
        (config / name).write_text("not = [toml")
    found = await backend.call(diagnose.DiagnoseOverview())
    assert (found.health.status, found.conversations) == ("degraded", {"idle": 1})
    assert [hint.subject for hint in found.hints] == ["daemon", "provider"]
