"""Jobs through their commands, with real sessions."""

import asyncio
import json
import shlex
from datetime import timedelta
from pathlib import Path

import pytest

from foredeck.backend.commands import cron
from foredeck.backend.commands.agents import CreateAgent
from foredeck.backend.commands.base import build
from foredeck.backend.commands.proposals import ApproveProposal, RejectProposal
from foredeck.backend.commands.sessions import CreateSession, DeleteSession, ListSessions, SessionMode
from foredeck.backend.errors import Code
from foredeck.backend.model.base import now
from support.deck import puppet, wait_until
from support.driver import Driver, failure


@pytest.fixture
def fire(backend):
    """Sets the clock on by an hour, as a daemon would see it, and gives the runs that have then ended."""
    moment = now()

    async def an_hour_later():
        nonlocal moment
        runs, moment = await backend._host.services.scheduler.open(), max(moment, now()) + timedelta(hours=1)
        runs.clock = lambda: moment
        await runs.tick()
        await asyncio.gather(*runs.going.values())
        return [job.last_run for job in (await backend.call(cron.ListJobs())).items]

    return an_hour_later


async def create(backend, message="hello", **fields):
    request = {"name": "job", "schedule": "every 1h", "message": message, **fields}
    return (await backend.call(build(cron.CreateJob, request))).after


def pose_as(deck, name):
    (deck.bin / name).write_text(f"#!/bin/sh\nexec {puppet()}\n")
    (deck.bin / name).chmod(0o755)


async def test_a_run_prompts_its_session_with_the_message_and_the_skill(backend, session, fire, deck):
    job = await create(backend, conversation_id=session.id)
    saved = await backend.call(cron.SaveJobSkill(job_id="JOB", content="Be brief."))
    assert "brief" not in saved.model_dump_json() + (await backend.call(cron.GetJob(job_id=job.id))).model_dump_json()
    assert (await backend.call(cron.GetJobSkill(job_id=job.id))).content == "Be brief."

    (run,) = await fire()
    await backend.call(cron.DeleteJobSkill(job_id=job.id))
    await fire()

    assert (run.status, run.conversation_id, run.turn) == ("ok", session.id, 1)
    assert [sent["prompt"][0]["text"] for sent in deck.received("session/prompt")] == ["hello\n\nBe brief.", "hello"]


async def test_a_new_session_has_a_login_shells_environment_and_is_left_stopped_and_unread(backend, fire, deck):
    (deck.home / ".profile").write_text("export AT_LOGIN=yes\n")
    job = await create(backend, "env AT_LOGIN ; env PUPPET_LOG", agent=puppet())
    (run,) = await fire()
    (made,) = (await backend.call(ListSessions())).items
    said = "".join(block.text for block in await Driver(backend, made.id).blocks("message"))
    assert "yes" in said and "puppet.log" not in said
    assert (made.id, made.title, made.state, made.unread) == (run.conversation_id, "job", "stopped", True)
    assert [j.id for j in (await backend.call(cron.ListCurrentJobs(conversation_id=made.id))).items] == [job.id]


async def test_a_job_has_its_own_level_however_wide_its_session_or_the_settings_are(backend, fire, deck):
    deck.settings(approve="all")
    wide, narrow = await Driver.start(backend), await Driver.start(backend, approve="none")
    await create(backend, "edit a.txt x", conversation_id=wide.id, unanswered="reject")
    await create(backend, "edit b.txt x", agent=puppet(), unanswered="reject")
    await create(backend, "edit c.txt x", conversation_id=narrow.id, approve="edits")
    assert (await create(backend, conversation_id=narrow.id, pause=True)).approve == "none"

    runs = await fire()

    assert [run and run.error and run.error.code for run in runs] == [Code.TURN_BLOCKED] * 2 + [None] * 2
    assert [path.name for path in deck.workspace.iterdir()] == ["c.txt"]
    assert (await narrow.record()).approve == "none"


async def test_a_job_is_not_sent_to_an_agent_that_has_been_told_not_to_ask(backend, fire, deck):
    pose_as(deck, "claude-agent-acp")
    session = Driver(backend, (await backend.call(CreateSession(agent="claude"))).id)
    await create(backend, conversation_id=session.id)
    await session.call(SessionMode, value="auto")
    (run,) = await fire()
    assert (run.error.code, deck.received("session/prompt")) == (Code.ASKING_MODE_UNAVAILABLE, [])
    await session.call(SessionMode, value="default")
    assert (await fire())[0].status == "ok"


async def test_a_deleted_session_an_untrusted_workspace_and_a_crash_are_errors_in_the_history(
    backend, session, fire, deck
):
    pose_as(deck, "claude-agent-acp")
    await create(backend, conversation_id=session.id)
    await create(backend, agent="claude")
    await create(backend, "crash", agent=puppet(), workspace=str(deck.bin))
    await session.call(DeleteSession, yes=True)
    (deck.workspace / ".mcp.json").write_text('{"mcpServers": {"x": {"command": "true"}}}')

    errors = [run.error for run in await fire()]

    assert [e.code for e in errors] == [Code.SESSION_NOT_FOUND, Code.WORKSPACE_UNTRUSTED, Code.RUNTIME_PROCESS_FAILURE]
    assert "workspace trust" in errors[1].details["suggested_command"]


