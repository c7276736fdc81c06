import asyncio
import os

from ..background import finish_in_thread
from ..commands.daemon import StopDaemon
from ..commands.runtimes import RuntimeCheck
from ..commands.setup import (
    Init,
    InitResult,
    RuntimeSetup,
    Setup,
    SetupResult,
    Uninstall,
    UninstallResult,
)
from ..daemon.start import store_locked
from ..errors import Code, ForedeckError
from ..files import take_lock
from ..folders import make_private
from ..runtimes.catalogue import RUNTIMES
from ..runtimes.programs import known_program
from ..runtimes.survey import survey
from .daemon import daemon_stop
from .dispatch import Here, in_caller

_LEAVING_SECONDS = 3


@in_caller.of(Init)
async def init(request: Init, here: Here) -> InitResult:
    from ..board.location import init_board

    made = await asyncio.to_thread(_make_folders, here)
    board = await init_board(request.vault, here.caller, here.folders)
    made += [board.id] * board.created
    return InitResult(root=here.folders.data, already_exists=not made, created_paths=made, vault=board.id)


@in_caller.of(Setup)
async def setup(request: Setup, here: Here) -> SetupResult:
    """What fails is reported, and the rest goes on."""
    folders, issues = here.folders, list[str]()
    only = request.runtime and known_program(request.runtime.lower(), folders, "runtime").runtime.name
    made = await asyncio.to_thread(_make_folders, here)
    try:
        done = await init(Init(vault=request.vault), here)
        made, vault = made + done.created_paths, done.vault
    except ForedeckError as error:
        issues, vault = [error.message], None
    found = [r for r in await asyncio.to_thread(survey, here.caller.env, folders) if only in (None, r.id)]
    runtimes = [await asyncio.to_thread(_take_in, runtime, request, here) for runtime in found]
    return SetupResult(
        init=InitResult(root=folders.data, already_exists=not made, created_paths=made, vault=vault),
        runtimes=runtimes,
        issues=issues,
        next_steps=_next_steps(runtimes),
    )


@in_caller.of(Uninstall)
async def uninstall(request: Uninstall, here: Here) -> UninstallResult:
    from ..checkup import removal

    folders, env, program = here.folders, here.caller.env, removal.how_to_remove_the_program()
    going, kept = await asyncio.to_thread(removal.take_stock, folders, env)
    if request.preview or not going:
        return UninstallResult(root=folders.data, removed=False, items=going, kept=kept, remove_program=program)
    if not request.yes:
        what = f"This stops the daemon and removes, for good: {'; '.join(item.id for item in going)}."
        raise ForedeckError(
            Code.MISSING_INPUT,
            f"{what} --preview lists the paths, and --yes goes on.",
            field="yes",
            hint=f"{what} Go ahead?",
            items=[item.model_dump() for item in going],
            kept=[item.model_dump() for item in kept],
        )
    await daemon_stop(StopDaemon(force=request.force), here)
    if not (lock := await asyncio.to_thread(take_lock, folders.store_lock, _LEAVING_SECONDS)):
        raise store_locked(folders)
    with lock:  # No daemon can start meanwhile.
        await finish_in_thread(removal.remove_all, folders, env)
    _, kept = await asyncio.to_thread(removal.take_stock, folders, env)
    stayed = {item.id for item in kept}
    gone = [
        item.model_copy(update={"paths": paths})
        for item in going
        if (paths := [p for p in item.paths if p not in stayed])
    ]
    return UninstallResult(root=folders.data, removed=True, items=gone, kept=kept, remove_program=program)


def _make_folders(here: Here) -> list[str]:
    return [make_private(folder) for folder in [f for f in dict.fromkeys(here.folders) if not os.path.isdir(f)]]


def _take_in(found: RuntimeCheck, request: Setup, here: Here) -> RuntimeSetup:
    from ..library.importing import bootstrap

    result = RuntimeSetup(**dict(found))
    if request.no_capabilities or not (found.available and found.id in RUNTIMES and RUNTIMES[found.id].home):
        return result
    try:
        return result.model_copy(update=dict(bootstrap(here.folders, here.caller.env, found.id)))
    except (ForedeckError, OSError) as error:
        return result.model_copy(update={"issues": [ForedeckError.of(error).message]})


def _next_steps(runtimes: list[RuntimeSetup]) -> list[str]:
    if not (ready := [found.id for found in runtimes if found.available and found.source != "bundled"]):
        return ["foredeck demo", "foredeck registry list", f"foredeck registry install {runtimes[0].id}"]
    return [
        "foredeck doctor",
        f"foredeck --agent {ready[0]}",
        f"foredeck agent create --name mine --runtime {ready[0]}",
    ]
