import asyncio
import re
from dataclasses import replace
from itertools import chain, count
from typing import TYPE_CHECKING

from pydantic import ValidationError

from ..background import finish_in_thread
from ..caller import BOARD_VARIABLE
from ..commands.base import Done
from ..commands.task_work import TakePost
from ..commands.teams import (
    WORKER_VARIABLE,
    CreateTeam,
    DeleteTeam,
    ListMessages,
    ListTeams,
    SendMessage,
    ShowTeam,
    StartOneWorker,
    StartTeam,
    StopTeam,
)
from ..crew.roster import Roster
from ..errors import Code, ForedeckError, needs_yes
from ..model.base import Page
from ..model.board import Message
from ..model.crew import Lineup, Member, Seat, Team
from ..model.phrases import comma_separated, some
from ..redaction import scrub
from ..runtimes.launch import anchor, runtime_of
from .call import Call, at_store
from .dispatch import Here, in_caller

if TYPE_CHECKING:
    from ..crew.shift import Opening, Shift

_PERSON = "the user"
"""No worker's id has a space, so no agent can sign as this."""


@at_store.of(CreateTeam)
async def create(request: CreateTeam, call: Call) -> Team:
    roster, name = Roster(call.around.folders), request.name
    seats = [_seat(written, call) for written in request.member]
    _require_stopped(call, name)
    if name in await asyncio.to_thread(roster.names) and not request.overwrite:
        hint = f"Replace the team {name}?"
        message = f"A team is already named {name}. Add --overwrite to replace it."
        raise ForedeckError(Code.TEAM_CONFLICT, message, field="overwrite", hint=hint)
    call.services.crews.shifts.pop(name, None)
    lineup = Lineup(members=seats, wip=request.wip, approve=request.approve, remote=request.remote)
    return await finish_in_thread(roster.save, name, lineup)


@at_store.of(ListTeams)
async def list_teams(request: ListTeams, call: Call) -> Page[Team]:
    saved = {team.id: team for team in await asyncio.to_thread(Roster(call.around.folders).all)}
    teams = saved | {name: shift.status() for name, shift in call.services.crews.shifts.items()}
    return request.paged(sorted(teams.values(), key=lambda team: (not team.running, team.id)))


@at_store.of(ShowTeam)
async def show(request: ShowTeam, call: Call) -> Team:
    shift = _shift(call, request.name)
    return shift.status() if shift else await asyncio.to_thread(Roster(call.around.folders).get, request.name)


@at_store.of(StartTeam)
async def start(request: StartTeam, call: Call) -> Team:
    team = await asyncio.to_thread(Roster(call.around.folders).get, request.name)
    workspace, shift = call.workspace(request.workspace), _shift(call, team.id)
    team = team.model_copy(update={"approve": request.approve or team.approve})
    if shift and shift.is_running and request.goal:
        running = shift.status()
        async with _board_for(call, request.vault, workspace) as board:
            if running.board != board.store.name or request.approve not in (None, running.approve):
                _require_stopped(call, team.id)
    else:
        shift = await _start(call, team, request.vault, workspace)
    if request.goal:
        await shift.take_goal(request.goal)
    return shift.status()


@at_store.of(StartOneWorker)
async def start_worker(request: StartOneWorker, call: Call) -> Team:
    post = await call.backend.call(TakePost(agent=request.agent, workspace=request.workspace))
    saved = await asyncio.to_thread(Roster(call.around.folders).names)
    if request.id and request.id.lower() in saved:
        raise ForedeckError(Code.TEAM_CONFLICT, f"A team is named {request.id}. Choose another id.", field="id")
    stem = "-".join(re.findall(r"[a-z0-9]+", runtime_of(post.agent).name.lower()))[:40] or "worker"
    taken = {*saved, *(name for name, shift in call.services.crews.shifts.items() if shift.is_running)}
    id = request.id or next(name for name in chain([stem], (f"{stem}-{n}" for n in count(2))) if name not in taken)
    member = Member(id=id, roles=comma_separated(request.role), agent=post.agent)
    team = Team(id=id, members=[member], approve=request.approve, remote=request.remote, saved=False)
    return (await _start(call, team, request.vault, post.workspace, request.model)).status()


