from collections.abc import Mapping

from ..acp.agent import Agent, briefly
from ..background import finish_in_thread
from ..boundaries.choosing import Wish
from ..boundaries.start import fit_out
from ..commands.accounts import Authenticate, ListRemoteSessions, Login, LoginMethod, RemoteSession, TerminalLogin
from ..errors import Code, ForedeckError
from ..model.base import Page
from ..runtimes.launch import Launch
from ..sessions.live import LiveSession
from .call import Call, at_store
from .sessions import new_session


@at_store.of(Authenticate)
async def authenticate(request: Authenticate, call: Call) -> Login:
    """A login can put a question to the person, and questions belong to sessions, so an --agent gets one meanwhile."""
    since = call.around.log.seq
    if request.agent is None:
        session = call.own_session(request.session)
        return await call.showing(session.record.id, since, _log_in(request, session))
    wish = Wish(request.agent, request.runtime, "keep")  # No conversation is opened, so drift need not be settled.
    session = await new_session(call, wish, request.workspace, download=request.yes, title="Logging in")
    try:
        return await call.showing(session.record.id, since, _log_in(request, session))
    finally:
        call.around.background.start(call.sessions.delete(session))


async def _log_in(request: Authenticate, session: LiveSession) -> Login:
    agent = await session.link.connect("keep")
    agent.connection.spare_detached()
    try:
        start = session.link.fitting.start
        login = await _ask(request, agent, start.home_env if start else {})
    finally:
        await agent.connection.close()
    if login.status == "logged_in" and session.link.rest == "needs_login":
        await session.link.sleep("idle")
    return login


async def _ask(request: Authenticate, agent: Agent, home_env: Mapping[str, str]) -> Login:
    name, offered = agent.runtime.name, {method.id: method for method in agent.hello.auth_methods}
    if request.logout:
        if not agent.hello.offers("auth", "logout"):
            raise ForedeckError(Code.AGENT_UNSUPPORTED, f"{name} does not offer to log out.", runtime=name)
        await agent.call("logout")
        return Login(runtime=name, status="logged_out")
    if request.method is None:
        methods = [
            LoginMethod(id=method.id, name=method.name, description=method.description) for method in offered.values()
        ]
        hint = "log in from the runtime's own interface, through `foredeck launch`" if home_env else agent.runtime.login
        return Login(runtime=name, status="choose", methods=methods, hint=hint)
    if not (method := offered.get(request.method)):
        message = f"{name} has no login method {request.method}. It has: {', '.join(offered) or 'none'}."
        raise ForedeckError(Code.VALIDATION, message, field="method", available=list(offered))
    if method.type == "terminal":
        terminal = TerminalLogin(argv=[*agent.connection.launch.argv, *method.args], env={**method.env, **home_env})
        return Login(runtime=name, status="run_in_terminal", terminal=terminal)
    await agent.connection.request("authenticate", {"methodId": method.id})  # No deadline: a person is in a browser.
    return Login(runtime=name, status="logged_in")


@at_store.of(ListRemoteSessions)
async def remote_sessions(request: ListRemoteSessions, call: Call) -> Page[RemoteSession]:
    link = None if request.agent or request.workspace else call.own_session(request.session).link
    if link and link.agent:
        found = await link.agent.list_sessions()
    else:
        launch = await (link.launch("keep") if link else _launch(request, call))
        async with briefly(launch, call.around.children, call.around.settings.read().start_seconds) as agent:
            found = await agent.list_sessions()
    held = {session.record.remote_id: session.record.id for session in call.sessions.by_id.values()}
    return request.paged(
        [
            RemoteSession(
                id=s.session_id, title=s.title, cwd=s.cwd, updated_at=s.updated_at, session_id=held.get(s.session_id)
            )
            for s in found
        ]
    )


async def _launch(request: ListRemoteSessions, call: Call) -> Launch:
    wish, workspace = Wish(request.agent, request.runtime, "keep"), call.workspace(request.workspace)
    chosen, launch = await call.plan(wish, workspace, download=request.yes)
    return (await finish_in_thread(fit_out, chosen, launch, call.around.folders)).launch
