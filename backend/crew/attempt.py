"""One try at a task, in the daemon: the agent's turns, the check, and keeping the work however it ends."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from ..adapter.base import Backend
from ..background import finish_apart
from ..commands.task_work import Finished
from ..commands.turns import Run, WaitSession
from ..errors import Code, ForedeckError
from ..model.crew import Assignment
from ..model.phrases import some
from ..model.sessions import TurnResult
from ..redaction import scrub
from ..sessions.in_worktree import run_for
from ..sessions.live import LiveSession
from . import briefs
from .bench import Bench
from .toolkit import until_tools_are_there

MOST_TURNS = 3
_CHECK_SECONDS = 3600


@dataclass
class Attempt:
    """A failure whose details say `final` would only come again, or is what a person wanted."""

    backend: Backend
    session: LiveSession
    bench: Bench
    assignment: Assignment
    report: Callable[[str], Awaitable[None]]

    async def run(self) -> Finished:
        try:
            text = await self._converse()
        except BaseException:
            await self.session.stop()
            try:
                await finish_apart(self.bench.put_aside)
            except (ForedeckError, OSError) as error:
                self.session.journal.notice("warning", f"The work stays in the worktree. {error}")
            raise
        await self.session.stop()
        return Finished(text=text, commit=await finish_apart(self.bench.hand_over), start=self.bench.start)

    async def _converse(self) -> str:
        """All that the agent said."""
        conflicted = await finish_apart(self.bench.catch_up)
        prompt = "\n\n".join([self.assignment.brief, *([briefs.conflicts(conflicted)] if conflicted else [])])
        await until_tools_are_there(self.session)
        said, why = list[str](), ""
        for _ in range(MOST_TURNS):
            said.append(await self._turn(prompt))
            if not (objection := await self._objection()):
                return "\n\n".join(filter(None, said))
            why, prompt = objection
            await self.report(why)
        raise ForedeckError(Code.TURN_FAILED, f"{why} That was turn {MOST_TURNS}.", final=True, text=prompt)

    async def _turn(self, prompt: str) -> str:
        id = self.session.record.id
        try:
            result = await self.backend.call(Run(session=id, text=prompt, unanswered="wait"))
        except ForedeckError as error:
            error.details["final"] = error.code in (Code.CANCELLED, Code.TURN_BLOCKED)
            raise
        # A person's reason for a rejection is a further prompt, and so is what they type into the session.
        result = (await self.backend.call(WaitSession(session=id))).last_turn or result
        await self._require_done(result)
        return result.text.strip()

    async def _require_done(self, turn: TurnResult) -> None:
        if turn.outcome != "completed":
            why = turn.error.message if turn.error else f"The turn was {turn.outcome.replace('_', ' ')}."
            raise ForedeckError(Code.TURN_FAILED, why, final=turn.outcome != "failed")
        has_text, has_work = bool(turn.text.strip()), await finish_apart(self.bench.has_work)
        if turn.rejected and not (has_text and has_work and turn.stop_reason != "cancelled"):
            message = f"The agent stopped at what was rejected: {turn.rejected[-1].title}."
            raise ForedeckError(Code.TURN_BLOCKED, message, final=True, text=turn.text)
        if not (has_text or (has_work and turn.files_changed)):
            raise ForedeckError(Code.TURN_FAILED, "The agent ended its turn with nothing said and nothing changed.")

    async def _objection(self) -> tuple[str, str] | None:
        """Why the work is not done yet: for a person, and for the agent."""
        if conflicted := await finish_apart(self.bench.conclude_merges):
            return f"Conflicts are left in {some(conflicted, 10)}.", briefs.conflicts(conflicted)
        if not (command := self.assignment.check):
            return None
        journal = self.session.journal
        journal.notice("info", f"Checking: {command}")
        try:
            async with asyncio.timeout(_CHECK_SECONDS):
                status, output = await run_for(self.session, command, self.session.record.workspace)
        except TimeoutError:
            status, output = None, ""
        if status == 0:
            journal.notice("info", "The check passed.")
            return None
        ending = "ran too long" if status is None else f"ended with {status}"
        return f"The check {ending}.", briefs.failed_check(command, status, scrub(output))
