from foredeck.backend.errors import Code
from support.deck import puppet
from support.scenes import simple, tour

simple(Code.CONFIG_ENV_MISSING, "config", "context")
simple(Code.CONFIG_PAYLOAD_MISSING, "config", "settings", "patch")
simple(Code.CONFIG_PAYLOAD_INVALID, "config", "settings", "patch", "--settings", '{"stalled_seconds": -1}')


@tour("configuration")
async def settings_as_json(check, cli, backend, **_):
    session = (await cli("session", "create", "--agent", puppet(), "--json")).data
    backend.caller.env["FOREDECK_CONVERSATION_ID"] = session["id"]
    assert (await check("config context"))["conversation_id"] == session["id"]
    assert (await check("config settings patch", stdin='{"stalled_seconds": 7}'))["stalled_seconds"] == 7
    assert (await check("config settings get"))["stalled_seconds"] == 7
    assert (await check("config settings client put", "--theme", "light"))["theme"] == "light"
    assert (await check("config settings client get"))["theme"] == "light"
