import asyncio
import json
import time

from ..background import happens
from ..board.location import open_board
from ..board.store import TRAIL, trail_events
from ..commands.base import Done
from ..commands.tasks import (
    CancelTask,
    CreateTask,
    EditTask,
    ListTasks,
    RetryTask,
    ShowBoard,
    ShowTask,
    TaskStory,
    TraceTask,
    WatchBoard,
)
from ..errors import Code, ForedeckError
from ..model.base import Page
from ..model.board import BoardSnapshot, BoardStatus, Card, Column
from ..model.events import BoardChanged, BoardShown
from ..model.phrases import comma_separated
from .dispatch import Here, in_caller

_POLL_SECONDS, _LONGEST_POLL_SECONDS, _POLL_PER_LOOK = 3, 20, 100
"""A worker's death rings no bell. A large board is polled more seldom, so that an idle one costs next to nothing."""
_TRACED_LINES = 10_000
"""The trail has no index, so a task's story is looked for only this far back."""
_LEAST_REST_SECONDS, _REST_PER_LOOK = 0.05, 4


@in_caller.of(CreateTask)
async def create(request: CreateTask, here: Here) -> Card:
    async with open_board(request.vault, here.caller, here.folders) as board:
        task = await board.create(
            request.description,
            role=request.role,
            priority=request.priority,
            metadata=request.metadata,
            after=comma_separated(request.after),
            check=request.check,
        )
        return await board.card(task)


@in_caller.of(ListTasks)
async def list_tasks(request: ListTasks, here: Here) -> Page[Card]:
    columns: list[Column] = (
        ["review", "done"] if request.status == "done" else [request.status] if request.status else []
    )
    worker, role = request.worker or request.agent, request.role
    async with open_board(request.vault, here.caller, here.folders) as board:
        page = request.paged(
            [
                task
                for task in await board.tasks(*columns)
                if worker in (None, task.agent) and (role is None or role.lower() == task.role.lower())
            ]
        )
        cards = await board.cards(page.items)
    return Page[Card](items=cards, total=page.total, page=page.page, page_size=page.page_size)


@in_caller.of(ShowTask)
async def show(request: ShowTask, here: Here) -> Card:
    async with open_board(request.vault, here.caller, here.folders) as board:
        return await board.card(await board.get(request.id))


@in_caller.of(TraceTask)
async def trace(request: TraceTask, here: Here) -> TaskStory:
    async with open_board(request.vault, here.caller, here.folders) as board:
        card, lines = await board.card(await board.get(request.id)), await board.last_lines(TRAIL, _TRACED_LINES)
    quoted = json.dumps(card.id, ensure_ascii=False)
    near = trail_events([line for line in lines if quoted in line.text])
    return TaskStory(id=card.id, card=card, trail=[event for event in near if event.task == card.id])


@in_caller.of(EditTask)
async def edit(request: EditTask, here: Here) -> Card:
    changes = request.model_dump(include={"description", "role", "priority", "check"}, exclude_none=True)
    changes |= {"check": None} if request.check == "" else {}
    changes |= {"after": comma_separated(request.after)} if request.after else {}
    if not changes:
        message = "Say what to change: --description, --role, --priority, --after or --check."
        raise ForedeckError(Code.MISSING_INPUT, message, hint=message, suggested_command="foredeck task edit --help")
    async with open_board(request.vault, here.caller, here.folders) as board:
        return await board.card(await board.edit(request.id, **changes))


@in_caller.of(RetryTask)
async def retry(request: RetryTask, here: Here) -> Card:
    async with open_board(request.vault, here.caller, here.folders) as board:
        return await board.card(await board.retry(request.id))


@in_caller.of(CancelTask)
async def cancel(request: CancelTask, here: Here) -> Card:
    async with open_board(request.vault, here.caller, here.folders) as board:
        return await board.card(await board.cancel(request.id, request.reason))


@in_caller.of(ShowBoard)
async def show_board(request: ShowBoard, here: Here) -> BoardSnapshot:
    async with open_board(request.vault, here.caller, here.folders) as board:
        return await board.snapshot(request.limit)


@in_caller.of(WatchBoard)
async def watch(request: WatchBoard, here: Here) -> Done:
    send = here.require_stream("Changes")
    async with open_board(request.vault, here.caller, here.folders) as board:
        shown = await board.snapshot(request.limit)
        await send([BoardShown(board=shown)])
        cost = 0.0
        with board.bell() as bell:
            while True:
                await happens(bell, min(max(_POLL_SECONDS, cost * _POLL_PER_LOOK), _LONGEST_POLL_SECONDS))
                bell.clear()
                began = time.monotonic()
                try:
                    latest = await board.snapshot(request.limit)
                except ForedeckError as error:
                    if error.code != Code.BOARD_UNAVAILABLE:
                        raise
                    latest = shown.model_copy(update={"problems": [error.message]})
                cost = time.monotonic() - began
                if latest != shown:
                    await send([_difference(shown, latest)])
                    shown = latest
                await asyncio.sleep(max(_LEAST_REST_SECONDS, cost * _REST_PER_LOOK))


def _difference(before: BoardSnapshot, after: BoardSnapshot) -> BoardChanged:
    held = {card.id: card for card in before.cards}
    return BoardChanged(
        status=BoardStatus(id=after.id, counts=after.counts, workers=after.workers),
        cards=[card for card in after.cards if held.get(card.id) != card],
        order=[card.id for card in after.cards],
        problems=after.problems,
    )
