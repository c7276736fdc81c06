"""Prints what a command gives: its events, then its result or its failure."""

import json
from typing import TYPE_CHECKING

from ...backend.commands import envelope
from ...backend.commands.base import AnyCommand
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

if TYPE_CHECKING:
    from rich.text import Text


class Printer:
    """Rich is imported only for what a person reads, so that `--json` never pays for it."""

    def __init__(self, invocation: Invocation, console: Console) -> None:
        self.own_turn: events.TurnQueued | None = None
        self._invocation = invocation
        self._console = console
        self._answer_block: int | None = None
        self._answer_end = ""
        self._announced: set[int] = set()

    async def events(self, batch: list[Event]) -> None:
        invocation, following = self._invocation, self._invocation.path == "events follow"
        if invocation.stream and invocation.format == "json":
            await self._console.out(formats.escape_controls("".join(event.model_dump_json() + "\n" for event in batch)))
        elif invocation.stream and invocation.format == "yaml":
            await self._console.out("".join(formats.record(event.model_dump(mode="json"), "yaml") for event in batch))
        elif following:
            from .event_lines import event_lines

            await self._say(event_lines(batch, self._console.width))
        if not following:
            for event in batch:
                await self._attend(event)

    async def result(self, command: AnyCommand, result: Model) -> int:
        if self._invocation.format != "text":
            await self._envelope(envelope.success(result))
        elif isinstance(result, TurnResult):
            await self._end_answer()
        else:
            from ..common.describe import describe

            await self._say(describe(command, result, self._console.width))
        return 0

    async def failure(self, error: ForedeckError) -> int:
        message, suggestion = error.message, error.details.get("suggested_command")
        if self._invocation.format != "text":
            await self._envelope(envelope.failure(error))
        elif suggestion and suggestion not in message:
            message += f" Try: {suggestion}"
        await self._end_answer()
        named = {"command": self._invocation.path, "field": error.details.get("field")}
        labels = "".join(f" {name}={json.dumps(value)}" for name, value in named.items() if value)
        await self._console.err(f"{error.code}{labels}: {one_line(' '.join(message.splitlines()))}\n")
        return exit_code(error.code)

    async def _envelope(self, data: envelope.Envelope) -> None:
        format = self._invocation.format
        if self._invocation.stream and format != "toml":
            await self._console.out(formats.record(data, format) + "...\n" * (format == "yaml"))
        else:
            await self._console.out(formats.document(data, format))

    async def _attend(self, event: Event) -> None:
        """The answer goes to stdout as it comes. What else a person should know goes to stderr."""
        is_text = self._invocation.format == "text"
        match event:
            case events.TurnQueued() if (
                not self.own_turn and self._invocation.command and self._invocation.command.spec.writes
            ):
                self.own_turn = event
            case events.TextAdded(type="message") if is_text and self.own_turn and event.turn == self.own_turn.turn:
                is_new = self._answer_block not in (None, event.block) and not event.continues
                text = paragraph_break(self._answer_end) * is_new + event.text
                self._answer_block, self._answer_end = event.block, (self._answer_end + text)[-2:]
                await self._console.out(visible(text))
            case events.ProposalChanged(type="proposal_opened" | "proposal_stale"):
                from ...widgets.drawing.layout import lines
                from ...widgets.drawing.plain import how_to_answer, proposal_text

                await self._aside(lines([proposal_text(event.proposal), how_to_answer(event.proposal)]))
            case events.Notice(level="warning"):
                from ...widgets.drawing.layout import lines

                await self._aside(lines([event.text]))
            case events.ToolCallUpdated() if is_text and self._console.stderr_tty and not event.call.is_open:
                from ...widgets.drawing.plain import tool_line

                if event.block not in self._announced:
                    self._announced.add(event.block)
                    await self._aside(tool_line(event.call))
            case _:
                pass

    async def _end_answer(self) -> None:
        if self._answer_end and not self._answer_end.endswith("\n"):
            self._answer_end += "\n"
            await self._console.out("\n")

    async def _say(self, text: "Text") -> None:
        if text:
            await self._console.out(_render(text, self._console.stdout_tty and self._console.colour))

    async def _aside(self, text: "Text") -> None:
        await self._end_answer()  # The newline is the start of the break before the next message.
        await self._console.err(_render(text, self._console.stderr_tty and self._console.colour))


def _render(text: "Text", colour: bool) -> str:
    if not colour:
        return text.plain + "\n"
    import io

    import rich.console

    console = rich.console.Console(
        file=(out := io.StringIO()), force_terminal=True, color_system="standard", _environ={}
    )
    console.print(text, soft_wrap=True)
    return out.getvalue()
