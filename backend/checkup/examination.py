"""All of `doctor`'s checks, in the order in which they are shown."""

import asyncio
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from ..acp import wire
from ..acp.agent import briefly
from ..adapter.base import Backend
from ..board.location import open_board
from ..caller import Caller
from ..commands.drift import ListDrift
from ..commands.lifetime import DaemonStatus
from ..commands.runtimes import Check, RuntimeCheck
from ..cron.jobs import Jobs
from ..errors import Code, ForedeckError
from ..runtimes.environment import unnested
from ..runtimes.launch import login_command, plan
from ..runtimes.programs import known_program
from ..sessions.surroundings import Surroundings
from . import installation, stored
from .allowances import check_allowances

_STARTS_AT_ONCE = 5


@dataclass(frozen=True)
class Examination:
    around: Surroundings
    caller: Caller
    backend: Backend

    async def checks(
        self, runtimes: Sequence[RuntimeCheck], daemon: DaemonStatus, agent: str | None, vault: str | None
    ) -> list[Check]:
        folders, caller, room = self.around.folders, self.caller, asyncio.Semaphore(_STARTS_AT_ONCE)
        installed = [found.id for found in runtimes if found.available and found.source != "bundled"]
        starts = (self._start(name, room) for name in (stored.runtimes_of(agent, folders) if agent else installed))
        jobs = await Jobs(folders.data).load()
        groups = await asyncio.gather(
            _group("folders", lambda: installation.check_folders(folders), "Only you can use them."),
            self._store(daemon),
            _group("git", lambda: [installation.check_git(caller.env)]),
            _group("files", lambda: stored.check_files(folders, caller)),
            _group("providers", lambda: stored.check_providers(folders)),
            _group("agents", lambda: stored.check_agents(folders, caller), "Nothing that they use is missing."),
            _group("teams", lambda: stored.check_teams(folders, caller)),
            _group("schedules", lambda: stored.check_jobs(jobs)),
            self._drift(),
            self._board(vault),
            _group("runtimes", lambda: _check_runtimes(runtimes, bool(installed or agent))),
            *starts,
            _group("asking", lambda: self._allowances(runtimes), "No setting of yours skips asking."),
        )
        checks = [check for group in groups for check in group]
        damage = {check.message for check in checks if check.id == "overrides"}  # Every runtime would repeat it.
        return [check for check in checks if check.id == "overrides" or check.message not in damage]

    async def _store(self, daemon: DaemonStatus) -> list[Check]:
        return [await installation.check_store(self.around.database), installation.check_daemon(daemon)]

    def _allowances(self, runtimes: Sequence[RuntimeCheck]) -> Iterator[Check]:
        """Also of a runtime that is not installed: --yes would start it with those settings."""
        for found in runtimes:
            with suppress(ForedeckError):  # Another check says what is wrong with it.
                program = known_program(found.id, self.around.folders, "agent")
                yield from check_allowances(program, self.caller.env) if found.enabled else ()

    async def _drift(self) -> list[Check]:
        checks: list[Check] = []
        for drift in (await self.backend.call(ListDrift())).items:
            changed = ", ".join(entry.field for entry in drift.entries)
            message = drift.problem or f"Its boundary for {drift.runtime} was changed by hand: {changed}."
            fix = f"foredeck drift show {drift.agent} --runtime {drift.runtime}"
            checks.append(Check(id=f"drift {drift.agent}", status="warning", message=message, fix=fix))
        return checks or [Check(id="drift", status="ok", message="No boundary was changed by hand.")]

    async def _board(self, vault: str | None) -> list[Check]:
        try:
            async with open_board(vault, self.caller, self.around.folders) as board:
                await board.tasks("pending")  # A damaged file is found by reading it.
                status, problems = await board.status(), await asyncio.to_thread(board.store.problems)
        except (ForedeckError, OSError) as error:
            return [stored.failed("board", ForedeckError.of(error), "Correct --vault or VAULT_PATH.")]
        faults = [(problem, "Correct the file, or remove it.") for problem in problems[:10]]
        faults += [
            (f"Worker {worker.id} is gone, and still has task {worker.task}.", "foredeck serve")
            for worker in status.workers
            if worker.task and not worker.alive
        ]
        warnings = [Check(id="board", status="warning", message=message, fix=fix) for message, fix in faults]
        return warnings or [Check(id="board", status="ok", message=status.id)]

    async def _start(self, agent: str, room: asyncio.Semaphore) -> list[Check]:
        """In the home folder: in a project, an agent would start that project's own servers."""
        around, name = self.around, agent
        try:
            launch = plan(agent, self.caller.path("~"), unnested(self.caller.env), around.folders)
            name = launch.runtime.name
            async with room, briefly(launch, around.children, around.settings.current().start_seconds) as started:
                if not started.hello.offers("auth", "status"):
                    await started.open_session("new", None)
                elif wire.dig(await started.call("auth/status"), "state") == "unauthenticated":
                    raise ForedeckError(Code.AUTH_REQUIRED, "")
        except ForedeckError as error:
            if error.code == Code.AUTH_REQUIRED:
                return [Check(id=name, status="warning", message="It needs a login.", fix=login_command(agent))]
            return [stored.failed(name, error, "Run its program by hand to see why, or install it again.")]
        version = started.hello.agent_info.get("version", "unknown")
        return [Check(id=name, status="ok", message=f"Version {version} answers.")]


async def _group(id: str, examine: Callable[[], Iterable[Check]], if_none: str | None = None) -> list[Check]:
    """One that cannot be made is a finding itself, and keeps no other from being made."""
    try:
        found = await asyncio.to_thread(lambda: list(examine()))
    except (ForedeckError, OSError) as error:
        return [stored.failed(id, ForedeckError.of(error), "Correct the file, or move it aside.")]
    return found or ([Check(id=id, status="ok", message=if_none)] if if_none else [])


def _check_runtimes(runtimes: Sequence[RuntimeCheck], has_one: bool) -> Iterator[Check]:
    """One that was never installed is no fault. One that was, or that the user has set up, should start."""
    if not has_one:
        yield Check(id="runtimes", status="warning", message="No agent is installed.", fix="foredeck registry list")
    for found in runtimes:
        if found.enabled and found.issues and (found.binary or not found.install_command):
            is_ours = found.source in ("registry", None)
            fix = f"registry install {found.id} --force" if is_ours else f"agent status --agent {found.id}"
            yield Check(id=found.id, status="error", message=" ".join(found.issues), fix=f"foredeck {fix}")
