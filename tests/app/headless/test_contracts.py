"""`config` and `diagnose`, driven as an agent would drive them: by what `capabilities` says, and nothing else."""

import json
import re
import shlex

import httpx
import jsonschema

from support.deck import puppet
from support.kit import skill
from support.outfit import contents
from support.provider_api import KEY, ProviderApi
from support.registry import put_program

SECRET = "marker4in5a6redacted7field"
MAKES = ("create", "import", "add", "login")
READS = ("get", "read", "list")
NO_TWO_SIDES = {
    "config assistants import",
    "config mcp servers import",
    "config mcp test-connection",
    "config mcp oauth login",
    "config providers health-check",
    "config cron jobs run",
}
"""Writes that give several records, or a new one of what happened."""


def local_values(deck, api, served):
    """What an example cannot know: the names, folders and addresses here. The longest path that fits has its way."""
    style, wren = skill(deck.root / "skills", "style"), str(put_program(deck.bin / "wren"))
    folder, job = str(style.parent), {"job_id": "tests", "schedule": "@yearly"}
    return {
        "config skills": {"skill_name": "style", "folder_path": folder, "path": folder, "url": str(deck.workspace)},
        "config skills import": {"skill_path": str(style)},
        "config agents": {"agent_id": "goose", "command": wren, "env": {"NEST": SECRET}, "name": "Goose"},
        "config agents overrides": {"agent_id": "codex", "command_override": wren, "env_override": {"NEST": SECRET}},
        "config assistants": {"assistant_id": "reviewer", "agent_id": "demo"},
        "config assistants import": {"assistants": [{"name": "imported"}]},
        "config mcp": {"server_id": "sums", "server_url": "sums"},
        "config mcp servers create": {"name": "sums", "url": served.url, "headers": {"X-Key": SECRET}},
        "config mcp servers update": {"copy_env": [], "headers": {"X-Key": SECRET[::-1]}},
        "config mcp servers import": {"servers": {"db": {"command": "db", "env": {"DB": SECRET}}}},
        "config mcp oauth login": {"no_wait": True},
        "config mcp oauth check-status": {"wait": True},
        "config providers": {"provider_id": "work", "name": "work", "base_url": api.url, "api_key": KEY},
        "config cron": job,
        "config cron jobs create": {"agent": puppet()},
        "config cron current": {"job_id": "ci"},
        "diagnose conversations": {"conversation_id": "current"},
        "diagnose http": {"path": "/api/proposal/list"},
    }


def example_fields(contract):
    """The flags of its first example, each as the type that the request's schema gives it."""
    fields, words = {}, shlex.split(contract["examples"][0])
    for word, following in zip(words, [*words[1:], None], strict=True):
        if word.startswith("--") and (name := word[2:].replace("-", "_")) in contract["stdin_fields"]:
            schema = contract["request_schema"]["properties"][name]
            kinds = {each.get("type") for each in schema.get("anyOf", [schema])}
            if "boolean" in kinds:
                fields[name] = True
            elif "array" in kinds:
                fields[name] = [following]
            else:
                fields[name] = following if "string" in kinds else json.loads(following)
    return fields


def payload_for(contract, values):
    fields = example_fields(contract)
    for path in sorted(path for path in values if f"{contract['path']} ".startswith(f"{path} ")):
        fields |= {name: value for name, value in values[path].items() if name in contract["stdin_fields"]}
    return fields


def when(contract):
    """Things are made, then used, then deleted: each part before its whole, and what uses a thing before the thing."""
    path = contract["path"]
    if contract["destructive"] or path.endswith("logout"):
        return 2, -len(path.split()), not path.endswith("logout"), path
    return int(not path.endswith(MAKES)), path.endswith("login"), path


def values_named(data, name):
    if isinstance(data, dict):
        yield from [data[name]] if name in data else []
    for inner in data.values() if isinstance(data, dict) else data if isinstance(data, list) else ():
        yield from values_named(inner, name)


async def test_every_command_of_both_contracts_can_be_driven_from_them(cli, deck, backend):
    from support.mcp_server import Authority, Served

    listed = [c for domain in ("config", "diagnose") for c in (await cli(domain, "capabilities")).data["commands"]]
    contracts, driven, one_sided, masked = {each["path"]: each for each in listed}, set(), set(), set()
    deck.start_repository()
    session = (await cli("session", "create", "--agent", puppet(), "--json")).data
    backend.caller.env["FOREDECK_CONVERSATION_ID"] = session["id"]
    backend._host.services.scheduler.in_daemon = True

    async def drive(contract):
        payload = payload_for(contract, values)
        assert set(contract["stdin_fields"]) == set(contract["request_schema"]["properties"])
        assert contract["input"] == ("stdin_json" if contract["stdin_fields"] else "none"), contract["path"]
        jsonschema.Draft202012Validator(contract["request_schema"]).validate(payload)
        done = await cli(*contract["path"].split(), stdin=json.dumps(payload))
        assert done.returncode == 0, (contract["path"], payload, done.stderr)
        assert not re.search(f"{SECRET}|{SECRET[::-1]}|{KEY}", done.stdout + done.stderr), contract["path"]
        jsonschema.Draft202012Validator(contract["result_schema"]).validate(done.data)
        return payload, json.loads(done.stdout)

    async def check_readback(path, reply):
        """The record that a write gives is the one that the reading command beside it then finds."""
        before, after, id = reply["meta"]["before"], reply["meta"]["after"], reply["data"].get("id")
        assert reply["data"] == (after or before), path
        beside = [contracts[read] for verb in READS if (read := f"{path.rpartition(' ')[0]} {verb}") in contracts]
        if beside:
            found = (await drive(beside[0] if after else beside[-1]))[1]["data"]
            same = [each for each in (found if isinstance(found, list) else [found]) if each.get("id") == id]
            assert len(same) == bool(after), path
            for name in (after or {}).keys() & (same[0].keys() - {"note"} if same else set()):
                read = same[0][name]
                assert after[name] in (read, isinstance(read, str) and {"redacted": True, "chars": len(read)}), (
                    path,
                    name,
                )

    def stored():
        found = contents(deck.folders.config) | contents(deck.folders.data)
        return {path: held for path, held in found.items() if not re.search(r"\.db|\.lock|\.log", path.name)}

    with ProviderApi() as api, Served(authority=Authority()) as served:
        values = local_values(deck, api, served)
        for contract in sorted(listed, key=when):
            path, was = contract["path"], stored()
            payload, reply = await drive(contract)
            assert contract["readback"] == contract["writes"], path
            if not contract["writes"]:
                assert "after" not in reply["meta"] and stored() == was, path
            elif "after" in reply["meta"]:
                await check_readback(path, reply)
            else:
                one_sided.add(path)
                assert reply["data"], path
            assert set(contract["redacted_fields"]) <= set(contract["stdin_fields"])
            for name in set(contract["redacted_fields"]) & set(payload):
                for shown in filter(None, values_named(reply, name)):
                    assert all(each["redacted"] is True for each in ([shown] if "chars" in shown else shown.values()))
                    masked.add(name)
            if link := next(values_named(reply["data"], "link"), None):
                async with httpx.AsyncClient(follow_redirects=True, trust_env=False, verify=False) as browser:
                    await browser.get(link)
                await drive(contracts["config mcp oauth check-status"])
            driven.add(path)
    assert driven == set(contracts) and len(driven) > 80
    assert one_sided == NO_TWO_SIDES
    assert masked >= {"api_key", "headers", "env_override", "content"}
