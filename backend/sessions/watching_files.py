"""A session's checkpoints: one around each turn, and a warning when another session changes the same file."""

import asyncio
from collections.abc import Callable

from ..checkpoints import steps
from ..checkpoints.history import History
from ..checkpoints.steps import Step
from ..errors import ForedeckError
from ..model.phrases import headline, some
from ..paths import shown
from .journal import Journal
from .turn import Turn

_MOST_LISTED = 1000
_NOTICEABLE_SECONDS = 4
_RECENT_SECONDS = 86400


class FileWatch:
    def __init__(self, journal: Journal, other: Callable[[str], Journal | None]) -> None:
        """`other` finds a session that is live."""
        self._journal = journal
        self._checkpoints = journal.around.checkpoints
        self._other = other
        self._said: set[str] = set()
        self._warned: set[tuple[str, str]] = set()

    async def before(self, turn: Turn) -> None:
        record = self._journal.record
        news = "Taking a snapshot of the workspace, so that this turn can be undone."
        slow = asyncio.get_running_loop().call_later(_NOTICEABLE_SECONDS, self._journal.notice, "info", news)
        try:
            await self._checkpoints.begin(
                record.id, record.workspace, turn.number, headline(turn.text), turn.files.keys
            )
        except (ForedeckError, OSError) as error:
            self._say_uncovered(error)
        finally:
            slow.cancel()

    async def after(self, turn: Turn) -> None:
        try:
            step = await self._checkpoints.end(self._journal.record.id)
        except (ForedeckError, OSError) as error:
            return self._say_uncovered(error)
        if step and step.changes:
            turn.files = turn.files | dict.fromkeys(shown(change.path) for change in step.changes[:_MOST_LISTED])
            await self._warn_of_overlap(step)
        return None

    def _say_uncovered(self, error: Exception) -> None:
        if (message := ForedeckError.of(error).message) not in self._said:
            self._said.add(message)
            self._journal.notice("warning", f"This turn cannot be undone. {message}")

    async def _warn_of_overlap(self, step: Step) -> None:
        recent = await self._checkpoints.database.run(
            steps.of_workspace, step.workspace, step.started - _RECENT_SECONDS
        )
        mine = {change.path for change in step.changes}
        for session_id in {other.session_id for other in recent} - {step.session_id}:
            if not (other := self._other(session_id)):
                continue
            history = History([earlier for earlier in recent if earlier.session_id == session_id])
            theirs = {change.path for turn in history.turns for change in history.remaining(turn)}
            theirs |= {path for path, holder in step.shared.items() if holder == session_id}
            if both := sorted(path for path in mine & theirs if (session_id, path) not in self._warned):
                self._warned.update((session_id, path) for path in both)
                files = some([shown(path) for path in both], 5)
                for here, there in ((self._journal, other), (other, self._journal)):
                    advice = "`session create --worktree` keeps sessions apart."
                    here.notice("warning", f"The session {there.record.label} has also changed {files}. {advice}")
