"""The one-row strips around the panes: tabs at the top, keys at the bottom, and banners."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rich.style import Style
from rich.text import Text
from textual import events
from textual.keys import format_key
from textual.message import Message
from textual.strip import Strip
from textual.timer import Timer
from textual.widget import Widget

from ..backend.model.safe_text import one_line
from ..themes.palette import Palette
from .rows import spread, strip_of

_ROOM_FOR_KEYS, _ROOM_FOR_NAME = 116, 140
_ALWAYS_SHOWN = 2


class Hint(NamedTuple):
    """A key, and what it does. A click on it presses the key."""

    key: str
    label: str
    tone: str = "quiet"
    action: str = ""
    """What a click asks for in place of the key, which something else may be taking."""


class Fact(NamedTuple):
    figure: str
    word: str
    tone: str


def key_name(key: str) -> str:
    """As it is on the keyboard: `/`, not `slash`."""
    held, plus, last = key.rpartition("+")
    return held + plus + name if (name := format_key(last)).isascii() else key


class Bar(Widget):
    ALLOW_SELECT = False
    DEFAULT_CSS = "Bar { height: 1; padding: 0 1; }"

    @dataclass
    class Pressed(Message):
        key: str
        action: str

    def __init__(self, palette: Palette, id: str | None = None) -> None:
        super().__init__(id=id)
        self.palette = palette
        self._shown: object = None

    def line(self, width: int) -> Text:
        raise NotImplementedError

    def render_line(self, y: int) -> Strip:
        return strip_of(self.line(self.size.width), self)

    def on_click(self, event: events.Click) -> None:
        if pressed := event.style.meta.get("pressed"):
            self.post_message(self.Pressed(*pressed))

    def _repaint_for(self, *shown: object) -> None:
        if shown != self._shown:
            self._shown = shown
            self.refresh()

    def _hint(self, hint: Hint, style: str = "") -> Text:
        text = Text.assemble(
            hint.key and f"{key_name(hint.key)} ", (one_line(hint.label), style or self.palette.style(hint.tone))
        )
        text.stylize(Style(meta={"pressed": (hint.key, hint.action)}))
        return text


class TopBar(Bar):
    _tabs: Sequence[Hint] = ()
    _active = 0
    _facts: Sequence[Fact] = ()

    def show(self, tabs: Sequence[Hint], active: int, facts: Sequence[Fact]) -> None:
        """Short of room, the tabs lose their keys, all facts but the first their words, and the last facts go.

        The last tabs fold away before a fact that is not quiet does: who needs you matters more than their names.
        """
        self._tabs, self._active, self._facts = tabs, active, facts
        self._repaint_for(tabs, active, facts)

    def line(self, width: int) -> Text:
        count, lively = len(self._facts), sum(fact.tone != "quiet" for fact in self._facts)
        needed = self._written(lively, 1).cell_len + 2 if lively else 0
        for kept in range(len(self._tabs), min(_ALWAYS_SHOWN, len(self._tabs)), -1):
            if (left := self._names(kept, width)).cell_len + needed <= width:
                break
        else:
            left = self._names(_ALWAYS_SHOWN, width)
        ways = [(count, worded) for worded in range(count, 1, -1)] + [(shown, 1) for shown in range(count, 0, -1)]
        tried = (self._written(shown, worded) for shown, worded in [*ways, (1, 0)])
        return spread(left, next((each for each in tried if left.cell_len + each.cell_len + 2 <= width), Text()), width)

    def _names(self, kept: int, width: int) -> Text:
        """The first tabs and the active one. A click on the count of the others opens the next of them."""
        tabs = self._tabs if width >= _ROOM_FOR_KEYS else [tab._replace(key="") for tab in self._tabs]
        shown = [place for place in range(len(tabs)) if place < kept or place == self._active]
        parts = [self._hint(tabs[place], "bold underline" * (place == self._active)) for place in shown]
        if folded := [place for place in range(len(tabs)) if place not in shown]:
            following = next((place for place in folded if place > self._active), folded[0])
            parts.append(self._hint(tabs[following]._replace(key="", label=f"+{len(folded)}")))
        if (is_wide := width >= _ROOM_FOR_NAME) or not parts:
            parts.insert(0, Text.assemble(("foredeck", f"bold {self.palette.style('accent')}")))
        return Text("   " if is_wide else "  ").join(parts)

    def _written(self, shown: int, worded: int) -> Text:
        return Text("  ").join(
            Text.assemble((one_line(f"{figure} {word}" if place < worded else figure), self.palette.style(tone)))
            for place, (figure, word, tone) in enumerate(self._facts[:shown])
        )


class KeyBar(Bar):
    _hints: Sequence[Hint] = ()
    _said = ""
    _timer: Timer | None = None

    def show(self, hints: Sequence[Hint]) -> None:
        """As many as fit, from the first on. The last one always shows."""
        self._hints = hints
        self._repaint_for(hints)

    def say(self, text: str, seconds: float = 0) -> None:
        """In place of the keys, for a moment."""
        if self._timer:
            self._timer.stop()
        self._said, self._timer = text, self.set_timer(seconds, lambda: self.say("")) if text else None
        self.refresh()

    def line(self, width: int) -> Text:
        if self._said:
            return Text(one_line(self._said), f"bold {self.palette.style('accent')}")
        hints = [self._hint(hint) for hint in self._hints]
        while len(hints) > 1 and sum(hint.cell_len + 3 for hint in hints) - 3 > width:
            del hints[-2]
        return Text("   ").join(hints)


class Banner(Bar):
    """What is wrong, and the key that puts it right."""

    DEFAULT_CSS = "Banner { display: none; }"

    text = ""
    _tone = "bad"
    _remedy: Hint | None = None

    def show(self, text: str = "", tone: str = "bad", remedy: Hint | None = None) -> None:
        self.text, self._tone, self._remedy = text, tone, remedy
        self.display = bool(text)
        self._repaint_for(text, tone, remedy)

    def line(self, width: int) -> Text:
        remedy = self._hint(self._remedy, "bold") if self._remedy else Text()
        return spread(Text(one_line(self.text), self.palette.style(self._tone)), remedy, width)


class SectionBar(Bar):
    _sections: Sequence[Hint] = ()
    _active = 0

    def show(self, sections: Sequence[Hint], active: int) -> None:
        self._sections, self._active = sections, active
        self._repaint_for(sections, active)

    def line(self, width: int) -> Text:
        parts = [
            self._hint(each, "bold reverse" * (place == self._active)) for place, each in enumerate(self._sections)
        ]
        gap = 3 if sum(part.cell_len + 3 for part in parts) - 3 <= width else 1
        return Text(" " * gap).join(parts)
