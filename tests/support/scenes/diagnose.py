from foredeck.backend.errors import Code
from support.deck import puppet
from support.scenes import simple, tour

simple(Code.DIAGNOSE_ENV_MISSING, "diagnose", "context")
simple(Code.DIAGNOSE_PAYLOAD_MISSING, "diagnose", "http", "get")
simple(Code.DIAGNOSE_PAYLOAD_INVALID, "diagnose", "http", "get", "/etc")


@tour("diagnose")
async def a_crash_looked_into(check, cli, backend, **_):
    session = (await cli("session", "create", "--agent", puppet(), "--json")).data
    backend.caller.env["FOREDECK_CONVERSATION_ID"] = session["id"]
    await cli("session", "prompt", "cost 2 ; crash")
    await cli("config", "cron", "current", "create", "--name", "ci", "--schedule", "@daily", "--message", "hello")
    assert (await check("diagnose overview"))["conversations"] == {"crashed": 1}
    assert (await check("diagnose context"))["conversation_id"] == session["id"]
    assert (await check("diagnose health"))["via"] == "local"
    assert await check("diagnose conversations list") == [await check("diagnose conversations get", "current")]
    assert (await check("diagnose conversations messages", "current"))[-1]["is_error"]
    totals = [(await check(f"diagnose {part} summary"))["total"] for part in ("providers", "mcp", "cron", "teams")]
    assert totals == [0, 0, 1, 0]
    assert (await check("diagnose costs"))[0]["amount"] == 2
    assert (await check("diagnose logs tail"))["complete"]
    assert (await check("diagnose http get", "/health"))["escape_hatch"]
