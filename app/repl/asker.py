"""Questions, put inline."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from typing import Protocol

from rich.text import Text

from ...backend.errors import Code, ForedeckError
from ...backend.model.safe_text import one_line
from ...backend.model.sessions import Choice
from ...widgets.drawing.layout import table
from ..common.remedies import Asker
from . import programs
from .painter import Painter
from .prompt import Prompt


class Person(Asker, Protocol):
    """Whoever is at the REPL, if anyone is."""

    is_there: bool

    async def ask_secret(self, question: str) -> str | None: ...
    def terminal(self) -> AbstractAsyncContextManager[None]: ...


class InlineAsker:
    is_there = True

    def __init__(self, prompt: Prompt, painter: Painter) -> None:
        self.asking = 0
        self._prompt = prompt
        self._painter = painter

    async def confirm(self, question: str) -> bool:
        self._put(question)
        return (await self._read("yes or no?", ("yes", "no")) or "").strip().lower() in ("y", "yes")

    async def choose(self, question: str, choices: Sequence[Choice]) -> str | None:
        self._put(question)
        rows = [(f"  {n}", c.name, (c.description or "", "dim")) for n, c in enumerate(choices, 1)]
        self._painter.draw(lambda width: [table((), rows, width)])
        known = {one_line(name).casefold(): c.id for c in choices for name in (c.id, c.name)}
        known |= {str(number): choice.id for number, choice in enumerate(choices, 1)}
        while typed := (await self._read(f"1-{len(choices)}?", [one_line(c.name) for c in choices]) or "").strip():
            if typed.casefold() in known:
                return known[typed.casefold()]
            self._painter.say("Give one of the numbers or names. Ctrl+C backs out.", "attention")
        return None

    async def review(self, question: str, text: Text, choices: Sequence[Choice]) -> str | None:
        self._painter.print(text)
        return await self.choose(question, choices)

    def tell(self, news: str) -> None:
        self._painter.say(news)

    async def ask_text(self, question: str) -> str | None:
        self._put(question)
        return await self._read("?", ())

    async def ask_secret(self, question: str) -> str | None:
        self._put(question)
        return await self._read("?", (), secret=True)

    async def run_on_terminal(self, argv: Sequence[str], env: Mapping[str, str]) -> int:
        await self._painter.paint()
        async with self.terminal():
            return await programs.run(argv, env)

    def terminal(self) -> AbstractAsyncContextManager[None]:
        return self._prompt.handed_over()

    def _put(self, question: str) -> None:
        self._painter.say(f"? {question}", "attention")

    async def _read(self, label: str, offered: Sequence[str], *, secret: bool = False) -> str | None:
        self.asking += 1
        try:
            await self._painter.paint()
            typed = await self._prompt.ask(label, offered, secret=secret)
        finally:
            self.asking -= 1
        self._painter.say(f"{label} {'(backed out)' if typed is None else '•••' if secret else typed}")
        return typed


class Nobody:
    """With piped input no question is answered, so the failure behind it stands."""

    is_there = False

    async def confirm(self, question: str) -> bool:
        return False

    async def choose(self, question: str, choices: Sequence[Choice]) -> str | None:
        return None

    async def review(self, question: str, text: Text, choices: Sequence[Choice]) -> str | None:
        return None

    def tell(self, news: str) -> None:
        pass

    async def ask_text(self, question: str) -> str | None:
        return None

    async def ask_secret(self, question: str) -> str | None:
        return None

    async def run_on_terminal(self, argv: Sequence[str], env: Mapping[str, str]) -> int:
        raise ForedeckError(Code.AUTH_REQUIRED, "That login needs a terminal.")

    def terminal(self) -> AbstractAsyncContextManager[None]:
        return nullcontext()
