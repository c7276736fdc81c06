"""Every command, from the palette or typed after a slash."""

from typing import TYPE_CHECKING, cast

from rich.text import Text

from ...backend.commands.base import AnyCommand, json_domain
from ...backend.commands.changes import ListChanges
from ...backend.commands.cron import ListJobs
from ...backend.commands.diagnose import DiagnoseOverview, ListCosts
from ...backend.commands.history import HandOff, SearchSessions
from ...backend.commands.sessions import ConfigOption, CreateSession, SessionMode, SessionModel, UseSession
from ...backend.commands.table import COMMANDS, for_people, line_about
from ...backend.commands.task_review import DiffTask
from ...backend.commands.tasks import ShowBoard, ShowTask
from ...backend.commands.turns import Prompting
from ...backend.commands.watch import FollowEvents
from ...backend.model.events import Event
from ...backend.model.sessions import Choice, Option, Session
from ...widgets.bars import key_name
from ...widgets.drawing.layout import lines
from ..common import slash
from ..common.describe import describe
from ..common.guide import guide
from ..headless.event_lines import event_lines
from .actions import ACTIONS
from .creating import create, hand_over, new_session
from .desk import Desk
from .forms import asked, run_form
from .managing import pick_option

if TYPE_CHECKING:
    from .agents.tab import AgentsTab
    from .board.tab import BoardTab
    from .health.tab import HealthTab

OWN_SLASHES = {"exit": "Close the dashboard. Sessions keep running."}
_UNLISTED = ("palette", "back")
_IN_AGENTS_TAB = ("agent list", "registry list", "registry search")
_TOAST_LINES = 2
_RECENT_EVENTS = 200


def palette_commands() -> list[str]:
    """The path of each command that the palette offers. Those that are meant for programs come last."""
    paths = (path for path, entry in slash.SLASHED.entries.items() if not entry.alias_of)
    return sorted(paths, key=lambda path: bool(json_domain(for_people(path))))


async def open_palette(desk: Desk) -> None:
    actions = [
        Choice(id=f"!{id}", name=action.title, description=", ".join(map(key_name, desk.keymap.keys(id))) or None)
        for id, action in ACTIONS.items()
        if id not in _UNLISTED
    ]
    commands = [Choice(id=path, name=for_people(path), description=line_about(path)) for path in palette_commands()]
    leave = Choice(id="!quit", name="Quit", description=desk.keymap.name("quit"))
    if not (chosen := await desk.dialogs.choose("Commands", [*actions, leave, *commands])):
        return
    if not (command := COMMANDS.get(chosen)):
        desk.frame.action_do(chosen.removeprefix("!"))
    elif asked(command):
        waiting = {p.name: desk.place.proposal for p in asked(command) if p.marker.complete == "proposal"}
        fixed = {"no_wait": None} if command in (CreateSession, FollowEvents) else {}
        await run_form(desk, command, lambda request: carry_out(desk, request), given=waiting, fixed=fixed)
    else:
        await carry_out(desk, command())


async def run_slash(desk: Desk, line: str, place: slash.Place) -> None:
    if line.strip() == "/exit":
        return desk.frame.action_do("quit")
    request = slash.parse(line, place)
    if isinstance(request, slash.SecretsWanted):
        request = await request.answered(desk.dialogs.ask_secret)
    if not isinstance(request, slash.HelpWanted):
        return await carry_out(desk, request)
    keys = {desk.keymap.name("help"): "Show every key.", desk.keymap.name("palette"): "Find any command."}
    page = lines(guide(request.path, place, OWN_SLASHES, keys, _width(desk)))
    return await desk.dialogs.read(f"/{for_people(request.path) or 'help'}", page)


async def carry_out(desk: Desk, request: AnyCommand) -> None:
    """Where the dashboard has a better way than printing the result, that way."""
    match request:
        case CreateSession(preview=False):
            await (create(desk, request) if request.model_fields_set else new_session(desk))
        case UseSession():
            desk.show_new(await desk.call(request))
        case SessionMode(value=None) | SessionModel(value=None):
            await pick_option(desk, "mode" if isinstance(request, SessionMode) else "model", request.session)
        case ConfigOption(id=None):
            await pick_option(desk, None, request.session)
        case SearchSessions():
            from .search import search_sessions

            await search_sessions(desk, request)
        case ListChanges(turn=None, file=[]) if request.session in (None, desk.place.session):
            await desk.tabs.open("changes")
        case DiagnoseOverview() | ListJobs(conversation_id=None) | ListCosts():
            cast("HealthTab", await desk.tabs.open("health")).show_for(request)
        case _ if request.spec.path in _IN_AGENTS_TAB and request.model_fields_set <= {"query"}:
            cast("AgentsTab", await desk.tabs.open("agents")).go_to(request)
        case ShowBoard() | ShowTask() | DiffTask(file=[]):
            await cast("BoardTab", await desk.tabs.open("board")).carry_out(request)
        case HandOff(preview=False):
            await hand_over(desk, request)
        case FollowEvents():
            await _show_events(desk, request)
        case _ if issubclass(type(request), Prompting):
            await desk.call(request.model_copy(update={"no_wait": True}))
        case _:
            await _show_result(desk, request)


async def _show_result(desk: Desk, request: AnyCommand) -> None:
    result = await desk.call(request)
    desk.changed()
    if request.spec.writes and (tab := desk.tabs.current):
        tab.reload()
    if request.spec.writes and isinstance(result, Session | Option):
        return  # The screen shows it.
    text = describe(request, result, _width(desk))
    if request.spec.writes and text.plain.count("\n") < _TOAST_LINES:
        desk.window.notify(text.plain or "Done.")
    else:
        await desk.dialogs.read(request.spec.path, text)


async def _show_events(desk: Desk, request: FollowEvents) -> None:
    """The dashboard is itself the live view, so this shows the log up to now."""
    seen: list[Event] = []

    async def keep(events: list[Event]) -> None:
        seen[:] = [*seen, *events][-_RECENT_EVENTS * 10 :]

    recent = 0 if request.board or request.vault else max(desk.feed.overview.seq - _RECENT_EVENTS, 0)
    since = recent if request.since is None else request.since
    await desk.backend.stream(request.model_copy(update={"since": since, "no_wait": True}), keep)
    await desk.dialogs.read("Latest events", event_lines(seen, _width(desk)) or Text("None."))


def _width(desk: Desk) -> int:
    return min(desk.window.size.width, 120) - 12
