import socket

from foredeck.backend.board.location import open_board
from foredeck.backend.errors import Code
from foredeck.backend.model.base import now
from foredeck.backend.model.board import Worker
from support.scenes import case, simple, tour

simple(Code.TASK_NOT_FOUND, "task", "show", "9")
simple(Code.WORKER_NOT_FOUND, "logs", "nobody")
simple(Code.BOARD_UNAVAILABLE, "task", "list", "--vault", "nowhere")


async def enrol(deck, **fields):
    async with open_board(None, deck.caller, deck.folders) as board:
        board.store.put_worker(Worker(id="w", host=f"not-{socket.gethostname()}", heartbeat_at=now(), **fields))
        await board.log("w", "a line")


@case(Code.TASK_WRONG_STATE)
async def retrying_a_pending_task(cli, **_):
    await cli("task", "create", "a")
    return "task", "retry", "1"


@case(Code.TASK_CYCLE)
async def waiting_for_itself(cli, **_):
    await cli("task", "create", "a")
    return "task", "edit", "1", "--after", "1"


@case(Code.WORKER_CONFLICT)
async def copying_under_a_worker(deck, **_):
    await enrol(deck)
    return "vault", "copy", "copy"


@tour("tasks", "workers", skips=("watch-board", "worker", "run-worker", "serve", "run-upkeep"))
async def a_board(check, deck, **_):
    await enrol(deck, stopped=True)
    first = (await check("task create", "Mend it"))["id"]
    assert (await check("task show", first))["description"] == "Mend it"
    assert (await check("task edit", first, "--priority", "high"))["priority"] == "high"
    assert (await check("task list"))[0]["id"] == first
    assert (await check("board"))["workers"][0]["id"] == "w"
    assert (await check("logs", "w"))["text"] == "a line"
    assert (await check("task cancel", first))["status"] == "failed"
    assert (await check("task retry", first))["status"] == "pending"
    assert (await check("vault copy", "copy"))["tasks"] >= 1
