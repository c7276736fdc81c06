"""A marker is planted in every secret field, an agent prints them all, and none may come out anywhere."""

import asyncio
import json
import socket
import zipfile
from pathlib import Path
from typing import get_args

import httpx

from foredeck.app.headless.execute import execute
from foredeck.backend import redaction
from foredeck.backend.commands.base import parameters
from foredeck.backend.commands.global_flags import Format
from foredeck.backend.commands.table import COMMANDS, LISTED
from support.deck import puppet
from support.kit import skill
from support.outfit import Housed, contents, edit, stand_in
from support.provider_api import ProviderApi
from support.registry import put_program

from .conftest import Captured, Ran

FIELDS = ("key", "env", "argument", "header", "password", "query", "override", "custom", "board")
MARKERS = {field: f"planted-{field}-7q" for field in FIELDS}
"""None looks random, so each is known only by the field that it is in."""
BY_HAND = "planted-by-hand-7q"
NOT_RUN = {"ask-person", "watch-board", "terminal watch", "task take-post"}
"""They wait for a person or for ever, or belong to a worker."""
FAIL = {"task diff", "logs", "registry show"}
"""Nothing here is what they look for, so only their errors are searched."""


class Searcher:
    def __init__(self, deck, backend):
        self.deck, self.backend, self.secrets, self.leaks = deck, backend, [*MARKERS.values(), BY_HAND], set()

    def search(self, where, text):
        self.leaks |= {(where, secret) for secret in self.secrets if secret in text}

    async def run(self, path, /, *words, form="json", **fields):
        """In a client that knows no secret, as a new process would not."""
        redaction._known = {}
        console = Captured(json.dumps(fields), 0, {"NO_COLOR": "1"})
        argv = [*path.split(), *map(str, words), "--format", form, *["--stdin"] * bool(fields)]
        ran = Ran(await execute(argv, console, self.backend), console.stdout, console.stderr)
        self.search(path, ran.stdout + ran.stderr)
        return ran

    async def do(self, path, /, *words, **fields):
        return (await self.run(path, *words, **fields)).data


async def plant(me, api, served, nowhere):
    m, deck, do = MARKERS, me.deck, me.do
    stand_in(deck, "claude")
    put_program(deck.bin / "wren")
    put_program(deck.bin / "tattler", b'#!/bin/sh\necho "$@" "$PLAIN" >&2\nexit 1\n')
    await do("config providers create", name="work", platform="anthropic", base_url=api.url, api_key=m["key"])
    local = {"command": "tattler", "args": ["--token", m["argument"]], "env": {"PLAIN": m["env"]}}
    await do("config mcp servers create", name="db", transport=local)
    url = f"http://me:{m['password']}@{nowhere}/mcp?access={m['query']}"
    await do("config mcp servers import", servers={"docs": {"url": url, "headers": {"X-Plain": m["header"]}}})
    await do("config mcp servers create", name="sums", url=served.url)
    link = (await do("config mcp oauth login", server_url="sums", no_wait=True))["link"]
    async with httpx.AsyncClient(follow_redirects=True, trust_env=False, verify=False) as browser:
        await browser.get(link)
    assert (await do("config mcp oauth check-status", server_url="sums", wait=True))["authenticated"]
    me.secrets += served.authority.issued
    await do("config agents overrides set", agent_id="claude", env_override={"PLAIN": m["override"]})
    await do("config agents custom create", name="Wren", command="wren", env={"PLAIN": m["custom"]})
    (deck.root / "told").write_text(" ".join(secret for secret in me.secrets if secret != BY_HAND))
    await do("config skills import", skill_path=str(skill(deck.root, "style")))
    has = {"mcp_servers": ["db", "docs", "sums"], "enabled_skills": ["style"], "provider_id": "work", "model": "beta"}
    await do("config assistants create", name="reviewer", agent_id="claude", rule="Be brief.", **has)
    assert '"healthy"' in (await me.run("config providers health-check", provider_id="work")).stdout
    for server in ("db", "docs", "sums"):
        assert (await me.run("config mcp test-connection", server_id=server)).returncode == (server != "sums")


async def tell_all(me, name, agent):
    """In a message, in a terminal that it asks for, and on stderr as it dies."""
    told = me.deck.root / "told"
    await me.do("session create", name=name, agent=agent, approve="all")
    said = await me.do("session prompt", session=name, text=f"own cat {told} ; shell cat {told}")
    assert "*" * len(MARKERS["key"]) in json.dumps(said)
    await me.run("session prompt", session=name, text=f"own cat {told} > /proc/$PPID/fd/2 ; crash")


