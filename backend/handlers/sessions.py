import asyncio
from dataclasses import replace
from typing import Any

from ..acp.agent import briefly
from ..background import finish_in_thread
from ..boundaries.choosing import Wish, wish_of
from ..boundaries.start import fit_out
from ..commands.base import Done
from ..commands.sessions import (
    ConfigOption,
    CreateSession,
    DeleteSession,
    ListSessions,
    MarkRead,
    PreviewStart,
    RenameSession,
    RestartSession,
    SessionMode,
    SessionModel,
    SetPolicy,
    ShowSession,
    StopSession,
    UseSession,
)
from ..errors import Code, ForedeckError, needs_flag, needs_yes
from ..model.base import Page
from ..model.boundaries import RunPreview
from ..model.sessions import Option, Session
from ..model.views import SessionSnapshot, by_urgency
from ..paths import is_within
from ..sessions.in_worktree import check_nothing_is_lost, move_to_worktree
from ..sessions.live import LiveSession
from ..store import queries
from .call import Call, at_store


async def new_session(
    call: Call, agent: Wish | str | None, workspace: str | None, *, download: bool, **fields: Any
) -> LiveSession:
    """Recorded, with its agent found and its boundary written, but not yet started."""
    settings, folder = call.around.settings.read(), call.workspace(workspace)
    call.around.rules.all()
    given = {name: value for name, value in fields.items() if value is not None}
    options, wish = dict(given.get("chosen", {})), agent if isinstance(agent, Wish) else Wish(agent)
    chosen, launch = await call.plan(replace(wish, model=options.get("model") or wish.model), folder, download=download)
    call.sessions.check_name(fields.get("name"))  # Before any drift is settled.
    start = await finish_in_thread(fit_out, chosen, launch, call.around.folders)
    given["chosen"] = call.context.chosen | choices(chosen.agent and chosen.agent.model, None) | options
    if start.wired:  # The runtime starts on the provider's model, and may have another name for it.
        given["chosen"].pop("model", None)
    if binding := chosen.binding:
        given["binding"] = binding.model_copy(update={"kept": start.kept})
    defaults = {"approve": settings.approve, "spending_cap": settings.spending_cap or None}
    session = call.sessions.create(
        agent=chosen.name, runtime=launch.runtime.name, workspace=folder, **(defaults | given)
    )
    session.link.adopt(call.caller, launch)
    session.link.fitting.note(start)
    return session


async def preview_of(wish: Wish, workspace: str | None, call: Call) -> RunPreview:
    from ..boundaries.preview import preview

    chosen, env = await call.choose(wish, folder := call.workspace(workspace))
    return await asyncio.to_thread(preview, chosen, folder, call.sessions.home_of(folder), env, call.around.folders)


@at_store.of(PreviewStart)
async def preview_start(request: PreviewStart, call: Call) -> RunPreview:
    return await preview_of(Wish.of(request, request.agent, request.model), request.workspace, call)


def choices(model: str | None, mode: str | None) -> dict[str, str]:
    return {key: value for key, value in (("model", model), ("mode", mode)) if value is not None}


@at_store.of(CreateSession)
async def create(request: CreateSession, call: Call) -> Session | RunPreview:
    if request.startup == "new" and request.source:
        raise ForedeckError(Code.VALIDATION, "--source goes with --startup load, resume or fork.", field="source")
    if request.startup != "new" and not request.source:
        about = f"The conversation to {request.startup}."
        raise needs_flag("source", about, suggested_command="foredeck session remote-sessions")
    if (request.setup or request.carry) and not request.worktree:
        raise ForedeckError(Code.VALIDATION, "--setup and --carry go with --worktree.", field="worktree")
    parent, wish = _parent(request, call), Wish.of(request, request.agent, request.model)
    workspace = request.workspace or (parent and parent.workspace)
    if parent:
        inherited = await asyncio.to_thread(wish_of, parent, call.around.folders)
        wish = replace(inherited, drift=request.drift, seen=request.seen)
    if request.preview:
        return await preview_of(wish, workspace, call)
    if request.trust:
        await call.trust(call.workspace(workspace))
    session = await new_session(
        call,
        wish,
        workspace,
        download=request.yes,
        name=request.name,
        title=request.title or (parent and parent.title),
        keeps_title=bool(request.title),
        origin=request.origin,
        servers=request.servers,
        approve=request.approve,
        unanswered=request.unanswered,
        chosen={**(parent.chosen if parent else {}), **choices(request.model, request.mode)},
    )
    if request.worktree:
        try:
            await move_to_worktree(session, request.setup, request.carry, call.caller)
        except BaseException:
            call.around.background.start(call.sessions.delete(session))
            raise
    session.link.opening = (request.startup, parent.remote_id if parent else request.source)
    if request.startup != "new":
        verb = {"load": "Loaded", "resume": "Resumed", "fork": "Forked"}[request.startup]
        session.journal.notice("info", f"{verb} from {parent.label if parent else request.source}.")
    if request.no_wait:
        session.link.start()
        return session.record
    try:
        await session.link.wake()
    except BaseException:
        if not session.record.turns:
            call.around.background.start(call.sessions.delete(session))
        raise
    return session.record


