"""The REPL without a terminal: each line of stdin in turn, up to the first that fails."""

import asyncio
import shutil
import signal
import threading
import time
from contextlib import suppress

from rich.text import Text

from ...backend.adapter.base import Backend
from ...backend.commands.turns import CancelTurn, Waited, WaitSession
from ...backend.commands.watch import ShowState
from ...backend.errors import Code, ForedeckError
from ...backend.model.proposals import Proposal
from ...backend.pulse import Pulse
from ...themes.palette import Palette
from ...widgets.drawing.plain import how_to_answer
from ..launcher import terminal
from ..launcher.opening import Opening
from .asker import Nobody
from .interpreter import Interpreter, Step
from .painter import Painter
from .prompt import Line
from .seat import Seat
from .surroundings import backend_for, preferences

_UNFINISHED = {"blocked": Code.TURN_BLOCKED, "cancelled": Code.CANCELLED, "timed_out": Code.TIMED_OUT}


async def play(opening: Opening) -> int:
    _, palette, problem = preferences(opening)
    if problem:
        raise problem
    async with backend_for(opening) as backend:
        await _Script(backend, opening, palette).run()
    return 0


class _Stdout:
    def size(self) -> tuple[int, int]:
        return shutil.get_terminal_size((100, 24)).columns, 0

    def show(self, finished: str, growing: list[Text]) -> None:
        terminal.write(1, finished.encode(errors="replace"))


class _Script:
    def __init__(self, backend: Backend, opening: Opening, palette: Palette) -> None:
        self._backend = backend
        self._painter = Painter(_Stdout(), palette)
        self._seat = Seat(backend, self._painter)
        self._interpreter = Interpreter(backend, opening, self._seat, self._painter, Nobody())
        self._heard = Pulse()
        self._sending: asyncio.Task[None] | None = None
        self._own: tuple[str, int] | None = None
        """The session and turn that the last prompt or answer set going, until it has ended."""

    async def run(self) -> None:
        await self._seat.start()
        self._seat.listeners.append(lambda _: self._heard.notify())
        lines = asyncio.create_task(self._lines())
        tasks = [
            lines,
            asyncio.create_task(self._painter.run()),
            asyncio.create_task(self._seat.feed.follow(window=False)),
        ]
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(number, lines.cancel)
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            if lines.cancelled():
                await self._cancel_turn()
                raise ForedeckError(Code.CANCELLED, "Interrupted.")
            done.pop().result()
        finally:
            for task in tasks:
                task.cancel()
            await self._seat.leave()

    async def _lines(self) -> None:
        await self._interpreter.open()
        incoming = _stdin_lines()
        await self._painter.paint()
        while text := await incoming.get():
            if not text.strip():
                continue
            step = self._interpreter.read(Line(text, time.monotonic()))
            if step.kind == "exit":
                break
            if step.kind == "prompt":
                await self._finish_turn()
                _refuse_if_waiting(self._seat.waiting)
            waiting = self._seat.waiting
            if step.kind == "prompt":
                self._sending = asyncio.create_task(self._send(step))
                await asyncio.shield(self._sending)
            else:
                await step.work()
            await self._catch_up()
            if answered := [p for p in waiting if p.id not in self._seat.feed.overview.proposals]:
                self._own = self._own or (answered[0].session_id, answered[0].turn)
            await self._follow_turn()
        await self._finish_turn()

    async def _send(self, step: Step) -> None:
        await step.work()
        self._own, _ = self._interpreter.sent.popitem()

    async def _cancel_turn(self) -> None:
        if self._sending and self._seat.session:  # The daemon may have the prompt already.
            await asyncio.wait([self._sending])
        elif self._sending:
            self._sending.cancel()
        if self._own:
            await self._backend.call(CancelTurn(session=self._own[0], turn=self._own[1]))

    async def _finish_turn(self) -> None:
        """No line is left that could answer."""
        _refuse_if_waiting(await self._follow_turn())

    async def _follow_turn(self) -> list[Proposal]:
        """Returns when the turn has ended, or with the proposals that it waits on, which the next lines may answer."""
        if not (own := self._own):
            return []
        waited = await self._backend.call(WaitSession(session=own[0], until="proposal"))
        await self._catch_up()
        if not waited.proposals:
            self._own = None
            _check_outcome(waited, own[1])
        return waited.proposals

    async def _catch_up(self) -> None:
        """Print all that has happened so far."""
        seq = (await self._backend.call(ShowState())).seq if self._backend.is_reachable() else 0
        while self._seat.feed.overview.seq < seq:
            await self._heard.wait()
        await self._painter.paint()


def _refuse_if_waiting(proposals: list[Proposal]) -> None:
    if proposals:
        first = proposals[0]
        message = f"Proposal {first.id} waits, and no line of the input answers it. Run {how_to_answer(first)}"
        raise ForedeckError(Code.TURN_BLOCKED, message, session_id=first.session_id, proposal_id=first.id)


def _check_outcome(waited: Waited, turn: int) -> None:
    last = waited.last_turn
    if not last or last.turn < turn:
        code = Code.TURN_BLOCKED if waited.session.queue else Code.CANCELLED
        raise ForedeckError(code, f"The prompt was not sent: the session is {waited.session.state}.")
    if last.error:
        raise ForedeckError.from_json(last.error.model_dump())
    if last.outcome != "completed":
        raise ForedeckError(
            _UNFINISHED.get(last.outcome, Code.TURN_FAILED), f"The turn was {last.outcome.replace('_', ' ')}."
        )


def _stdin_lines() -> asyncio.Queue[str]:
    """Then "" at the end. A read cannot be interrupted, so it has a thread that nothing waits for."""
    lines, loop = asyncio.Queue[str](), asyncio.get_running_loop()

    def read() -> None:
        with suppress(RuntimeError):  # We have left before the input ended.
            with suppress(OSError), open(0, encoding="utf-8-sig", errors="replace", closefd=False) as stdin:
                for line in stdin:
                    loop.call_soon_threadsafe(lines.put_nowait, line)
            loop.call_soon_threadsafe(lines.put_nowait, "")

    threading.Thread(target=read, daemon=True).start()
    return lines
