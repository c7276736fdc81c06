import os
from pathlib import Path

import psutil

from foredeck.backend.commands import diagnose
from foredeck.backend.commands.base import build
from foredeck.backend.commands.cron import CreateJob, RunJob
from foredeck.backend.commands.history import SearchSessions
from foredeck.backend.commands.sessions import DeleteSession, StopSession
from foredeck.backend.commands.table import COMMANDS, under
from foredeck.backend.commands.watch import ShowState
from foredeck.backend.diagnosis.escape_hatch import reachable
from foredeck.backend.errors import Code, ForedeckError
from support.driver import Driver, failure


def stored(deck):
    """SQLite's `-shm` files are its readers' shared memory, and hold no data."""
    paths = (path for path in deck.root.rglob("*") if not path.name.endswith("-shm"))
    return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in paths}


def processes(deck):
    """Linux counts the page faults of children that have ended, so there a short-lived one shows too."""
    daemon = psutil.Process(deck.daemon_pid)
    reaped = Path(f"/proc/{daemon.pid}/stat").read_text().split()[10] if os.path.exists("/proc") else None
    return daemon.pid, sorted(child.pid for child in daemon.children(recursive=True)), reaped


async def test_no_diagnose_command_changes_a_byte_an_event_or_a_process(deck):
    deck.settings(checkpoint_days=0)
    async with deck.connect() as backend:
        crashed, stopped, waiting = [await Driver.start(backend) for _ in range(3)]
        await failure(crashed.prompt("cost 1 ; crash"))
        job = (await backend.call(CreateJob(name="ci", schedule="0 0 29 2 *", message="hi", session=stopped.id))).after
        await backend.call(RunJob(job_id=job.id, wait=True))
        await stopped.call(StopSession)
        await backend.call(build(COMMANDS["config providers create"], {"name": "ollama"}))
        await backend.call(build(COMMANDS["config mcp servers create"], {"name": "m", "command": ["touch", "ran"]}))
        await backend.call(build(COMMANDS["team create"], {"name": "web", "member": ["lead=claude"]}))
        await waiting.prompt("afterwards edit a.txt x")
        await waiting.proposal()
        await backend.call(SearchSessions(text="hi"))  # The index would otherwise catch up by itself, a little later.
        backend.caller.env["FOREDECK_CONVERSATION_ID"] = stopped.id
        commands = under("diagnose")
        given = {"conversation_id": "current", "path": "/health"}
        requests = [build(c, {name: given[name] for name in given.keys() & c.model_fields}) for c in commands]
        known = {"session": stopped.id, "conversation_id": stopped.id, "job_id": job.id, "id": 1}
        by_path = [
            f"/api/{path.replace(' ', '/')}?" + "&".join(f"{n}={known[n]}" for n in known.keys() & command.model_fields)
            for path, command in reachable().items()
        ]

        async def state():
            return await backend.call(ShowState()), processes(deck), stored(deck)

        before = await state()
        for request in requests:
            await backend.call(request)
        for path in by_path:
            try:
                await backend.call(diagnose.HttpGet(path=path))
            except ForedeckError as error:
                assert error.code != Code.INTERNAL_ERROR, path

        assert await state() == before
        assert len(commands) == 13 and not any(command.spec.writes for command in commands)

        await crashed.call(DeleteSession, yes=True)
        told = await backend.call(diagnose.TailLog(conversation_id=crashed.id, errors_only=True))
        assert sorted(entry.text.rpartition(": ")[2] for entry in told.entries) == [
            "RUNTIME_PROCESS_FAILURE, exit 3",
            "crashed",
        ]
        (run,) = (await backend.call(diagnose.TailLog(conversation_id=stopped.id, contains="JOB"))).entries
        assert run.text == f"job {job.id}: run 1 is done in session {stopped.id}"
