"""The ways in which a session comes to be on show: new, forked, imported, or there when the dashboard opens."""

from contextlib import suppress

from ...backend.commands.accounts import ListRemoteSessions
from ...backend.commands.agents import ListAgents
from ...backend.commands.front_ends import PrepareDemo
from ...backend.commands.history import HandOff
from ...backend.commands.preferences import ShowDefaults
from ...backend.commands.runtimes import ListRuntimes, RuntimeCheck
from ...backend.commands.sessions import CreateSession
from ...backend.commands.turns import PromptSession
from ...backend.errors import Code, ForedeckError
from ...backend.model.sessions import Choice, Session
from ...backend.paths import is_within
from ..launcher.opening import Opening
from .desk import Desk
from .forms import run_form

_DEMO, _OTHER = "demo", "other"
_MOST_USED = ("agent", "workspace", "name", "approve", "worktree")
_LEFT_TO_THE_PALETTE: tuple[str, ...] = (
    "unanswered",
    "startup",
    "source",
    "no_wait",
    "setup",
    "carry",
    "runtime",
    "drift",
    "seen",
    "preview",
)


async def open_on(desk: Desk, opening: Opening) -> None:
    """Never a session of another project: what is typed in the first moment would go to it unseen."""
    if opening.agent:
        await create(desk, CreateSession(agent=opening.agent, workspace=opening.workspace))
    elif not desk.session:
        folder = workspace(desk)
        live = (s for s in desk.sessions.values() if s.state != "stopped")
        here = (s for s in live if any(is_within(folder, place) for place in s.places))
        latest = max(here, key=lambda s: (len(s.home), s.active_at), default=None)
        desk.show(latest and latest.id)


def workspace(desk: Desk) -> str:
    return desk.backend.caller.path(desk.window.opening.workspace or ".")


async def create(desk: Desk, request: CreateSession) -> Session:
    desk.show_new(session := await desk.call(request.model_copy(update={"no_wait": True})))
    return session


async def welcome(desk: Desk) -> str:
    """For a pane with no session."""
    key, runtimes = desk.keymap.name("new_session"), await usable_runtimes(desk)
    if _has_agent(desk, runtimes, await _usual_agent(desk)):
        return (
            f"Type a message to start a session in this folder.\n\n{key} chooses its agent, model and approval first."
        )
    installs = "\n".join(runtime.install_command or "" for runtime in runtimes)
    offer = f"{key} downloads one, or plays a demo that needs no account."
    return f"No coding agent is installed yet.\n\n{offer}\n\nOr install one yourself:\n{installs}"


async def new_session(desk: Desk, chosen: str | None = None) -> None:
    runtimes, settings, session = await usable_runtimes(desk), desk.settings.current(), desk.session
    usual = chosen or await _usual_agent(desk)
    agent = usual or (session.agent if session else next((r.id for r in runtimes if r.available), ""))
    if not _has_agent(desk, runtimes, usual) and not (agent := await _any_named_agent(desk)):
        if not (agent := await desk.dialogs.choose("Choose a first agent", _first_choices(runtimes))):
            return
        if agent == _DEMO:
            await _play_demo(desk)
            return
    given = {
        "agent": None if agent == _OTHER else agent,
        "workspace": _from_home(desk, session.home if session else workspace(desk)),
        "approve": settings.approve,
    }
    fixed, first = dict.fromkeys(_LEFT_TO_THE_PALETTE), _MOST_USED
    if chosen:
        del fixed["runtime"]
        first = (*first, "runtime")
    await run_form(desk, CreateSession, lambda r: create(desk, r), "New session", given=given, fixed=fixed, first=first)


async def fork(desk: Desk) -> None:
    session = desk.need_session()
    await create(desk, CreateSession(startup="fork", source=session.id, approve=session.approve))


async def hand_off(desk: Desk) -> None:
    session = desk.need_session()
    other = next((r.id for r in await usable_runtimes(desk) if r.available and r.id != session.agent), None)
    title, fixed = f"Hand off {session.label}", {"session": session.id, "preview": None}
    await run_form(desk, HandOff, lambda request: hand_over(desk, request), title, given={"agent": other}, fixed=fixed)


async def hand_over(desk: Desk, request: HandOff) -> None:
    if session := (await desk.call(request)).session:
        desk.show_new(session)


async def import_session(desk: Desk) -> None:
    agent, folder = (desk.session.agent, desk.session.workspace) if desk.session else (None, workspace(desk))
    agents = [Choice(id=r.id, name=r.id, description=r.title) for r in await usable_runtimes(desk) if r.available]
    if desk.session and all(choice.id != agent for choice in agents):
        agents.insert(0, Choice(id=desk.session.agent, name=desk.session.agent_label))
    if len(agents) > 1 and not (agent := await desk.dialogs.choose("Import from", agents, agent)):
        return
    agent = agent or next((choice.id for choice in agents), None)
    past = [s for s in (await desk.call(ListRemoteSessions(agent=agent, workspace=folder))).items if not s.session_id]
    if not past:
        raise ForedeckError(Code.SESSION_NOT_FOUND, f"The agent remembers no other session in {folder}.")
    choices = [
        Choice(id=s.id, name=s.title or s.id, description=(s.updated_at or "")[:16].replace("T", " ")) for s in past
    ]
    if source := await desk.dialogs.choose("Import a past session", choices):
        await create(desk, CreateSession(agent=agent, workspace=folder, startup="load", source=source))


async def usable_runtimes(desk: Desk) -> list[RuntimeCheck]:
    return [runtime for runtime in (await desk.backend.call(ListRuntimes())).items if runtime.source != "bundled"]


async def _usual_agent(desk: Desk) -> str | None:
    """A default that is broken is reported when a session starts."""
    with suppress(ForedeckError):
        folder = desk.session.home if desk.session else workspace(desk)
        return (await desk.backend.call(ShowDefaults(workspace=folder))).resolution.agent.value
    return None


async def _any_named_agent(desk: Desk) -> str | None:
    with suppress(ForedeckError):
        agents = (await desk.backend.call(ListAgents())).items
        return next((agent.name for agent in agents if agent.enabled and not agent.problem), None)
    return None


def _has_agent(desk: Desk, runtimes: list[RuntimeCheck], usual: str | None) -> bool:
    has_own = desk.session is not None and desk.session.agent != _DEMO
    return has_own or bool(usual) or any(runtime.available for runtime in runtimes)


def _first_choices(runtimes: list[RuntimeCheck]) -> list[Choice]:
    def how(runtime: RuntimeCheck) -> str:
        return "Downloaded through npx, after a yes" if runtime.source == "npx" else "Needs Node.js first"

    return [
        Choice(id=_DEMO, name="Play the demo", description="A scripted agent; no account, no network"),
        *(Choice(id=runtime.id, name=runtime.title, description=how(runtime)) for runtime in runtimes),
        Choice(id=_OTHER, name="Another agent", description="Any command line that speaks ACP"),
    ]


async def _play_demo(desk: Desk) -> None:
    demo = await desk.call(PrepareDemo())
    session = await create(desk, CreateSession(agent=demo.agent, workspace=demo.workspace))
    await desk.call(PromptSession(session=session.id, text=demo.prompt, no_wait=True))


def _from_home(desk: Desk, folder: str) -> str:
    home = desk.backend.caller.path("~")
    return "~" + folder.removeprefix(home) if home != "/" and is_within(folder, home) else folder
