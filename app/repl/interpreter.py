"""What a line means, and doing it. The same with a terminal and without."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, Literal, NamedTuple, cast

from rich.text import Text

from ...backend.adapter.base import Backend
from ...backend.commands.accounts import Authenticate
from ...backend.commands.base import AnyCommand
from ...backend.commands.changes import ListChanges
from ...backend.commands.proposals import AnswerProposal, Decided, EditProposal, ProposalDetail
from ...backend.commands.sessions import CreateSession, ShowSession, UseSession
from ...backend.commands.terminals import CreateTerminal, ReadTerminal
from ...backend.commands.turns import CancelTurn, Prompted, Prompting, PromptSession
from ...backend.commands.watch import FollowEvents
from ...backend.commands.workers import ReadLog
from ...backend.errors import Code, ForedeckError
from ...backend.model.events import Event, TerminalPrinted
from ...backend.model.safe_text import visible
from ...backend.model.sessions import Choice, Session
from ...backend.model.views import by_urgency
from ...widgets.drawing.wording import session_badge
from ..common import slash
from ..common.describe import describe
from ..common.guide import guide
from ..common.progress import Underway
from ..common.remedies import call_asking
from ..headless.event_lines import event_lines
from ..launcher.opening import Opening
from .answers import answer_inline, edit_in_editor
from .asker import Person
from .changes import changes_drawing
from .entries import proposal_in_full
from .keys import KEYS, OWN
from .painter import Painter
from .prompt import Line
from .seat import Seat
from .shell import Shell

_MOST_CHOICES = 20


class Step(NamedTuple):
    kind: Literal["prompt", "command", "wait", "exit"]
    """A `prompt` starts a turn of the session on screen. A `wait` may go on for as long as it likes."""
    work: Callable[[], Awaitable[Any]]


class Interpreter:
    def __init__(self, backend: Backend, opening: Opening, seat: Seat, painter: Painter, person: Person) -> None:
        self.sent: dict[tuple[str, int], AnyCommand] = {}
        """The prompts from here, by session and turn."""
        self.underway = Underway(painter.wake)
        self._backend = backend
        self._opening = opening
        self._seat = seat
        self._painter = painter
        self._person = person
        self._shell = Shell(backend, seat, painter, person)

    async def open(self) -> None:
        opening = self._opening
        if opening.agent and opening.session:
            message = "--agent opens a new session and --session an old one; give only one of them."
            raise ForedeckError(Code.VALIDATION, message, field="session")
        if opening.agent:
            await self.perform(CreateSession(agent=opening.agent, workspace=opening.workspace))
            return
        try:
            await self._seat.attach((await self._call(ShowSession(session=opening.session, limit=0))).session)
        except ForedeckError as error:
            if opening.session or error.code not in (Code.SESSION_NOT_FOUND, Code.SESSION_AMBIGUOUS):
                raise
            if error.code == Code.SESSION_AMBIGUOUS:
                self._painter.say("Several sessions are live here. /switch takes one; a prompt starts another.")

    def read(self, line: Line) -> Step:
        """Only a first character can make a line a command, so a space before it makes it a prompt."""
        text = line.text.rstrip()
        if text in ("/exit", "/quit"):
            return Step("exit", self._painter.paint)
        if not (text.startswith("!") or slash.is_slash(text)):
            return Step("prompt", partial(self.send, PromptSession(text=text, mentions=True)))
        echo = visible(slash.without_secrets(text))
        self._painter.print(Text.assemble("\n", ("❯ ", self._painter.palette.style("quiet")), (echo, "bold")))
        if text.startswith("!"):
            return Step("command", partial(self._shell.run, text[1:]))
        word, _, rest = text.replace("/terminal attach", "/attach", 1).partition(" ")
        if word == "/attach":
            return Step("command", partial(self._shell.attach, rest.strip()))
        if word == "/send":
            return Step("prompt", partial(self.send, self._shell.prompt(rest.strip())))
        if text == "/switch" and self._person.is_there and self._seat.feed.overview.sessions:
            return Step("command", self._pick_session)
        place = self._seat.place(line.at)
        command = slash.parse(text, place)
        if isinstance(command, slash.HelpWanted):
            self._painter.draw(partial(guide, command.path, place, OWN, KEYS))
            return Step("command", self._painter.paint)
        if isinstance(command, slash.SecretsWanted):
            return Step("command", partial(self._perform_with_secrets, command))
        if isinstance(command, Prompting) and command.session == place.session:
            return Step("prompt", partial(self.send, command))
        streams = command.follow if isinstance(command, ReadTerminal | ReadLog) else command.spec.streams
        waits = streams and not isinstance(command, Authenticate)
        return Step("wait" if waits else "command", partial(self.perform, command))

    async def send(self, command: AnyCommand) -> None:
        session = self._seat.session or await self._create(CreateSession())
        command = command.model_copy(update={"session": session.id, "no_wait": True})
        sent: Prompted = await self._call(command)
        self.sent[sent.session_id, sent.turn] = command

    async def perform(self, command: AnyCommand) -> None:
        given = command.model_fields_set - {"id", "force"}
        match command:
            case CreateSession(preview=False):
                await self._create(command)
            case UseSession():
                await self._seat.attach(await self._call(command))
            case CancelTurn() if not (self._seat.is_busy or command.all or command.turn) and self._is_here(command):
                await self._call(command)
                self._painter.say("No turn is running.")
            case CancelTurn() if self._is_here(command):
                await self._call(command)  # The transcript says how the turn ends.
            case CreateTerminal(session=None) if self._seat.session:
                await self.perform(command.model_copy(update={"session": self._seat.session.id}))
            case ReadTerminal(follow=True):
                await self._backend.stream(command, self._print_output)
            case FollowEvents() | ReadLog(follow=True):
                await self._backend.stream(cast("AnyCommand", command), self._print_events)
            case EditProposal() if self._person.is_there and not given:
                self._report(command, await edit_in_editor(self._backend, command, self._person, self._painter))
            case AnswerProposal() if self._person.is_there and not given:
                self._report(command, await answer_inline(self._backend, command, self._person, self._painter))
            case _:
                self._report(command, await self._call(command))

    async def log_in_and_resend(self, session_id: str, turn: int) -> None:
        """If the prompt was from here, and only once."""
        prompt, shown = self.sent.pop((session_id, turn), None), self._seat.session
        if prompt and shown and shown.id == session_id:
            login = await self._call(Authenticate(session=session_id))
            if login.status == "logged_in":
                await self._call(prompt)

    async def _perform_with_secrets(self, wanted: slash.SecretsWanted) -> None:
        await self.perform(await wanted.answered(self._person.ask_secret))

    def _is_here(self, command: CancelTurn) -> bool:
        return bool(self._seat.session and command.session == self._seat.session.id)

    async def _call(self, command: AnyCommand) -> Any:
        is_login = isinstance(command, Authenticate)
        self._seat.logins += is_login
        try:
            return await call_asking(self._backend, command, self._person, self.underway)
        finally:
            self._seat.logins -= is_login

    async def _create(self, command: CreateSession) -> Session:
        """Unless told otherwise, like the session on screen."""
        like = self._seat.session
        usual = {"agent": like.agent, "workspace": like.workspace} if like else {}
        missing: dict[str, Any] = {name: value for name, value in usual.items() if getattr(command, name) is None}
        if like and like.binding and "agent" in missing and not command.runtime:
            missing |= {"runtime": like.program, "shared_home": command.shared_home or like.binding.shared_home}
        session = await self._call(command if command.startup == "fork" else command.model_copy(update=missing))
        await self._seat.attach(session)
        return session

    def _report(self, command: AnyCommand, result: Any) -> None:
        if isinstance(result, ProposalDetail):
            self._painter.draw(partial(proposal_in_full, result, self._painter.palette))
        elif isinstance(command, ListChanges) and result.items:
            self._painter.draw(partial(changes_drawing, result.items, self._painter.palette))
        elif not isinstance(result, Decided) or result.rules or not self._seat.tells_of(result.proposal):
            self._painter.draw(lambda width: filter(None, [describe(command, result, width)]))

    async def _print_events(self, batch: list[Event]) -> None:
        self._painter.draw(lambda width: [event_lines(batch, width - 1)])
        await self._painter.paint()

    async def _print_output(self, batch: list[Event]) -> None:
        printed = "".join(event.text for event in batch if isinstance(event, TerminalPrinted))
        self._painter.print(Text(visible(printed.removesuffix("\n"))))
        await self._painter.paint()

    async def _pick_session(self) -> None:
        sessions = sorted(self._seat.feed.overview.sessions.values(), key=by_urgency)[:_MOST_CHOICES]
        choices = [
            Choice(id=s.id, name=s.label, description=f"{session_badge(s).word} · {s.runtime} · {s.id} · {s.workspace}")
            for s in sessions
        ]
        if chosen := await self._person.choose("Which session?", choices):
            await self.perform(UseSession(session=chosen))
