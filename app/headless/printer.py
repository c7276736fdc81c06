"""Prints what a command gives: its events, then its result or its failure."""

import asyncio
import json
from typing import TYPE_CHECKING

from ...backend.commands import envelope
from ...backend.commands.base import AnyCommand, in_domain
from ...backend.commands.table import for_people
from ...backend.errors import ForedeckError, exit_code
from ...backend.model import events
from ...backend.model.base import Model
from ...backend.model.events import Event
from ...backend.model.fold import paragraph_break
from ...backend.model.safe_text import one_line, visible
from ...backend.model.sessions import TurnResult
from . import formats
from .console import Console
from .invocation import Invocation
from .progress import Progress

if TYPE_CHECKING:
    from rich.text import Text


class OwnTurn(Model):
    session_id: str
    turn: int


class PrinterPlace(Model):
    """How far an answer has been printed."""

    own_turn: OwnTurn | None
    answer_block: int | None
    answer_end: str


class Printer:
    """Rich is imported only for what a person reads, so that `--json` never pays for it."""

    def __init__(self, invocation: Invocation, console: Console) -> None:
        self.own_turn: OwnTurn | None = None
        self.selectors: dict[str, str] = {}
        self.has_turn = asyncio.Event()
        self.progress = Progress(console)
        self._invocation = invocation
        self._console = console
        self._program = f"foredeck --host {host}" if (host := invocation.seen.flags.get("host")) else "foredeck"
        """Without the host, a command that is suggested would answer this machine's proposal of the same number."""
        self._answer_block: int | None = None
        self._answer_end = ""
        self._announced: set[int] = set()

    @property
    def place(self) -> PrinterPlace:
        return PrinterPlace(own_turn=self.own_turn, answer_block=self._answer_block, answer_end=self._answer_end)

    def go_to(self, place: PrinterPlace) -> None:
        self.own_turn, self._answer_block, self._answer_end = place.own_turn, place.answer_block, place.answer_end
        if self.own_turn:
            self.has_turn.set()

    async def events(self, batch: list[Event]) -> None:
        invocation, following = self._invocation, self._invocation.follows
        if invocation.stream and invocation.format == "json":
            await self._out(formats.escape_controls("".join(event.model_dump_json() + "\n" for event in batch)))
        elif invocation.stream and invocation.format == "yaml":
            await self._out("".join(formats.record(event.model_dump(mode="json"), "yaml") for event in batch))
        elif printed := "".join(event.text for event in batch if isinstance(event, events.TerminalPrinted)):
            await self._out(visible(printed))
        elif following:
            from .event_lines import event_lines

            await self._say(event_lines(batch, self._console.width))
        if not following:
            for event in batch:
                await self._attend(event)

    async def result(self, command: AnyCommand, result: Model) -> int:
        await self.progress.make_way()
        if self._invocation.format != "text":
            await self._envelope(envelope.success(result, self.selectors))
        elif isinstance(result, TurnResult):
            await self._end_answer()
        else:
            from ..common.describe import describe

            await self._say(describe(command, result, self._console.width))
        return 0

    async def failure(self, error: ForedeckError) -> int:
        error = in_domain(self._invocation.path, error)
        message, suggestion = error.message, error.details.get("suggested_command")
        if isinstance(suggestion, str) and suggestion.startswith("foredeck "):
            suggestion = for_people(suggestion) if self._invocation.format == "text" else suggestion
            suggestion = error.details["suggested_command"] = suggestion.replace("foredeck", self._program, 1)
        if self._invocation.format != "text":
            await self._envelope(envelope.failure(error))
        elif suggestion and suggestion not in message:
            message += f" Try: {suggestion}"
        await self._end_answer()
        named = {"command": self._invocation.path, "field": error.details.get("field")}
        labels = "".join(f" {name}={json.dumps(value)}" for name, value in named.items() if value)
        await self._err(f"{error.code}{labels}: {one_line(' '.join(message.splitlines()))}\n")
        return exit_code(error.code)

    async def _envelope(self, data: envelope.Envelope) -> None:
        format = self._invocation.format
        if self._invocation.stream and format != "toml":
            await self._out(formats.record(data, format) + "...\n" * (format == "yaml"))
        else:
            await self._out(formats.document(data, format))

    async def _attend(self, event: Event) -> None:
        """The answer goes to stdout as it comes. What else a person should know goes to stderr."""
        is_text = self._invocation.format == "text"
        self.progress.notice(event)
        match event:
            case events.TurnQueued() if self._invocation.takes_turn and not self.own_turn:
                self.own_turn = OwnTurn(session_id=event.session_id, turn=event.turn)
                self.has_turn.set()
            case events.TextAdded(type="message") if is_text and self.own_turn and event.turn == self.own_turn.turn:
                is_new = self._answer_block not in (None, event.block) and not event.continues
                text = paragraph_break(self._answer_end) * is_new + event.text
                self._answer_block, self._answer_end = event.block, (self._answer_end + text)[-2:]
                await self._out(visible(text))
            case events.ProposalChanged(type="proposal_opened" | "proposal_stale"):
                from ...widgets.drawing.layout import lines
                from ...widgets.drawing.plain import how_to_answer, proposal_text

                how = how_to_answer(event.proposal, f"{self._program} proposal ")
                await self._aside(lines([proposal_text(event.proposal), how]))
            case events.Notice(level="warning"):
                from ...widgets.drawing.layout import lines

                await self._aside(lines([event.text]))
            case events.ToolCallUpdated() if is_text and self._console.stderr_tty:
                from ...widgets.drawing.plain import tool_line

                await self._end_answer()  # So that there is a line for progress.
                if not event.call.is_open and event.block not in self._announced:
                    self._announced.add(event.block)
                    await self._aside(tool_line(event.call))
            case _:
                pass

    async def _end_answer(self) -> None:
        if self._answer_end and not self._answer_end.endswith("\n"):
            self._answer_end += "\n"
            await self._out("\n")

    async def _say(self, text: "Text") -> None:
        if text:
            await self._out(render(text, self._console.stdout_tty and self._console.colour))

    async def _aside(self, text: "Text") -> None:
        await self._end_answer()  # The newline is the start of the break before the next message.
        await self._err(render(text, self._console.stderr_tty and self._console.colour))

    async def _out(self, text: str) -> None:
        await self.progress.make_way()
        self.progress.mid_line = not text.endswith("\n") if text else self.progress.mid_line
        await self._console.out(text)

    async def _err(self, text: str) -> None:
        await self.progress.make_way()
        await self._console.err(text)


def render(text: "Text", colour: bool) -> str:
    if not colour:
        return text.plain + "\n"
    import io

    import rich.console

    console = rich.console.Console(
        file=(out := io.StringIO()), force_terminal=True, color_system="standard", _environ={}
    )
    console.print(text, soft_wrap=True)
    return out.getvalue()
