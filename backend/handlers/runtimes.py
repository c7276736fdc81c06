import asyncio
import os
from sqlite3 import Connection

from ..acp import wire
from ..acp.agent import briefly
from ..commands.runtimes import Check, Doctor, DoctorReport, ListRuntimes, RuntimeCheck
from ..errors import Code, ForedeckError
from ..model.base import Page
from ..processes.scrub import unnested
from ..runtimes.launch import find_program, login_command, plan
from ..runtimes.survey import survey
from .call import Call, at_store


@at_store.of(ListRuntimes)
async def list_runtimes(request: ListRuntimes, call: Call) -> Page[RuntimeCheck]:
    return request.paged(await asyncio.to_thread(survey, call.caller.env, call.around.folders))


@at_store.of(Doctor)
async def doctor(request: Doctor, call: Call) -> DoctorReport:
    runtimes = await asyncio.to_thread(survey, call.caller.env, call.around.folders)
    installed = [found.id for found in runtimes if found.available and found.source != "bundled"]
    checks = [await _check_store(call), *_check_files(call), _check_git(call)]
    if not (installed or request.agent):
        checks.append(
            Check(id="runtimes", status="warning", message="No agent is installed.", fix="foredeck runtime list")
        )
    checks += await asyncio.gather(
        *(_start(agent, call) for agent in ([request.agent] if request.agent else installed))
    )
    return DoctorReport(healthy=all(check.status != "error" for check in checks), checks=checks, runtimes=runtimes)


async def _check_store(call: Call) -> Check:
    def examine(db: Connection) -> str:
        return db.execute("PRAGMA quick_check(1)").fetchone()[0]

    path = call.around.database.path
    if (found := await call.around.database.run(examine)) != "ok":
        return Check(
            id="store", status="error", message=f"{path} is damaged: {found}", fix="Stop the daemon and move it aside."
        )
    if os.stat(path).st_mode & 0o077:
        return Check(id="store", status="warning", message=f"Other users can read {path}.", fix=f"chmod 600 {path}")
    return Check(id="store", status="ok", message=path)


def _check_files(call: Call) -> list[Check]:
    checks: list[Check] = []
    for name, read in (("settings", call.around.settings.read), ("rules", call.around.rules.all)):
        try:
            read()
            checks.append(Check(id=name, status="ok", message="Valid."))
        except ForedeckError as error:
            checks.append(Check(id=name, status="error", message=error.message, fix="Correct the file."))
    return checks


def _check_git(call: Call) -> Check:
    if git := find_program("git", call.caller.env):
        return Check(id="git", status="ok", message=git)
    return Check(
        id="git", status="warning", message="git is not on PATH; file completion needs it.", fix="Install git."
    )


async def _start(agent: str, call: Call) -> Check:
    """In the home folder: in a project, an agent would start that project's own servers."""
    around, name = call.around, agent
    try:
        launch = plan(agent, call.caller.path("~"), unnested(call.caller.env), around.folders)
        name = launch.runtime.name
        async with briefly(launch, around.children, around.settings.current().start_seconds) as started:
            if not started.hello.offers("auth", "status"):
                await started.open_session("new", None)
            elif wire.dig(await started.call("auth/status"), "state") == "unauthenticated":
                raise ForedeckError(Code.AUTH_REQUIRED, "")
    except ForedeckError as error:
        if error.code == Code.AUTH_REQUIRED:
            return Check(id=name, status="warning", message="It needs a login.", fix=login_command(agent))
        return Check(id=name, status="error", message=error.message, fix=error.details.get("suggested_command"))
    return Check(id=name, status="ok", message=f"Version {started.hello.agent_info.get('version', 'unknown')} answers.")
