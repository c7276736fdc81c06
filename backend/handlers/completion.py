import asyncio
import os

from ..commands.base import build
from ..commands.completion import Candidate, Complete
from ..commands.table import COMMANDS
from ..errors import ForedeckError
from ..model.base import Page
from ..model.phrases import headline
from ..model.settings import Settings
from ..model.views import by_urgency
from ..runtimes.programs import runtime_names
from ..sessions.live import LiveSession
from ..store import queries
from ..workspace.file_index import matching_files
from .call import Call, at_store
from .turns import agent_commands

_LISTS: dict[str, tuple[str, dict[str, object], str, str]] = {
    "named_agent": ("agent list", {}, "name", "gist"),
    "library_skill": ("config skills list", {}, "name", "description"),
    "server": ("config mcp servers list", {}, "name", "description"),
    "package": ("package list", {}, "name", "description"),
    "registry": ("registry list", {"offline": True}, "id", "name"),
    "provider": ("config providers list", {}, "name", "base_url"),
    "job": ("config cron jobs list", {}, "id", "name"),
    "task": ("board", {"limit": 100}, "id", "description"),
    "worker": ("board", {}, "id", "agent"),
    "team": ("team list", {}, "id", "goal"),
}
"""For each source: the command that lists it, its request, and the fields that give the value and its help."""


@at_store.of(Complete)
async def complete(request: Complete, call: Call) -> Page[Candidate]:
    if request.source == "file":
        session = _session(request, call)
        workspace = session.record.workspace if session and not request.workspace else call.workspace(request.workspace)
        found = [Candidate(id=path) for path in await matching_files(workspace, request.text, request.limit)]
    elif request.source == "path":
        found = [Candidate(id=path) for path in await asyncio.to_thread(_paths, request.text, call)]
    else:
        typed = request.text.casefold()
        values = [(id, help) for id, help in await _values(request, call) if typed in f"{id} {help}".casefold()]
        values.sort(key=lambda value: not value[0].casefold().startswith(typed))
        found = [Candidate(id=id, help=help) for id, help in values]
    return Page[Candidate](items=found[: request.limit], total=len(found))


async def _values(request: Complete, call: Call) -> list[tuple[str, str]]:
    match request.source:
        case "agent":
            return await _listed("named_agent", call) + await _values(
                request.model_copy(update={"source": "runtime"}), call
            )
        case "runtime":
            return [*(await asyncio.to_thread(runtime_names, call.around.folders)).items()]
        case source if source in _LISTS:
            return await _listed(source, call)
        case "session":
            records = sorted((session.record for session in call.sessions.by_id.values()), key=by_urgency)
            return [
                (r.name or r.id, " · ".join(filter(None, (r.state.replace("_", " "), r.runtime, r.title))))
                for r in records
            ]
        case "proposal":
            return [(str(id), waiting.proposal.title) for id, waiting in call.around.inbox.waiting.items()]
        case "rule":
            return [(r.id, f"{r.effect} {r.command or r.path or r.tool or r.kind}") for r in call.around.rules.all()]
        case "terminal" if not call.caller.is_agent:
            return [(t.name or t.id, f"{t.state} · {t.command}") for t in call.services.terminals.records()]
        case "forward" if not call.caller.is_agent:
            return [(str(port), f"to {relay.remote_port}") for port, relay in call.services.forwards.by_port.items()]
        case "setting":
            return [(name, field.description or "") for name, field in Settings.model_fields.items()]
        case _:
            session = _session(request, call)
            return await _of_session(request, call, session) if session else []


async def _listed(source: str, call: Call) -> list[tuple[str, str]]:
    path, fields, value, about = _LISTS[source]
    try:
        listed = await call.backend.call(build(COMMANDS[path], fields))
    except ForedeckError:
        return []
    records = getattr(listed, {"worker": "workers", "task": "cards"}.get(source, "items"))
    return [(str(getattr(record, value)), headline(str(getattr(record, about) or ""))) for record in records]


async def _of_session(request: Complete, call: Call, session: LiveSession) -> list[tuple[str, str]]:
    if request.source in ("command", "skill"):
        commands = await agent_commands(call, session)
        return [(c.id, c.description) for c in commands if c.is_skill or request.source == "command"]
    options = await call.around.database.run(queries.options, session.record.id)
    if request.source == "option":
        return [(option.id, option.name) for option in options]
    option = next((option for option in options if option.category == request.source), None)
    return [(choice.id, choice.description or choice.name) for choice in option.choices] if option else []


def _session(request: Complete, call: Call) -> LiveSession | None:
    """For an agent, its latest session that got as far as listing what it offers."""
    if request.agent and not request.session:
        sessions = (s for s in call.sessions.by_id.values() if s.record.agent == request.agent and s.record.remote_id)
        return max(sessions, key=lambda session: session.record.created_at, default=None)
    try:
        return call.session(request.session)
    except ForedeckError:
        return None


def _paths(typed: str, call: Call) -> list[str]:
    folder, start = os.path.split(typed)
    try:
        entries = [entry for entry in os.scandir(call.caller.path(folder or ".")) if entry.name.startswith(start)]
    except OSError:
        return []
    shown = (entry for entry in entries if (start or not entry.name.startswith(".")) and entry.name.isprintable())
    return sorted(os.path.join(folder, entry.name) + "/" * entry.is_dir() for entry in shown)
