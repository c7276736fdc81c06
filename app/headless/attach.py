"""Shows one of the daemon's terminals on the caller's own. The emulator's cells are drawn, never a program's bytes."""

import asyncio
import os
import signal
import termios
import tty
from collections.abc import Callable, Generator
from contextlib import contextmanager, suppress

from rich.console import Console
from rich.text import Text

from ...backend.adapter.base import Backend
from ...backend.adapter.connect import address_of
from ...backend.commands.terminals import CreateTerminal, ListTerminals, ReadTerminal, WatchTerminals
from ...backend.errors import Code, ForedeckError
from ...backend.model.events import Event, ScreenChanged, TerminalsChanged
from ...backend.model.safe_text import one_line
from ...backend.model.terminals import INPUT_MODES, Line, Screen, Terminal, Typed
from ..common.typist import Typist, fitted
from ..launcher.terminal import write

_DETACH = b"\x1d"
_ENTER, _LEAVE = "\x1b[?1049h\x1b[?7l\x1b[2J", "\x1b[0m\x1b[?7h\x1b[?25h\x1b[?1049l"


def room() -> tuple[int, int]:
    """Rows and columns. The last row is kept to say where the person is, and the way out."""
    cols, rows = os.get_terminal_size(1)
    return fitted((rows or 24) - 1, cols or 80)


async def chosen(backend: Backend, wanted: str | None, session: str | None) -> Terminal:
    """The one that is named; else the newest that runs; else a new shell."""
    if wanted:
        return (await backend.call(ReadTerminal(terminal=wanted, lines=1))).terminal
    running = [terminal for terminal in (await backend.call(ListTerminals())).items if terminal.exit_status is None]
    rows, cols = room()
    return running[-1] if running else await backend.call(CreateTerminal(session=session, rows=rows, cols=cols))


def parting(terminal: Terminal, how_to_attach: str) -> str:
    if terminal.exit_status is None:
        return f"Terminal {terminal.id} goes on. Come back with: {how_to_attach} {terminal.id}"
    return (
        f"Terminal {terminal.id} has ended ({terminal.state}). `terminal output {terminal.id}` shows what it printed."
    )


class Attachment:
    def __init__(self, backend: Backend, terminal: Terminal) -> None:
        self._backend = backend
        self._terminal = terminal
        self._typist = Typist(backend, terminal.id, self._fail)
        self._console = Console()
        self._lines: dict[int, Line] = {}
        self._screen: Screen | None = None
        self._modes: list[int] = []
        self._is_cut_off = False
        self._over = asyncio.Future[None]()

    async def run(self) -> Terminal:
        """The terminal as it is when the person detaches or its program ends."""
        if self._terminal.exit_status is not None:
            return self._terminal
        with _taken_over(self._read_keys, self._fit):
            self._fit()
            watching = asyncio.create_task(self._backend.stream(WatchTerminals(terminal=self._terminal.id), self._hear))
            try:
                done, _ = await asyncio.wait((watching, self._over), return_when=asyncio.FIRST_COMPLETED)
                done.pop().result()
            finally:
                watching.cancel()
        await self._typist.finish()
        return self._terminal

    def _end(self) -> None:
        if not self._over.done():
            self._over.set_result(None)

    def _fail(self, error: ForedeckError) -> None:
        if error.code == Code.HOST_UNREACHABLE:  # The watcher comes back by itself.
            self._show_drop(True)
        elif not self._over.done():
            self._over.set_exception(error)

    def _show_drop(self, is_cut_off: bool) -> None:
        if is_cut_off != self._is_cut_off:
            self._is_cut_off = is_cut_off
            self._draw_all()

    def _read_keys(self) -> None:
        data = b""
        with suppress(OSError):  # The window has been closed.
            data = os.read(0, 1 << 16)
        keys, detach, _ = data.partition(_DETACH)
        if keys:
            self._typist.send(Typed(kind="bytes", text=keys.decode("latin-1")))
        if detach or not data:
            self._end()

    def _fit(self) -> None:
        self._typist.resize(*room())
        self._draw_all()

    async def _hear(self, batch: list[Event]) -> None:
        self._show_drop(False)
        for event in batch:
            if isinstance(event, ScreenChanged):
                before, self._screen = self._screen, event.screen
                self._lines |= event.screen.lines
                self._draw(event.screen.lines) if before and before.rows == event.screen.rows else self._draw_all()
            elif isinstance(event, TerminalsChanged):
                listed = next((terminal for terminal in event.terminals if terminal.id == self._terminal.id), None)
                self._terminal = listed or self._terminal
                if not listed or listed.exit_status is not None:
                    self._end()

    def _draw_all(self) -> None:
        height, rows = room()[0], self._screen.rows if self._screen else 0
        where = f" on {address.host}" if (address := address_of(self._backend)) else ""
        state = "reconnecting; keys are not sent" if self._is_cut_off else self._terminal.label
        about = one_line(f" ctrl+] detaches · terminal {self._terminal.id}{where} · {state}")
        shown = {y: self._lines.get(y, ()) if y < rows else () for y in range(height)}
        self._draw(shown, self._row(height, ((about, "dim"),)))

    def _draw(self, lines: dict[int, Line], more: str = "") -> None:
        """The real terminal is put in the program's input modes, so what it sends can be passed on as it is."""
        height, screen = room()[0], self._screen
        modes = screen.modes if screen else []
        switches = "" if modes == self._modes else _switched(self._modes, "l") + _switched(modes, "h")
        self._modes = modes
        rows = "".join(self._row(y, line) for y, line in lines.items() if y < height)
        cursor = f"\x1b[{screen.cursor[1] + 1};{screen.cursor[0] + 1}H\x1b[?25h" if screen and screen.cursor else ""
        write(1, f"\x1b[?25l{switches}{rows}{more}{cursor}".encode())

    def _row(self, y: int, line: Line) -> str:
        with self._console.capture() as drawn:
            self._console.print(Text.assemble(*line), end="", soft_wrap=True)
        return f"\x1b[{y + 1}H\x1b[2K{drawn.get()}"


def _switched(modes: list[int] | tuple[int, ...], how: str) -> str:
    return "".join(f"\x1b[?{mode}{how}" for mode in modes)


@contextmanager
def _taken_over(on_keys: Callable[[], None], on_resize: Callable[[], None]) -> Generator[None]:
    loop, settings = asyncio.get_running_loop(), termios.tcgetattr(0)
    tty.setraw(0, termios.TCSANOW)
    write(1, _ENTER.encode())
    loop.add_reader(0, on_keys)
    # Not the loop's own way, which would replace a handler of the REPL's for good.
    before = signal.signal(signal.SIGWINCH, lambda number, frame: loop.call_soon_threadsafe(on_resize))
    try:
        yield
    finally:
        signal.signal(signal.SIGWINCH, before)
        loop.remove_reader(0)
        with suppress(OSError, termios.error):
            write(1, (_switched(INPUT_MODES, "l") + _LEAVE).encode())
            termios.tcsetattr(0, termios.TCSANOW, settings)
