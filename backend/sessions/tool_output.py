"""One tool call's output, logged so that storage grows with the output however often an agent repeats it."""

import asyncio

from ..model import events
from ..store.payloads import INLINE_LIMIT
from .journal import Journal

_HALF = INLINE_LIMIT // 2
_REWRITE_SECONDS = 1


class ToolOutput:
    """Past the log's limit all of it goes to a file, and the log ends up with its start and its end."""

    def __init__(self, journal: Journal, block: int) -> None:
        self.payload: str | None = None
        self.length = 0
        self._journal = journal
        self._block = block
        self._head = self._tail = ""
        self._rewrite: str | None = None
        self._cooldown: asyncio.TimerHandle | None = None

    def append(self, text: str, keep: int | None = None) -> None:
        payloads = self._journal.around.payloads
        if self.length + len(text) > INLINE_LIMIT:
            if not self.payload:
                self.payload = payloads.new_path(self._journal.record.id)
                payloads.append(self.payload, self._head)
            payloads.append(self.payload, text)
        logged = text[: INLINE_LIMIT - len(self._head)]
        self._head += logged
        self._tail = (self._tail + text[-_HALF:])[-_HALF:]
        self.length += len(text)
        if logged or keep is not None:
            self._journal.emit(events.ToolOutput(block=self._block, text=logged, keep=keep))

    def set(self, text: str) -> None:
        """All the output so far. What is not simply more of it is logged at most once a second."""
        if text.startswith(self._head) and text.endswith(self._tail, 0, self.length) and len(text) >= self.length:
            self._rewrite = None
            self.append(text[self.length :])
        else:
            self._rewrite = text
            if not self._cooldown:
                self._catch_up()

    def finish(self) -> None:
        if self._cooldown:
            self._cooldown.cancel()
        self._catch_up()
        if self.length > INLINE_LIMIT:
            gap = f"\n… {self.length - 2 * _HALF:,} more characters are in {self.payload} …\n"
            self._journal.emit(events.ToolOutput(block=self._block, text=gap + self._tail, keep=_HALF))

    def _catch_up(self) -> None:
        text, self._rewrite, self._cooldown = self._rewrite, None, None
        if text is not None:
            self.payload, self.length, self._head, self._tail = None, 0, "", ""
            self.append(text, keep=0)
            self._cooldown = asyncio.get_running_loop().call_later(_REWRITE_SECONDS, self._catch_up)
