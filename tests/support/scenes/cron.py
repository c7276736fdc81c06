import json

from foredeck.backend.errors import Code
from support.deck import puppet
from support.scenes import simple, tour

simple(Code.JOB_NOT_FOUND, "config", "cron", "jobs", "get", "nothing")


@tour("cron")
async def a_job_from_start_to_end(check, cli, backend, **_):
    session = (await cli("session", "create", "--agent", puppet(), "--json")).data
    backend.caller.env["FOREDECK_CONVERSATION_ID"] = session["id"]
    backend._host.services.scheduler.in_daemon = True
    assert len((await check("config cron preview", "0 9 * * 1-5"))["next_runs"]) == 5
    job = {"name": "ci", "schedule": {"kind": "every", "every_ms": 60_000}, "message": "hello"}
    assert (await check("config cron current create", stdin=json.dumps(job)))["conversation_id"] == session["id"]
    assert (await check("config cron jobs skill save", "ci", "--content", "Hurry."))["content"]["chars"] == 6
    assert (await check("config cron jobs skill get", "ci"))["content"] == "Hurry."
    assert (await check("config cron jobs run", "ci", "--wait"))["status"] == "ok"
    assert (await check("config cron jobs history", "ci"))[0]["manual"]
    assert (await check("config cron jobs get", "ci"))["last_run"]["turn"] == 1
    assert not (await check("config cron jobs update", "ci", "--pause"))["enabled"]
    assert len(await check("config cron jobs list")) == 1
    assert (await check("config cron jobs delete", "ci"))["name"] == "ci"
