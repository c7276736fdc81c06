"""Fills in the prompt once the program is loaded: colours, what is growing, the toolbar and the menu's values."""

import time
from collections.abc import Callable

from prompt_toolkit.completion import Completion
from prompt_toolkit.cursor_shapes import ModalCursorShapeConfig, SimpleCursorShapeConfig
from prompt_toolkit.enums import EditingMode
from prompt_toolkit.styles import Style
from rich.console import Console
from rich.style import Style as RichStyle
from rich.text import Text

from ...backend.adapter.base import Backend
from ...backend.errors import ForedeckError
from ...backend.model.phrases import headline
from ...backend.model.safe_text import one_line
from ...backend.model.settings import Settings
from ...themes.palette import Palette
from ...widgets.drawing.wording import plural
from ..common import slash
from .keys import OWN
from .prompt import STYLES, Prompt, well_formed
from .seat import Seat
from .status import toolbar
from .styled import depth, fragments, style_string

_MOST_GROWING_ROWS = 12
_MOST_QUEUED_ROWS = 3


class Window:
    def __init__(self, prompt: Prompt, backend: Backend, host: str | None = None) -> None:
        self.seat: Seat | None = None
        self.doing: Callable[[], str | None] = lambda: None
        self.unsent: Callable[[], list[str]] = list
        self._prompt = prompt
        self._backend = backend
        self._host = host
        self._console = Console()
        prompt.menu.source, prompt.history.is_secret = self._completions, slash.has_secret

    def restyle(self, settings: Settings, palette: Palette) -> None:
        self._palette, app = palette, self._prompt.app
        self._prompt.on_change = self.update_toolbar
        accent, quiet = (style_string(RichStyle.parse(palette.style(tone))) for tone in ("accent", "quiet"))
        colours = {"mark": f"bold {accent}", "chosen": f"reverse {accent}", "quiet": quiet}
        self._prompt.style = Style.from_dict(STYLES | colours | {"auto-suggestion": f"fg:default {quiet}"})
        self._prompt.depth = depth(self._console)
        app.editing_mode = EditingMode(settings.editing_mode.upper())
        app.cursor = ModalCursorShapeConfig() if settings.editing_mode == "vi" else SimpleCursorShapeConfig()

    def size(self) -> tuple[int, int]:
        size = self._prompt.app.output.get_size()
        return size.columns, max(2, min(_MOST_GROWING_ROWS, size.rows // 3))

    def show(self, finished: str, growing: list[Text]) -> None:
        prompt, session, width = self._prompt, self.seat and self.seat.session, self.size()[0]
        queued = [f"○ queued {p.id}: {headline(p.text, width)}" for p in session.queue] if session else []
        queued += [f"○ {headline(text, width)}" for text in self.unsent()]
        if len(queued) > _MOST_QUEUED_ROWS:
            queued[_MOST_QUEUED_ROWS - 1 :] = [f"○ and {len(queued) - _MOST_QUEUED_ROWS + 1} more"]
        lines = [*growing, *(Text(one_line(line), self._palette.style("quiet")) for line in queued)]
        live = [*fragments([*lines, Text()], self._console), ("", "")]
        before = prompt.live, prompt.toolbar
        prompt.live, prompt.addressee = live, one_line(session.agent_label) if session else "the agent"
        self.update_toolbar()
        if finished or before != (prompt.live, prompt.toolbar):
            prompt.print(finished)

    def update_toolbar(self) -> None:
        seat, count = self.seat, self._prompt.buffer.document.line_count
        doing = self.doing() or (plural(count, "line") if count > 1 else None)
        waiting = list(seat.feed.overview.proposals.values()) if seat else []
        line = toolbar(seat and seat.session, waiting, doing, self._palette, self.size()[0], self._host)
        self._prompt.toolbar = fragments([line], self._console)

    async def _completions(self, typed: str) -> list[Completion]:
        if question := self._prompt.question:
            offered = (text for text in question.offered if typed and text.casefold().startswith(typed.casefold()))
            return [Completion(text, -len(typed)) for text in offered]
        try:
            place = self.seat.place(time.monotonic()) if self.seat else slash.Place()
            found = await slash.suggest(self._backend, well_formed(typed), place, OWN)
        except ForedeckError:
            return []
        return [Completion(s.text, -s.replaces, one_line(s.text), one_line(s.help)) for s in found]
