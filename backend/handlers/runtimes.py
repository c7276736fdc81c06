import asyncio
from collections import Counter

from ..commands.daemon import ShowDaemon
from ..commands.runtimes import Doctor, DoctorReport, ListRuntimes, RuntimeCheck, ShowStatus, StatusReport
from ..commands.sessions import ListSessions
from ..errors import ForedeckError
from ..model.base import Page
from ..runtimes.listed import our_name
from ..runtimes.survey import survey
from .call import Call, at_store

_MOST_SESSIONS = 20


@at_store.of(ListRuntimes)
async def list_runtimes(request: ListRuntimes, call: Call) -> Page[RuntimeCheck]:
    return request.paged(await _survey(call))


@at_store.of(Doctor)
async def doctor(request: Doctor, call: Call) -> DoctorReport:
    from ..checkup.examination import Examination

    runtimes, lifetime = await _survey(call), call.services.lifetime
    daemon = lifetime.status() if lifetime.tcp else await call.backend.call(ShowDaemon())
    checks = await Examination(call.around, call.caller, call.backend).checks(
        runtimes, daemon, request.agent, request.vault
    )
    return DoctorReport(healthy=all(check.status != "error" for check in checks), checks=checks, runtimes=runtimes)


@at_store.of(ShowStatus)
async def status(request: ShowStatus, call: Call) -> StatusReport:
    from ..agents.overview import Overview
    from ..agents.store import Agents
    from ..board.location import board_status

    folders, issues, board = call.around.folders, list[str](), None
    agents, runtimes = await asyncio.to_thread(lambda: Overview(folders).summaries()), await _survey(call)
    sessions = (await call.backend.call(ListSessions())).items
    try:
        board = await board_status(request.vault, call.caller, folders)
    except (ForedeckError, OSError) as error:
        issues.append(ForedeckError.of(error).message)
    workers = board.workers if board else []
    if name := request.name and our_name(request.name):
        is_runtime, store = any(found.id == name for found in runtimes), Agents(folders)
        agents = [agent for agent in agents if agent.name == name or name in agent.runtimes]
        if not (agents or is_runtime):
            raise store.not_found(name)
        runtimes = [found for found in runtimes if found.id in ([name] if is_runtime else agents[0].runtimes)]
        used = {session.agent for session in sessions} | {worker.agent or "" for worker in workers}
        names = await asyncio.to_thread(lambda: {old for old in used if store.current_name(old) == name})
        sessions = [session for session in sessions if session.agent in names or session.runtime == name]
        workers = [worker for worker in workers if worker.agent in names]
    return StatusReport(
        agents=agents,
        runtimes=runtimes,
        sessions=[session for session in sessions if session.state != "stopped"][:_MOST_SESSIONS],
        session_counts=Counter(session.state for session in sessions),
        board=board and board.id,
        tasks=board.counts if board else {},
        workers=workers,
        issues=issues,
    )


async def _survey(call: Call) -> list[RuntimeCheck]:
    return await asyncio.to_thread(survey, call.caller.env, call.around.folders)
