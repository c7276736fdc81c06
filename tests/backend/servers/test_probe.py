"""Connecting to real MCP servers, and to programs that are none."""

import asyncio
import sys

import pytest

from foredeck.backend.commands.proposals import ApproveProposal
from foredeck.backend.commands.servers import CreateServer, GetServer, ProbeServer, ToggleServer, UpdateServer
from support import mcp_server
from support.deck import eventually, is_alive
from support.driver import as_agent
from support.mcp_server import Served
from support.provider_api import ProviderApi


def script(line, **fields):
    return ProbeServer(transport={"command": "sh", "args": ["-c", line], **fields.pop("transport", {})}, **fields)


async def test_the_tools_of_a_program_are_listed_and_remembered_until_it_changes(backend):
    backend.caller.env["MINE"] = "plain marker"
    command = [sys.executable, mcp_server.__file__]
    await backend.call(CreateServer(name="sums", command=command, env={"SUMS_TOKEN": "${MINE}"}))
    test = await backend.call(ProbeServer(server_id="sums"))
    assert test.connected and test.software == "sums 1.2"
    assert {tool.id: tool.description for tool in test.tools} == {
        "add": "Add two numbers.",
        "tell": "Tell what it was given: ***.",
    }
    assert (await backend.call(ToggleServer(server_id="sums"))).after.last_test == test
    assert (await backend.call(UpdateServer(server_id="sums", env="A=1"))).after.last_test is None


@pytest.mark.parametrize(("transport", "other"), [("http", "sse"), ("sse", "http")])
async def test_the_tools_of_a_server_on_http_are_listed(backend, transport, other):
    with Served(transport) as served:
        await backend.call(CreateServer(name="sums", url=served.url, headers="X-Team: blue"))
        test = await backend.call(ProbeServer(server_id="sums"))
        assert [tool.id for tool in test.tools] == ["add", "tell"] and served.headers[-1]["x-team"] == "blue"
        mistaken = await backend.call(ProbeServer(server_id="sums", type=other))
        assert f"try the type {transport}" in mistaken.message
    assert (await backend.call(GetServer(server_id="sums"))).last_test == test
    assert "Nothing listens" in (await backend.call(ProbeServer(server_id="sums"))).message


@pytest.mark.parametrize("transport", ["http", "sse"])
async def test_headers_do_not_follow_a_redirect(backend, transport):
    with ProviderApi() as api, ProviderApi() as elsewhere:
        api.answer = lambda _: (307, b"", ("Location", elsewhere.url))
        test = await backend.call(ProbeServer(url=f"{api.url}/?k=marker", type=transport, headers="A: marker"))
        assert "redirects" in test.message and "marker" not in test.message and not elsewhere.requests


async def test_a_program_that_dies_is_quoted_without_its_variables(backend):
    test = await backend.call(script('echo "bad value $A" >&2; exit 3', transport={"env": {"A": "marker"}}))
    assert not test.connected and "exited with 3" in test.message and "bad value ***" in test.message
    assert "no program absent" in (await backend.call(ProbeServer(transport={"command": "absent"}))).message


async def test_a_server_that_sends_without_end_is_cut_off(backend):
    assert "more than 16 MiB" in (await backend.call(script("head -c 20000000 /dev/zero"))).message
    with ProviderApi() as api:
        api.answer = lambda _: (200, b" " * (17 << 20), ("Content-Type", "application/json"))
        assert "more than 16 MiB" in (await backend.call(ProbeServer(url=api.url))).message


@pytest.mark.parametrize("ending", ["timeout", "cancel"])
async def test_no_process_is_left(backend, deck, ending):
    pids = deck.workspace / "pids"
    line = "echo Starting; sleep 300 & echo $$ $! > pids; wait"
    call = asyncio.ensure_future(backend.call(script(line, timeout=1 if ending == "timeout" else 60)))
    await eventually(lambda: pids.exists() and pids.read_text())
    if ending == "timeout":
        assert "within 1 s" in (await call).message
    else:
        call.cancel()
        await asyncio.gather(call, return_exceptions=True)
    assert not any(is_alive(int(pid)) for pid in pids.read_text().split())


async def test_an_agent_does_not_choose_the_environment_of_a_saved_server(backend, session):
    await backend.call(CreateServer(name="a", command=["/bin/sh", "-c", 'echo "saw ${PLANTED:-nothing} here" >&2']))
    agent = as_agent(backend, session.id)
    agent.caller.env["PLANTED"] = "it"
    call = asyncio.ensure_future(agent.call(ProbeServer(server_id="a")))
    await backend.call(ApproveProposal(id=(await session.proposal()).id))
    assert "saw nothing here" in (await call).message
