import asyncio
import os

from ..boundaries.choosing import Wish
from ..boundaries.places import boundaries_folder
from ..commands.sessions import Starting
from ..commands.turns import (
    CancelTurn,
    DropQueued,
    EditQueued,
    ListCommands,
    ListSkills,
    PassCommand,
    PassSkill,
    Prompted,
    Prompting,
    PromptSession,
    Run,
    Sent,
    Waited,
    WaitSession,
)
from ..errors import Code, ForedeckError
from ..model.base import Page
from ..model.boundaries import RunPreview
from ..model.sessions import AgentCommand, Session, TurnResult
from ..runtimes.launch import runtime_of
from ..sessions.attachments import Attachment, mentioned_files
from ..sessions.live import LiveSession
from ..sessions.turn import Turn
from ..store import queries
from .call import Call, at_store
from .sessions import choices, new_session, preview_of

_COMMANDS_SECONDS = 2
_FOR_A_START = tuple(Starting.model_fields)


@at_store.of(Run)
async def run(request: Run, call: Call) -> TurnResult | RunPreview:
    wish = Wish.of(request, request.agent, request.model)
    if request.session is not None and (given := next((name for name in _FOR_A_START if getattr(request, name)), None)):
        message = f"--{given.replace('_', '-')} is for a new session, and cannot go with --session."
        raise ForedeckError(Code.VALIDATION, message, field=given)
    if request.preview:
        return await preview_of(wish, request.workspace, call)
    turn = Turn(request.text, await _attachments(request.attach, call), request.approve, request.unanswered)
    wanted = choices(request.model, request.mode)
    if request.trust:
        await call.trust(
            call.session(request.session).record.workspace if request.session else call.workspace(request.workspace)
        )
    if request.session is None:
        session = await new_session(call, wish, request.workspace, download=request.yes, chosen=wanted)
        session.stop_when_idle = True
    else:
        session = call.own_session(request.session)
        await session.link.require_no_drift()
        for key, value in wanted.items():
            await session.link.set_option(key, value)
    try:
        return await _play(call, session, turn, request.timeout)
    finally:
        session.cancel(turn)  # Nothing, unless the caller has gone.


@at_store.of(PromptSession)
async def prompt(request: PromptSession, call: Call) -> Sent:
    session = call.own_session(request.session)
    mentioned = mentioned_files(request.text, session.record.workspace) if request.mentions else []
    turn = Turn(request.text, await _attachments([*request.attach, *mentioned], call))
    if request.steer and (number := await session.steer(turn)):
        return Prompted(session_id=session.record.id, turn=number, steered=True)
    return await _send(call, session, turn, request)


@at_store.of(PassCommand)
async def pass_command(request: PassCommand, call: Call) -> Sent:
    session = call.own_session(request.session)
    name = _advertised(request.name, await agent_commands(call, session, wait=True), "command")
    return await _send(call, session, Turn(f"/{name} {request.input}".strip()), request)


@at_store.of(PassSkill)
async def pass_skill(request: PassSkill, call: Call) -> Sent:
    session = call.own_session(request.session)
    skills = [command for command in await agent_commands(call, session, wait=True) if command.is_skill]
    return await _send(
        call, session, Turn(f"/{_advertised(request.name, skills, 'skill')} {request.input}".strip()), request
    )


@at_store.of(ListCommands)
async def list_commands(request: ListCommands, call: Call) -> Page[AgentCommand]:
    return request.paged(await agent_commands(call, call.session(request.session), wait=True))


@at_store.of(ListSkills)
async def list_skills(request: ListSkills, call: Call) -> Page[AgentCommand]:
    commands = await agent_commands(call, call.session(request.session), wait=True)
    return request.paged([command for command in commands if command.is_skill])


@at_store.of(WaitSession)
async def wait(request: WaitSession, call: Call) -> Waited:
    session, around = call.session(request.session), call.around
    session_id = session.record.id

    def reached() -> bool:
        return not session.is_busy or (request.until == "proposal" and bool(around.inbox.of(session_id)))

    try:
        await call.showing(session_id, around.log.seq, asyncio.wait_for(session.until(reached), request.timeout))
    except TimeoutError:
        message = f"The session is still {session.record.state.replace('_', ' ')} after {request.timeout:g} seconds."
        raise ForedeckError(Code.TIMED_OUT, message, session_id=session_id) from None
    record, proposals = session.record, [waiting.proposal for waiting in around.inbox.of(session_id)]
    await around.log.flush()
    last = await around.database.run(
        queries.turn_result, session_id, await around.database.run(queries.last_turn, session_id)
    )
    return Waited(session=record, proposals=proposals, last_turn=last)