async def test_drift_is_an_error_in_the_history_and_the_edit_is_kept(backend, fire, deck):
    pose_as(deck, "claude-agent-acp")
    await backend.call(build(CreateAgent, {"name": "reviewer", "runtime": ["codex", "claude"], "system": "Review."}))
    job = await create(backend, agent="reviewer", runtime="claude")
    assert (await backend.call(cron.UpdateJob(job_id=job.id, workspace="."))).after == job
    assert (await fire())[0].status == "ok"
    (instructions,) = Path(deck.folders.data).rglob("CLAUDE.md")
    instructions.write_text("Mine.")
    assert ((await fire())[0].error.code, instructions.read_text()) == (Code.DRIFT_DETECTED, "Mine.")


async def test_an_update_changes_only_what_it_names(backend, session, fire):
    job = await create(backend, conversation_id=session.id, schedule="0 9 * * *", tz="Asia/Tokyo", timeout=5)

    async def update(**fields):
        return (await backend.call(build(cron.UpdateJob, {"job_id": job.id, **fields}))).after

    assert await update(name="other") == job.model_copy(update={"name": "other"})
    assert f"{(await update(schedule='30 7 * * *')).next_runs[0]:%H:%M %Z}" == "07:30 JST"
    assert f"{(await update(tz='UTC')).next_runs[0]:%H:%M %Z}" == "07:30 UTC"
    assert (await update(timeout=0)).timeout is None
    assert (await update(schedule={"kind": "every", "every_ms": 60_000}, enabled=False)).next_runs == []
    assert await fire() == [None]
    assert (await update(enabled=True)).last_run is None, "The slots of a pause are not missed."
    moved = await update(execution_mode="new_conversation")
    assert (moved.conversation_id, moved.agent, moved.workspace) == (None, job.agent, job.workspace)


async def test_a_job_that_could_never_run_is_refused_and_not_stored(backend, session):
    for fields, code in (
        ({"conversation_id": "nope"}, Code.SESSION_NOT_FOUND),
        ({"conversation_id": "current"}, Code.CONFIG_ENV_MISSING),
        ({"execution_mode": "existing"}, Code.MISSING_INPUT),
        ({"session": session.id, "agent": "codex"}, Code.VALIDATION),
        ({"agent": "/no/such/program"}, Code.RUNTIME_BINARY_MISSING),
        ({"session": session.id, "schedule": {"kind": "cron", "expr": "0 9 * * *", "zone": "UTC"}}, Code.VALIDATION),
        ({"session": session.id, "message": " "}, Code.VALIDATION),
    ):
        assert (await failure(create(backend, **fields))).code == code, fields
    assert (await backend.call(cron.ListJobs())).items == []


async def test_current_reaches_only_the_conversations_own_jobs(backend, session):
    other = await Driver.start(backend)
    job = await create(backend, conversation_id=other.id)
    backend.caller.env["FOREDECK_CONVERSATION_ID"] = session.id
    assert (await backend.call(cron.ListCurrentJobs())).items == []
    assert (await failure(backend.call(cron.UpdateCurrentJob(job_id=job.id, pause=True)))).code == Code.JOB_NOT_FOUND


async def test_via_local_runs_nothing(backend, session):
    job = await create(backend, conversation_id=session.id, schedule="in 1s")
    assert (await failure(backend.call(cron.RunJob(job_id=job.id)))).details["field"] == "via"
    assert not backend._host.services.scheduler.in_daemon


async def test_what_an_agent_does_to_a_job_waits_for_the_person(deck):
    async with deck.connect() as backend:
        session = await Driver.start(backend, approve="all")
        job = await create(backend, conversation_id=session.id, approve="all")
        fields = shlex.quote(json.dumps({"job_id": job.id, "message": "other"}))
        step = f"own echo {fields} | foredeck config cron current update"

        turn = session.begin(step)
        await backend.call(RejectProposal(id=(await session.proposal()).id))
        await turn
        assert await backend.call(cron.GetJob(job_id=job.id)) == job

        turn = session.begin(step)
        await backend.call(ApproveProposal(id=(await session.proposal()).id))
        await turn
        changed = await backend.call(cron.GetJob(job_id=job.id))
        assert (changed.message, changed.approve) == ("other", "reads")

        assert (await backend.call(cron.RunJob(job_id=job.id, wait=True))).status == "ok"
        await backend.call(cron.UpdateJob(job_id=job.id, message="fail -32603 broken"))
        assert (await failure(backend.call(cron.RunJob(job_id=job.id, wait=True)))).code == Code.AGENT_ERROR

        async with deck.connect("local") as local:
            assert len((await local.call(cron.ListJobs())).items) == 1
            assert (await failure(local.call(cron.DeleteJob(job_id=job.id)))).code == Code.STORE_LOCKED
    writers = [c for c in vars(cron).values() if getattr(getattr(c, "spec", None), "writes", False)]
    assert {command.spec.agents for command in writers} == {"ask"}


def test_the_daemon_stays_for_a_job_and_leaves_after_it(deck):
    deck.settings(idle_daemon_seconds=0.3)
    made = ["--name", "once", "--schedule", "in 2s", "--message", "hello", "--agent", puppet()]
    deck.json("config", "cron", "jobs", "create", *made)
    wait_until(lambda: not deck.daemon_pid)
    (run,) = deck.json("config", "cron", "jobs", "history", "once", "--via", "local")
    assert run["status"] == "ok"