@at_store.of(StopTeam)
async def stop(request: StopTeam, call: Call) -> Team:
    if not (shift := _shift(call, request.name)):
        return await show(ShowTeam(name=request.name), call)
    await shift.stop()
    _forget(call, shift)
    return shift.status()


@at_store.of(DeleteTeam)
async def delete(request: DeleteTeam, call: Call) -> Done:
    roster = Roster(call.around.folders)
    _require_stopped(call, request.name)
    name = await asyncio.to_thread(roster.known, request.name)
    if not request.yes:
        raise needs_yes(f"Delete the team {name}?", suggested_command=f"foredeck team delete {name} --yes")
    await finish_in_thread(roster.delete, name)
    call.services.crews.shifts.pop(name, None)
    return Done(message=f"Deleted the team {name}.")


@in_caller.of(SendMessage)
async def send(request: SendMessage, here: Here) -> Done:
    from ..board.location import open_board

    async with open_board(request.vault, here.caller, here.folders) as board:
        known = [worker.id for worker in await board.workers()]
        if request.to and request.to not in known:
            message = f"The board has no worker {request.to[:100]}. It has: {some(known, 50) or 'none'}."
            raise ForedeckError(Code.WORKER_NOT_FOUND, message, field="to", suggested_command="foredeck status")
        worker = here.caller.env.get(WORKER_VARIABLE)
        sender = _PERSON if not here.caller.is_agent else worker if worker and worker in known else "an agent"
        await board.send(sender, request.to or None, scrub(request.text))
    return Done(message=f"Sent to {request.to or 'everyone'}.")


@in_caller.of(ListMessages)
async def messages(request: ListMessages, here: Here) -> Page[Message]:
    from ..board.location import open_board

    async with open_board(request.vault, here.caller, here.folders) as board:
        found = await board.messages(here.caller.env.get(WORKER_VARIABLE), request.since)
    return Page[Message](items=found[-request.limit :], total=len(found))


async def _start(call: Call, team: Team, vault: str | None, workspace: str, model: str | None = None) -> "Shift":
    from ..crew.shift import Shift

    crews = call.services.crews
    _require_stopped(call, team.id)
    shift = crews.shifts[team.id.lower()] = Shift(team, crews.changed)
    try:
        opening = _board_for(call, vault, workspace)
        await shift.start(crews.lodging.backend(call.caller), opening, workspace, model)
    except BaseException:
        _forget(call, shift)
        await shift.stop()
        raise
    return shift


def _board_for(call: Call, vault: str | None, workspace: str) -> "Opening":
    """A board that was named is found from where the caller is, and the project's own from the workspace."""
    from ..board.location import open_board

    is_named = vault or call.caller.env.get(BOARD_VARIABLE)
    return open_board(vault, call.caller if is_named else replace(call.caller, cwd=workspace), call.around.folders)


def _shift(call: Call, name: str) -> "Shift | None":
    return call.services.crews.shifts.get(name.strip().lower())


def _forget(call: Call, shift: "Shift") -> None:
    crews = call.services.crews
    crews.shifts = {name: other for name, other in crews.shifts.items() if other is not shift}


def _require_stopped(call: Call, name: str) -> None:
    if (shift := _shift(call, name)) and shift.is_running:
        team = shift.status()
        message = f"{team.id} is running{f' in {team.workspace}' if team.workspace else ''}. Stop it first."
        raise ForedeckError(Code.TEAM_CONFLICT, message, suggested_command=f"foredeck team stop {team.id}")


def _seat(written: str, call: Call) -> Seat:
    role, _, agent = written.partition("=")
    try:
        seat = Seat(role=role, agent=agent.strip())
    except ValidationError:
        message = f"A member is ROLE=AGENT, such as coder=claude, where the role is one word; not {written[:80]!r}."
        raise ForedeckError(Code.VALIDATION, message, field="member") from None
    return seat.model_copy(update={"agent": anchor(seat.agent, call.caller.path("."))})
