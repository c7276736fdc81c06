"""One session: its queue of prompts, the turn that is running, and the state that follows from them."""

import asyncio
import logging
import os
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from ..acp import wire
from ..acp.agent import Agent
from ..acp.transport import Json
from ..errors import Code, ForedeckError
from ..model import events
from ..model.base import now
from ..model.phrases import headline
from ..model.sessions import Outcome, Session, State
from .journal import Journal
from .link import Link
from .surroundings import Surroundings
from .turn import Turn
from .watching_files import FileWatch

logger = logging.getLogger(__name__)


class LiveSession:
    def __init__(
        self,
        record: Session,
        around: Surroundings,
        make_room: Callable[["LiveSession"], Awaitable[None]],
        other: Callable[[str], Journal | None],
    ) -> None:
        self.journal = Journal(record, around, self._derived)
        self.link = Link(self.journal, lambda: make_room(self), self._enforce_cap)
        self.queue: list[Turn] = []
        self.stop_when_idle = False
        self._around = around
        self._files = FileWatch(self.journal, other)
        self._worker: asyncio.Task[None] | None = None
        self._playing: asyncio.Task[None] | None = None

    @property
    def record(self) -> Session:
        return self.journal.record

    @property
    def is_busy(self) -> bool:
        """Something is under way that will end by itself, or when a proposal is answered."""
        has_work = self.journal.turn or (self.queue and not self._over_cap)
        return bool(has_work) or self.link.phase in ("queued", "starting")

    @property
    def is_needed(self) -> bool:
        return self.is_busy or bool(self._around.inbox.of(self.record.id))

    @property
    def can_sleep(self) -> bool:
        """Its agent could be stopped now and nothing would be lost."""
        if self.is_needed:
            return False
        agent = self.link.agent
        return not agent or (
            (agent.can_resume or not self.record.has_context) and not self.link.client.terminals.any_running
        )

    def submit(self, turn: Turn, *, first: bool = False) -> Turn:
        """Agents differ in what they do with a prompt during a turn, so the queue is ours."""
        turn.number = self.record.turns + 1
        self.queue.insert(0 if first else len(self.queue), turn)
        self.journal.emit(events.TurnQueued(prompt=turn.queued()), turn.number)
        self.journal.update(turns=turn.number, title=self.record.title or headline(turn.text, 60))
        self._worker = self._worker or self._around.background.start(self._work())
        return turn

    def follow_up(self, text: str, dictated: tuple[str | None, str] | None = None) -> None:
        """A person's answer that ACP cannot carry. It is the next prompt, under the same terms as this turn."""
        turn = self.journal.turn
        self.submit(Turn(text, [], turn and turn.approve, turn and turn.unanswered, dictated), first=True)

    async def steer(self, prompt: Turn) -> int | None:
        """The running turn that took the prompt in, or None if there is none that can."""
        turn, agent = self.journal.turn, self.link.agent
        if not (turn and turn.sent and not turn.interrupted and agent and agent.can_steer):
            return None
        reply = await agent.call(
            "_session/steering",
            sessionId=self.record.remote_id,
            prompt=_content(prompt, agent),
            _meta={"steering": {"idleBehavior": "promptRequired"}},
        )
        if wire.dig(reply, "outcome") not in ("injected", "startedNewTurn"):
            return None
        self.journal.emit(events.TextAdded(type="user_message", block=self.journal.next_block, text=prompt.text))
        return turn.number

    def queued(self, number: int) -> Turn:
        if not (turn := next((turn for turn in self.queue if turn.number == number), None)):
            raise ForedeckError(
                Code.TURN_NOT_FOUND, f"Prompt {number} is not in the queue; it may have been sent.", field="turn"
            )
        return turn

    def cancel(self, turn: Turn, outcome: Outcome = "cancelled") -> None:
        if turn.interrupted or turn.is_over or turn.ended.done():
            return
        turn.interrupted = outcome
        if turn in self.queue:
            self.queue.remove(turn)
            turn.ended.set_result(turn.summary())
        elif turn.sent:
            self._around.background.start(self._interrupt(turn))
        elif self._playing and turn is self.journal.turn:
            self._playing.cancel()
        self.journal.update()

    def cancel_all(self) -> None:
        """The texts of queued prompts are kept in the transcript."""
        for turn in list(self.queue):
            self.journal.notice("info", f"Not sent: {turn.text}")
            self.cancel(turn)
        if self.journal.turn:
            self.cancel(self.journal.turn)

    async def stop(self, *, for_good: bool = True) -> None:
        """Unless it is `for_good`, the session does not show as stopped: only its agent is."""
        turn = self.journal.turn
        self.cancel_all()
        if turn:
            await asyncio.wait([turn.ended], timeout=1)  # An agent that ends its turn itself also saves it.
        await self.link.sleep("stopped" if for_good else None)
        if turn:
            await asyncio.wait([turn.ended])

    async def until(self, reached: Callable[[], Any]) -> None:
        while not reached():
            await self.journal.changed.wait()

    def _derived(self) -> dict[str, Any]:
        about_to_start = not (self.journal.turn or self._over_cap)  # The first prompt then never shows as queued.
        queue = [turn.queued() for turn in self.queue[about_to_start:]]
        return {"state": self._state(), "running": self.link.phase == "up", "queue": queue}

    def _state(self) -> State:
        turn, phase = self.journal.turn, self.link.phase
        if turn and turn.interrupted:
            return "cancelling"
        if self._around.inbox.of(self.record.id):
            return "needs_you"
        if phase in ("queued", "starting"):
            return phase
        if turn and turn.sent and self.silent_seconds > self._stalled_seconds:
            return "rate_limited" if any(quota.exhausted for quota in self.record.quotas) else "stalled"
        if self.is_busy:
            return "working"
        return "paused" if self._over_cap and (self.queue or self.link.rest == "idle") else self.link.rest

    @property
    def silent_seconds(self) -> float:
        """Since the agent last sent anything, or anything was added to the transcript."""
        heard = time.monotonic() - self.link.client.updates.heard_at
        return min(heard, (now() - self.record.active_at).total_seconds())

    @property
    def _stalled_seconds(self) -> float:
        """Silence with no allowance left is explained at once."""
        seconds = self._around.settings.current().stalled_seconds
        return min(seconds, 3) if any(quota.exhausted for quota in self.record.quotas) else seconds

    @property
    def _over_cap(self) -> bool:
        return bool(self.record.spending_cap and (self.record.cost or 0) >= self.record.spending_cap)

    def _cap_message(self) -> str:
        return (
            f"Paused: the session has reached its spending cap of {self.record.spending_cap:g} {self.record.currency}. "
            f"To go on: foredeck session policy --session {self.record.id} --spending-cap AMOUNT"
        )

    def _enforce_cap(self) -> None:
        """At a tool call, not at the report of the cost: that often comes just as a turn completes."""
        if self._over_cap and (turn := self.journal.turn) and not turn.interrupted:
            self.journal.notice("warning", self._cap_message())
            self.cancel(turn, "blocked")

    async def _work(self) -> None:
        try:
            while self.queue:
                if self._over_cap:
                    await self._pause()
                else:
                    await self._take(self.queue.pop(0))
        finally:
            self._worker = None
        if self.stop_when_idle:
            self.stop_when_idle = False
            await self.link.sleep("stopped")

    async def _pause(self) -> None:
        self.journal.notice("warning", self._cap_message())
        while self.queue and self._over_cap:
            if unattended := next(
                (t for t in self.queue if (t.unanswered or self.record.unanswered) == "reject"), None
            ):
                self.cancel(unattended, "blocked")
            else:
                await self.journal.changed.wait()

    async def _take(self, turn: Turn) -> None:
        self.journal.begin(turn)
        turn.started = time.monotonic()
        attached = turn.queued().attachments
        self.journal.emit(events.TurnStarted(block=self.journal.next_block, text=turn.text, attachments=attached))
        self.journal.update(unread=False)
        playing = self._playing = asyncio.create_task(self._play(turn))
        await asyncio.wait([playing])
        turn.is_over = True
        if not playing.cancelled() and isinstance(error := playing.exception(), Exception):
            turn.failure = ForedeckError.of(error)
            if turn.failure.code == Code.INTERNAL_ERROR:
                logger.error("Turn %s of %s failed", turn.number, self.record.id, exc_info=error)
        await self._tidy(turn)
        await self._files.after(turn)
        summary = turn.summary()
        self.journal.emit(events.TurnEnded(block=self.journal.next_block, summary=summary))
        self.journal.turn = self._playing = None
        self.journal.update(unread=not turn.interrupted)
        turn.ended.set_result(summary)

    async def _play(self, turn: Turn) -> None:
        if not os.path.isdir(workspace := self.record.workspace):  # A running agent would work on, and save nothing.
            raise ForedeckError(Code.IO_FAILURE, f"The workspace {workspace} is not a folder any more.", path=workspace)
        await self.link.wake()
        await self._files.before(turn)
        agent = await self.link.wake()  # It may have gone meanwhile.
        updates = self.link.client.updates
        notes = [{"type": "text", "text": note} for note in self.record.notes]
        content = [*self.link.fitting.ahead_of(turn.text, agent), *_content(turn, agent), *notes]
        turn.sent, turn.context_lost, self.link.context_lost = True, self.link.context_lost, False
        updates.begin_turn()
        self.journal.update(has_context=True, notes=[])
        try:
            reply = await agent.connection.request(
                "session/prompt", {"sessionId": self.record.remote_id, "prompt": content}
            )
        except ForedeckError as error:
            raise self.link.explain(error) from None
        turn.stop_reason = str(wire.dig(reply, "stopReason") or "") or None
        if tokens := wire.dig(reply, "usage"):
            with suppress(ValidationError):
                turn.usage |= wire.Tokens.model_validate(tokens).model_dump(exclude={"meta"}, exclude_none=True)
        if turn.flagged_as_failed:
            said = updates.last_message.strip() or "the model failed"
            raise ForedeckError(Code.AGENT_ERROR, f"{self.record.runtime}: {said}", runtime=self.record.runtime)
        if why := turn.why_cut_short():
            raise ForedeckError(Code.TURN_FAILED, why)

    async def _tidy(self, turn: Turn) -> None:
        if not turn.sent:
            return
        agent, unfinished = self.link.agent, self.link.client.calls.close_open()
        if turn.failure and turn.failure.code == Code.AUTH_REQUIRED:
            await self.link.sleep("needs_login")
        elif agent and agent.connection.ended.is_set():
            await self.link.sleep("crashed", gently=False)
        elif (
            turn.interrupted
            and agent
            and agent.runtime.commands_survive_cancel
            and any(c.kind == "execute" for c in unfinished)
        ):
            await self.link.sleep()

    async def _interrupt(self, turn: Turn) -> None:
        agent = self.link.agent
        if agent:
            await agent.connection.notify("session/cancel", {"sessionId": self.record.remote_id})
        self._around.inbox.cancel(self.record.id, "The turn was cancelled.")
        await self.link.client.terminals.kill_running()
        await asyncio.wait([turn.ended], timeout=self._around.settings.current().cancel_seconds)
        if not turn.ended.done() and self.link.agent is agent:
            self.journal.notice(
                "warning", "The agent ignored the cancel, so it was stopped. The next prompt resumes it."
            )
            await self.link.sleep(gently=False)


def _content(turn: Turn, agent: Agent) -> list[Json]:
    return [{"type": "text", "text": turn.text}, *(file.content_block(agent.hello) for file in turn.attachments)]
