import os
from datetime import datetime

from ..board.location import init_board, open_board
from ..board.store import log_of
from ..commands.base import Done
from ..commands.workers import BoardCopied, CopyBoard, ReadLog, RunUpkeep, RunWorker, WorkerLog
from ..errors import Code, ForedeckError, missing
from ..model.board import Worker
from ..model.events import Logged, Progress
from ..model.phrases import comma_separated, some
from ..redaction import remember, secrets_in
from .dispatch import Here, in_caller

_LOG_POLL_SECONDS = 0.2


@in_caller.of(RunWorker)
async def run_worker(request: RunWorker, here: Here) -> Done:
    from ..board.shell import ShellExecutor
    from ..board.worker import WorkerLoop

    _check_executor(request)
    if not os.path.isdir(workspace := here.caller.path(request.workspace or ".")):
        raise ForedeckError(Code.VALIDATION, f"{workspace} is not a folder.", field="workspace")
    remember(secrets_in(here.caller.env))
    worker = Worker(id=request.id, capabilities=comma_separated(request.capabilities), agent=request.agent)

    async def show(text: str) -> None:
        await here.tell(Logged(worker=request.id, text=text))

    async with open_board(request.vault, here.caller, here.folders) as board:
        if request.exec:
            executor = ShellExecutor(request.exec, workspace, here.caller.env)
        else:
            from ..crew.executor import agent_executor

            executor = await agent_executor(
                here.backend,
                board,
                request.agent,
                workspace=workspace,
                approve=request.approve,
                model=request.model,
                remote=request.remote,
            )
        await WorkerLoop(board, worker, executor, request.poll, request.lease, on_log=show).run()


def _check_executor(request: RunWorker) -> None:
    if not (request.exec or "").strip() and not request.agent:
        raise missing("Say what does the tasks: --exec COMMAND or --agent NAME.", "exec")
    if request.exec and (extra := next((n for n in ("agent", "approve", "model", "remote") if getattr(request, n)), 0)):
        raise ForedeckError(Code.VALIDATION, f"--{extra} does not go with --exec.", field=extra)


@in_caller.of(RunUpkeep)
async def run_upkeep(request: RunUpkeep, here: Here) -> Done:
    from ..board.upkeep import Upkeep

    async def say(text: str) -> None:
        stamp = f"{datetime.now():%Y-%m-%d %H:%M:%S}"
        await here.tell(*(Logged(worker="", text=f"{stamp} {line}") for line in text.split("\n")))

    async with open_board(request.vault, here.caller, here.folders) as board:
        await say(f"looking after {board.store.name}, every {request.recovery_interval:g}s")
        await Upkeep(board).run(request.recovery_interval, say)


@in_caller.of(ReadLog)
async def read_log(request: ReadLog, here: Here) -> WorkerLog:
    id = request.worker
    async with open_board(request.vault, here.caller, here.folders) as board:
        last = await board.last_lines(log_of(id), max(1, request.lines))
        if not last and id not in (known := [worker.id for worker in await board.workers()]):
            message = f"No worker {id} has run on this board." + f" There are: {some(known, 20)}." * bool(known)
            raise ForedeckError(Code.WORKER_NOT_FOUND, message, field="worker", suggested_command="foredeck board")
        text = "\n".join(line.text for line in last) if request.lines else ""
        if not (request.follow and here.on_events):
            return WorkerLog(id=id, text=text)
        await here.on_events([Logged(worker=id, text=text)] if text else [])
        async for batch in board.lines(log_of(id), last[-1].cursor if last else 0, _LOG_POLL_SECONDS):
            await here.on_events([Logged(worker=id, text="\n".join(line.text for line in batch))])
        return WorkerLog(id=id, text="")


@in_caller.of(CopyBoard)
async def copy(request: CopyBoard, here: Here) -> BoardCopied:
    from ..board.copying import copy_board

    async def progress(done: int, total: int) -> None:
        await here.tell(Progress(text="Copying tasks", done=done, total=total))

    async with open_board(request.vault, here.caller, here.folders) as source:
        if busy := [worker.id for worker in await source.workers() if worker.alive]:
            message = f"Stop the board's workers first, or the copy would miss their work: {', '.join(busy)}."
            raise ForedeckError(Code.WORKER_CONFLICT, message, workers=busy)
        await init_board(request.target, here.caller, here.folders)
        async with open_board(request.target, here.caller, here.folders) as target:
            count = await copy_board(source, target, progress)
            return BoardCopied(id=target.store.name, source=source.store.name, tasks=count)
