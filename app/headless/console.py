"""The caller's streams, as a command sees them. They may be this process's own, or a launcher's."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence


class Console(ABC):
    def __init__(
        self, env: Mapping[str, str], *, stdin_tty: int, stdout_tty: int, stderr_tty: int, width: int, **more: int
    ) -> None:
        """A launcher of another build may know more facts, or fewer, and must still be able to approve or stop."""
        self.stdin_tty, self.stdout_tty, self.stderr_tty = bool(stdin_tty), bool(stdout_tty), bool(stderr_tty)
        self.width = width if stdout_tty else 0
        """0 where lines must not be cut."""
        self.colour = not env.get("NO_COLOR") and env.get("TERM") != "dumb"
        self.shows_progress = bool(more.get("foreground")) and env.get("TERM") != "dumb"
        self.is_closed = False
        """Whether the reader of the output has gone."""
        self.interrupted = asyncio.Event()
        self.takes_bookmarks = False
        """Whether the caller is beyond a link, which can drop."""
        self.bookmark: str | None = None
        """The one with which it has come back."""

    def hold(self) -> None:  # noqa: B027
        """What is printed from now on reaches the caller together with the next bookmark, or not at all."""

    async def release(self, bookmark: str | None) -> None:  # noqa: B027
        pass

    @abstractmethod
    async def out(self, text: str) -> None: ...

    @abstractmethod
    async def err(self, text: str) -> None: ...

    @abstractmethod
    async def read_stdin(self, patience: float | None = None) -> bytes:
        """All of it. With `patience`, nothing if nothing has come after that many seconds."""

    @abstractmethod
    async def run_on_terminal(self, argv: Sequence[str], env: Mapping[str, str]) -> int: ...