@at_store.of(CancelTurn)
async def cancel_turn(request: CancelTurn, call: Call) -> Session:
    session = call.session(request.session)
    running = session.journal.turn
    if request.all:
        session.cancel_all()
    elif request.turn is None and running:
        session.cancel(running)
    for turn in filter(None, (running, *session.queue)):
        if turn.number == request.turn:
            session.cancel(turn)
    return session.record


@at_store.of(EditQueued)
async def edit_queued(request: EditQueued, call: Call) -> Session:
    session = call.session(request.session)
    session.queued(request.turn).text = request.text
    session.journal.update()
    return session.record


@at_store.of(DropQueued)
async def drop_queued(request: DropQueued, call: Call) -> Session:
    session = call.session(request.session)
    session.cancel(session.queued(request.turn))
    return session.record


async def agent_commands(call: Call, session: LiveSession, *, wait: bool = False) -> list[AgentCommand]:
    """Agents list their commands a moment after a session opens, so a session that is new can be waited for."""
    record = session.record
    if wait and record.running and not record.turns:
        await session.link.client.updates.commands_within(_COMMANDS_SECONDS)
    await call.around.log.flush()
    roots = (record.workspace, call.caller.path("~"))
    folders = [os.path.join(root, folder) for root in roots for folder in runtime_of(record.program).skill_folders]
    if record.binding and not record.binding.shared_home and (home := (runtime := runtime_of(record.program)).home):
        boundary = boundaries_folder(call.around.folders, record.binding.uid, runtime.name)
        folders.append(home.places(home.moved_to(boundary)).skills)
    on_disk = {name for folder in folders if os.path.isdir(folder) for name in os.listdir(folder)}
    commands = await call.around.database.run(queries.commands, record.id)
    return [command.model_copy(update={"is_skill": True}) if command.id in on_disk else command for command in commands]


def _advertised(name: str, offered: list[AgentCommand], what: str) -> str:
    for command in offered:
        if name.removeprefix("/") in (command.id, command.id.lstrip("$")):
            return command.id
    message = f"The agent offers no {what} named {name}."
    raise ForedeckError(Code.VALIDATION, message, field="name", suggested_command=f"foredeck {what} list")


async def _attachments(paths: list[str], call: Call) -> list[Attachment]:
    return [await asyncio.to_thread(Attachment.read, call.caller.path(path)) for path in paths]


async def _send(call: Call, session: LiveSession, turn: Turn, how: Prompting) -> Sent:
    await session.link.require_no_drift()
    if not how.no_wait:
        return await _play(call, session, turn, how.timeout)
    _submit(call, session, turn, how.timeout)
    return Prompted(session_id=session.record.id, turn=turn.number)


def _submit(call: Call, session: LiveSession, turn: Turn, timeout: float | None) -> None:
    call.around.rules.all()  # Rules that cannot be read stop the prompt here, with the reason.
    call.sessions.get(session.record.id).submit(turn)
    if timeout:
        timer = asyncio.get_running_loop().call_later(timeout, session.cancel, turn, "timed_out")
        turn.ended.add_done_callback(lambda _: timer.cancel())


async def _play(call: Call, session: LiveSession, turn: Turn, timeout: float | None) -> TurnResult:
    """The stream begins with this prompt's own `turn_queued`, which tells a front end what to cancel."""
    since, session_id = call.around.log.seq, session.record.id
    _submit(call, session, turn, timeout)
    await call.showing(session_id, since, asyncio.wait([turn.ended]))
    if not call.caller.unattended:
        session.journal.update(unread=False)
    await call.around.log.flush()
    stored = await call.around.database.run(queries.turn_result, session_id, turn.number)
    result = stored or TurnResult(session_id=session_id, text="", **dict(turn.ended.result()))
    if result.outcome == "completed":
        return result
    raise as_error(result)


def as_error(result: TurnResult) -> ForedeckError:
    details = result.model_dump(mode="json", exclude={"error"})
    if result.error:
        return ForedeckError(Code(result.error.code), result.error.message, **{**result.error.details, **details})
    if result.outcome == "blocked":
        titles = "; ".join(rejection.title for rejection in result.rejected if rejection.decided_by == "unanswered")
        advice = "Allow more with --approve or a rule, or answer yourself with --unanswered wait."
        message = f"No one was there to answer: {titles}. {advice}" if titles else "The session is at its spending cap."
        return ForedeckError(Code.TURN_BLOCKED, message, **details)
    if result.outcome == "timed_out":
        return ForedeckError(Code.TIMED_OUT, "The turn ran past --timeout, and was cancelled.", **details)
    return ForedeckError(Code.CANCELLED, "The turn was cancelled.", **details)
