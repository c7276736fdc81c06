import json

from support.registry import put_program
from support.scenes import tour


@tour("programs")
async def choosing_programs(check, deck, **_):
    put_program(deck.bin / "wren")
    fields = {"command": "wren", "env": [{"name": "NEST", "value": "high"}]}
    assert (await check("config agents custom try-connect", stdin=json.dumps(fields)))["name"] == "puppet"
    assert (await check("config agents custom create", stdin=json.dumps({"name": "Wren", **fields})))["id"] == "wren"
    assert (await check("agent set-args", "--agent", "wren", "acp"))["args"] == ["acp"]
    assert (await check("config agents overrides set", "codex", "--command-override", "wren"))["id"] == "codex"
    assert (await check("config agents overrides get", "wren"))["env_override"]["NEST"]["chars"] == 4
    assert [found["id"] for found in await check("config agents list") if found["source"] == "custom"] == ["wren"]
    assert [found["selected"] for found in await check("agent candidates", "--agent", "codex")] == [True]