async def read_everything(me):
    """Each command is given those of the fields below that it has."""
    deck, failed = me.deck, {}
    terminal = (await me.do("terminal create", workspace=str(deck.workspace)))["id"]
    usual = {"session": "named", "conversation_id": "named", "assistant_id": "reviewer", "provider_id": "work"}
    usual |= {"server_id": "docs", "server_url": "sums", "job_id": "ci", "agent_id": "claude", "terminal": terminal}
    usual |= {"offline": True, "no_wait": True, "since": 0, "vault": str(deck.root / "vault")}
    needed = {"name": "reviewer", "text": "planted", "query": "a", "path": "a.txt", "worker": "w", "turn": 1, "id": 1}
    needed |= {"source": "server", "shell": "bash", "schedule": "@daily", "folder_path": str(deck.root)}
    needed |= {"file": str(deck.root / "reviewer.zip"), "command": "wren"}
    special = {
        "capability show": [{"id": id} for id in ("db", "docs")],
        "config mcp servers get": [{"server_id": id} for id in ("db", "docs", "sums")],
        "config agents overrides get": [{"agent_id": id} for id in ("claude", "wren")],
        "config skills info": [{"skill_name": "style"}],
        "diagnose http get": [{"path": f"/api/{path}"} for path in ("mcp/servers", "session/show?session=plain")],
        "session show": [{"session": name} for name in ("named", "plain")],
        "session preview": [{"agent": "reviewer"}],
        "agent status": [{"agent": name} for name in ("claude", "wren")],
        "agent candidates": [{"agent": "claude"}],
        "events follow": [{"session": None, "vault": None}],
        "task show": [{"id": (await me.do("task list", vault=usual["vault"]))[0]["id"]}],
        "team show": [{"name": "web"}],
        "registry show": [{"id": "wren"}],
        "task diff": [{"id": "none"}],
    }
    for path, command in COMMANDS.items():
        if command.spec.writes or command.spec.runs == "terminal" or path in NOT_RUN:
            continue
        fields = {p.name: needed[p.name] for p in parameters(command) if p.required and p.name in needed}
        fields |= {name: value for name, value in usual.items() if name in command.model_fields}
        for more in special.get(path, [{}]):
            for form in get_args(Format) if path in LISTED else ["json"]:
                if (ran := await me.run(path, form=form, **fields | more)).returncode and "streamed" not in ran.stderr:
                    failed[path] = ran.stderr
        if "vault" in fields:
            await me.run(path, **fields | special.get(path, [{}])[0] | {"vault": None})
    return failed


async def write_everything_out(me):
    deck = me.deck
    for name in ("named", "plain"):
        for ending in ("md", "json"):
            await me.do(
                "session export", session=name, output=str(path := deck.root / f"{name}.{ending}"), overwrite=True
            )
            me.search("export", path.read_text())
    await me.do("package export", "reviewer", output=str(path := deck.root / "reviewer.zip"), overwrite=True)
    with zipfile.ZipFile(path) as package:
        me.search("package", b"".join(map(package.read, package.namelist())).decode())


async def test_no_planted_secret_comes_out_anywhere(deck, monkeypatch):
    from support.mcp_server import Authority, Served

    monkeypatch.setattr(redaction, "_known", {})
    (deck.workspace / "a.txt").write_text("Nothing.\n")
    deck.start_repository()
    with (
        socket.socket() as closed,
        ProviderApi("anthropic", MARKERS["key"]) as api,
        Served(authority=Authority()) as served,
    ):
        closed.bind(("127.0.0.1", 0))
        nowhere = f"127.0.0.1:{closed.getsockname()[1]}"
        deck.env["VAULT_PATH"] = f"postgresql://me:{MARKERS['board']}@{nowhere}/board"
        async with deck.connect() as backend:
            me = Searcher(deck, backend)
            await plant(me, api, served, nowhere)
            await tell_all(me, "named", "reviewer")
            backend.caller.env["FOREDECK_CONVERSATION_ID"] = "named"
            await me.do("config cron jobs create", name="ci", schedule="@yearly", message="hello", session="named")
            await me.do("team create", "web", "--member", "coder=reviewer")
            await me.do("init", vault=str(deck.root / "vault"))
            await me.do("task create", "A task", vault=str(deck.root / "vault"))

            await asyncio.to_thread(deck.json, "daemon", "restart", "--force")
            await tell_all(me, "plain", puppet())  # Before any command has read a store of secrets.

            await me.do("session restart", session="named")
            await me.do("session stop", session="named")
            home = Housed(deck, "claude", next(Path(deck.folders.data, "boundaries").iterdir()).name)
            edit(home.servers, MARKERS["env"], BY_HAND)
            edit(home.instructions, "brief", f"brief with {MARKERS['key']}")
            assert len((await me.do("drift show", "reviewer"))[0]["entries"]) == 2
            await me.run("run", "hello", agent="reviewer")
            await me.do("drift resolve", "reviewer", "keep")

            await write_everything_out(me)
            await me.do("package install", deck.root / "reviewer.zip", yes=True, on_conflict="rename")
            failed = await read_everything(me)
    logs = contents(deck.folders.log)
    assert any(b"crashed" in held for held in logs.values())
    for path, held in (logs | {path: path.read_bytes() for path in Path(deck.folders.data).glob("*.db*")}).items():
        me.search(path.name, held.decode(errors="replace"))
    assert me.leaks == set()
    assert set(failed) == FAIL, failed
