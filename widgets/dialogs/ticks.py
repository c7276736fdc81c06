"""Boxes to tick. Textual's own tell on from off by colour alone."""

from collections.abc import Collection, Mapping

from textual.binding import Binding
from textual.content import Content
from textual.widgets import OptionList

from ...backend.model.safe_text import one_line


class Ticks(OptionList):
    DEFAULT_CSS = """
    Ticks.-textual-compact {
        height: auto; max-height: 12; background: transparent;
        & > .option-list--option { padding: 0 1; }
        & > .option-list--option-highlighted { color: $foreground; background: transparent; text-style: none; }
        &:focus { background-tint: transparent; }
        &:focus > .option-list--option-highlighted { color: $foreground; background: $primary 30%; text-style: bold; }
        &:ansi:focus > .option-list--option-highlighted { background: ansi_default; text-style: bold reverse; }
    }
    """
    BINDINGS = [Binding("space", "select", "Tick", show=False, id="form.tick")]

    def __init__(self, labels: Mapping[str, str], ticked: Collection[str], *, several: bool) -> None:
        self.ticked = [value for value in labels if value in ticked]
        self._labels = labels
        self._several = several
        super().__init__(*map(self._prompt, labels), compact=True, markup=False)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """At either end of the list, an arrow key goes on to the next field."""
        return self.highlighted != {"cursor_up": 0, "cursor_down": self.option_count - 1}.get(action, -1)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        event.stop()
        chosen = {list(self._labels)[event.option_index]}
        ticked = chosen ^ set(self.ticked) if self._several else chosen - set(self.ticked)
        self.ticked = [value for value in self._labels if value in ticked]
        for index, value in enumerate(self._labels):
            self.replace_option_prompt_at_index(index, self._prompt(value))

    def _prompt(self, value: str) -> Content:
        off, on = ("[ ]", "[x]") if self._several else ("( )", "(•)")
        return Content.assemble(
            (on, "bold $primary") if value in self.ticked else off, " ", one_line(self._labels[value])
        )
