"""The REPL on a terminal: takes lines in order, and looks after Ctrl+C, Ctrl+D and news from elsewhere."""

import asyncio
import time
from contextlib import suppress
from functools import partial

from ...backend.commands.completion import Complete
from ...backend.commands.turns import CancelTurn
from ...backend.errors import Code, ForedeckError
from ...backend.model import events
from ...backend.model.events import Event
from ...backend.model.phrases import headline
from ...widgets.drawing.wording import plural
from ..common.alert import alert_sequence
from ..common.slash import without_secrets
from ..launcher.opening import Opening
from .asker import InlineAsker
from .interpreter import Interpreter
from .jobs import Jobs
from .notices import Notices
from .painter import Painter
from .prompt import Line, Prompt
from .seat import Seat
from .status import farewell
from .surroundings import backend_for, preferences
from .window import Window

_NOTICEABLE_SECONDS = 0.3


class Interactive:
    def __init__(self, opening: Opening, prompt: Prompt) -> None:
        self._opening = opening
        self._prompt = prompt
        self._backend = backend_for(opening)
        self._settings, palette, problem = preferences(opening)
        self._window = Window(prompt, self._backend, opening.host)
        self._window.restyle(self._settings, palette)
        self._painter = Painter(self._window, palette)
        self._seat = Seat(self._backend, self._painter)
        self._asker = InlineAsker(prompt, self._painter)
        self._interpreter = Interpreter(self._backend, opening, self._seat, self._painter, self._asker)
        self._jobs = Jobs(self._painter.complain, self._painter.wake)
        self._is_open = False
        self._sending: asyncio.Task[bool] | None = None
        self._cancelling: asyncio.Task[bool] | None = None
        self._window.doing, self._window.unsent = (
            self._doing,
            lambda: [without_secrets(each.text) for each in prompt.lines],
        )
        if problem:
            self._painter.complain(problem)

    async def run(self) -> None:
        prompt = self._prompt
        async with self._backend:
            self._talking = asyncio.create_task(self._talk())
            tasks = [self._talking, asyncio.create_task(self._painter.run())]
            prompt.on_interrupt, prompt.on_leave = self._interrupt, self._leave
            prompt.menu.look_up()
            try:
                done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
                if not (ended := done.pop()).cancelled():
                    ended.result()
            finally:
                for task in tasks:
                    task.cancel()
                await asyncio.wait(tasks)
                await self._close()

    async def _talk(self) -> None:
        self._painter.wake()
        await self._seat.start()
        self._window.seat = self._seat
        self._seat.listeners += [partial(self._tell, Notices(self._seat.feed.overview)), self._notice_logins]
        following = asyncio.create_task(self._seat.feed.follow())
        try:
            await self._interpreter.open()
            self._is_open = True
            self._greet()
            warming = asyncio.create_task(self._warm_up())
            while await self._take(await self._prompt.next_line()):
                pass
            warming.cancel()
        finally:
            following.cancel()

    async def _take(self, line: Line) -> bool:
        """Whether to go on. The next line waits for this one, unless this one is a wait."""
        try:
            step = self._interpreter.read(line)
        except Exception as error:
            self._painter.complain(ForedeckError.of(error))
            return True
        if step.kind == "exit":
            return False
        title = headline(without_secrets(line.text), 30)
        task = self._jobs.start("sending" if step.kind == "prompt" else title, step.work)
        self._painter.wake()
        self._sending = task if step.kind == "prompt" and self._seat.session else None
        if step.kind != "wait":
            await asyncio.wait([task])
            if step.kind == "prompt" and (task.cancelled() or not task.result()):
                self._prompt.give_back(line.text)
            self._reread_preferences()
        return True

    def _greet(self) -> None:
        if problem := self._prompt.history.problem:
            self._painter.say(f"History is not being saved: {problem}.", "attention")
        self._painter.wake()

    async def _warm_up(self) -> None:
        """The workspace's files are listed before the first `@` asks for them."""
        with suppress(ForedeckError):
            await self._backend.call(Complete(source="file", session=self._seat.place(0).session, limit=1))

    def _reread_preferences(self) -> None:
        settings, palette, problem = preferences(self._opening)
        if not problem and settings != self._settings:
            self._settings = settings
            self._window.restyle(settings, palette)
            self._painter.palette = palette

    def _doing(self) -> str | None:
        if self._asker.asking:
            is_held = self._prompt.buffer.text and not self._prompt.question
            return "a question waits: send or clear your line" if is_held else "ctrl+c backs out"
        if not self._is_open:
            return "starting…"
        if not self._seat.is_connected:
            return "not connected" if self._opening.host else "no daemon"
        slow = [job for job in self._jobs.running if time.monotonic() - job.started > _NOTICEABLE_SECONDS]
        stoppable = [job for job in slow if job.task not in (self._sending, self._cancelling)]
        if stoppable:
            return f"{self._interpreter.underway.steps.get(stoppable[-1].task, stoppable[-1].title)} (ctrl+c stops it)"
        return slow[-1].title if slow else None

    def _is_busy(self) -> bool:
        """The feed may not have heard yet of a prompt that has just been sent."""
        session = self._seat.session
        return bool(session and (self._seat.is_busy or (session.id, session.turns + 1) in self._interpreter.sent))

    def _interrupt(self) -> bool:
        session, running = self._seat.session, self._jobs.running
        if self._asker.asking:  # It waits for the line to be cleared.
            return False
        if self._cancelling and not self._cancelling.done():  # A second press must not stop the first.
            return True
        if running and running[-1].task is not self._sending:
            running[-1].task.cancel()
            self._painter.say(f"Stopped {running[-1].title}.")
            self._drop_unsent()
        elif session and (running or self._is_busy()):
            self._drop_unsent()
            self._cancelling = self._jobs.start("cancelling", partial(self._cancel, session.id))
        elif self._prompt.buffer.text:
            return False
        elif not self._is_open:
            self._talking.cancel()
        elif self._prompt.lines:
            self._drop_unsent()
        else:
            self._painter.say("Nothing is running. Ctrl+D leaves.")
        return True

    async def _cancel(self, session_id: str) -> None:
        if self._sending:
            await asyncio.wait([self._sending])
        await self._backend.call(CancelTurn(session=session_id))

    def _drop_unsent(self) -> None:
        """Lines that were typed ahead may count on the one that was stopped."""
        if unsent := [line for line in self._prompt.lines if line.text != "/exit"]:
            self._painter.say(f"Not sent, and kept in history: {plural(len(unsent), 'line')}.", "attention")
        self._prompt.lines.clear()

    def _leave(self) -> None:
        """After the lines that have been entered. Asked twice, at once."""
        lines = self._prompt.lines
        if (lines and lines[-1].text == "/exit") or not (lines or self._is_open):
            self._talking.cancel()
        else:
            self._prompt.enter("/exit")
            self._painter.wake()

    async def _close(self) -> None:
        await self._jobs.cancel_all()
        self._drop_unsent()
        self._prompt.buffer.append_to_history()
        session, is_busy = self._seat.session, self._is_busy()
        await self._seat.leave()
        if session:
            is_local, program = self._opening.via == "local", self._opening.program
            self._painter.say("\n" + farewell(session, is_busy=is_busy, is_local=is_local, program=program))
            await self._painter.paint()

    def _tell(self, notices: Notices, batch: list[Event]) -> None:
        mine = self._seat.session and self._seat.session.id
        for notice in notices.of(batch, self._seat.feed.overview):
            if notice.session_id != mine:
                self._painter.draw(partial(notice.lines, self._painter.palette))
            if notice.needs_you:
                message = f"{notice.label}: {notice.about or notice.badge.word}"
                self._prompt.print(alert_sequence(self._settings.notify, message, self._backend.caller.env))

    def _notice_logins(self, batch: list[Event]) -> None:
        """Some agents find that they have no login only when they are prompted."""
        for event in batch:
            if (
                isinstance(event, events.TurnEnded)
                and (error := event.summary.error)
                and error.code == Code.AUTH_REQUIRED
            ):
                self._jobs.start("logging in", partial(self._log_in, event.session_id, event.turn))

    async def _log_in(self, session_id: str, turn: int) -> None:
        if self._sending:
            await asyncio.wait([self._sending])
        await self._interpreter.log_in_and_resend(session_id, turn)