def _parent(request: CreateSession, call: Call) -> Session | None:
    """The session of ours that --source names, if it does."""
    if not request.source:
        return None
    held = (session for session in call.sessions.by_id.values() if session.record.remote_id == request.source)
    if not (session := call.sessions.named(request.source) or next(held, None)):
        return None
    record = session.record
    if request.startup != "fork":  # Two processes would write to one conversation.
        message = f"The session {record.id} already holds that conversation; prompt it, or fork it."
        suggestion = f"foredeck session use {record.id}"
        raise ForedeckError(
            Code.SESSION_CONFLICT, message, field="source", session_id=record.id, suggested_command=suggestion
        )
    if not record.has_context:
        raise ForedeckError(Code.VALIDATION, f"{record.label} has no conversation to fork yet.", field="source")
    return record


@at_store.of(ListSessions)
async def list_sessions(request: ListSessions, call: Call) -> Page[Session]:
    folder = call.caller.path(request.workspace) if request.workspace else "/"
    records = (session.record for session in call.sessions.by_id.values())
    wanted = (r for r in records if is_within(r.home, folder) and not (request.live and r.state == "stopped"))
    return request.paged(sorted(wanted, key=by_urgency))


@at_store.of(UseSession)
async def use(request: UseSession, call: Call) -> Session:
    record = call.sessions.get(request.session).record
    call.services.contexts.update(call.caller.path("."), session=record.id)
    return record


@at_store.of(ShowSession)
async def show(request: ShowSession, call: Call) -> SessionSnapshot:
    session_id = call.session(request.session).record.id
    await call.around.log.flush()
    if not (snapshot := await call.around.database.run(queries.snapshot, session_id, request.limit, request.before)):
        raise ForedeckError(Code.SESSION_NOT_FOUND, f"The session {session_id} has just been deleted.", field="session")
    return snapshot


@at_store.of(MarkRead)
async def mark_read(request: MarkRead, call: Call) -> Session:
    session = call.session(request.session)
    session.journal.update(unread=False)
    return session.record


@at_store.of(StopSession)
async def stop(request: StopSession, call: Call) -> Session:
    session = call.session(request.session)
    await session.stop()
    return session.record


@at_store.of(RestartSession)
async def restart(request: RestartSession, call: Call) -> Session:
    session = call.own_session(request.session)
    await session.stop(for_good=False)
    await session.link.require_no_drift()
    await session.link.wake()
    return session.record


@at_store.of(RenameSession)
async def rename(request: RenameSession, call: Call) -> Session:
    session = call.session(request.session)
    call.sessions.check_name(request.name, session)
    session.journal.update(name=request.name)
    if (agent := session.link.agent) and agent.offers("title"):
        call.around.background.start(
            agent.call("session/set_title", sessionId=session.record.remote_id, title=request.name)
        )
    return session.record


@at_store.of(DeleteSession)
async def delete(request: DeleteSession, call: Call) -> Done:
    session = call.own_session(request.session)
    record = session.record
    if not request.yes:
        question = f"Delete {record.label} and its transcript{', worktree and branch' if record.worktree else ''}?"
        raise needs_yes(question, suggested_command=f"foredeck session delete --session {record.id} --yes")
    if record.worktree and not request.force:
        await session.stop()  # So that nothing is added after the list is made.
        await check_nothing_is_lost(session, call.sessions)
    if request.remote and record.has_context:
        async with briefly(
            await session.link.launch("keep"), call.around.children, call.around.settings.read().start_seconds
        ) as agent:
            agent.require("delete")
            await session.stop()
            await agent.call("session/delete", sessionId=record.remote_id)
    call.around.rules.remove_where(lambda rule: rule.session == record.id)
    call.services.contexts.forget_session(record.id, record.name)
    await call.sessions.delete(session)
    await call.services.search.forget_deleted()
    return Done(message=f"Deleted {record.label}.")


@at_store.of(SetPolicy)
async def set_policy(request: SetPolicy, call: Call) -> Session:
    session = call.session(request.session)
    changes = request.model_dump(exclude={"session"}, exclude_none=True)
    if changes.get("spending_cap") == 0:
        changes["spending_cap"] = None
    for turn in filter(None, (session.journal.turn, *session.queue)):  # The person's latest word holds from now.
        turn.approve = None if request.approve else turn.approve
        turn.unanswered = None if request.unanswered else turn.unanswered
    session.journal.update(**changes)
    call.around.inbox.reconsider()
    return session.record


@at_store.of(SessionMode)
async def mode(request: SessionMode, call: Call) -> Option:
    return await _option(call.own_session(request.session), "mode", request.value)


@at_store.of(SessionModel)
async def model(request: SessionModel, call: Call) -> Option:
    return await _option(call.own_session(request.session), "model", request.value)


@at_store.of(ConfigOption)
async def config_option(request: ConfigOption, call: Call) -> Page[Option]:
    session = call.own_session(request.session)
    if request.id is None:
        return request.paged((await session.link.options()).all)
    return request.paged([await _option(session, request.id, request.value)])


async def _option(session: LiveSession, key: str, value: str | None) -> Option:
    return (await session.link.options()).require(key) if value is None else await session.link.set_option(key, value)
