"""A list of choices that an input beside it drives."""

from collections.abc import Sequence

from textual.content import Content
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from ...backend.model.safe_text import one_line
from ...backend.model.sessions import Choice

_MOST_SHOWN = 200
_WIDEST_NAME = 32


class ChoiceList(OptionList, can_focus=False):
    DEFAULT_CSS = """
    ChoiceList.-textual-compact {
        height: auto; background: $background;
        text-wrap: nowrap; text-overflow: ellipsis;
        & > .option-list--option { padding: 0 1; }
        & > .option-list--option-highlighted { color: $foreground; background: $primary 30%; text-style: bold; }
        &:ansi > .option-list--option-highlighted { background: ansi_default; text-style: bold reverse; }
    }
    """

    def __init__(self) -> None:
        super().__init__(compact=True, markup=False)
        self.choices: Sequence[Choice] = ()

    @property
    def chosen(self) -> Choice | None:
        return None if self.highlighted is None else self.choices[self.highlighted]

    def offer(self, choices: Sequence[Choice], current: str | None = None) -> None:
        self.choices = choices[:_MOST_SHOWN]
        names = [Content(one_line(choice.name or choice.id)) for choice in self.choices]
        room = min(max((name.cell_length for name in names), default=0), _WIDEST_NAME)
        options: list[Option] = []
        for choice, name in zip(self.choices, names, strict=True):
            mark = "" if current is None else "✓ " if choice.id == current else "  "
            about = " " * max(room - name.cell_length, 0) + "  " + one_line(choice.description or "")
            options.append(Option(Content.assemble(mark, name, (about.rstrip(), "dim"))))
        if more := len(choices) - len(self.choices):
            options.append(Option(Content(f"… and {more:,} more: type to narrow them down"), disabled=True))
        self.set_options(options or [Option(Content("Nothing matches."), disabled=True)])
        self.highlighted = None


def matching(choices: Sequence[Choice], typed: str) -> list[Choice]:
    """The best first: by the start of the name, by words anywhere, then by letters in order."""
    wanted = typed.casefold().strip()
    words, letters = wanted.split(), wanted.replace(" ", "")

    def rank(choice: Choice) -> int | None:
        name = choice.name.casefold()
        if name.startswith(wanted):
            return int(name != wanted)
        for place, text in enumerate((name, f"{name} {choice.id} {choice.description or ''}".casefold()), 2):
            if all(word in text for word in words):
                return place
        remaining = iter(name)
        return 4 if all(letter in remaining for letter in letters) else None

    ranked = [(place, choice) for choice in choices if (place := rank(choice)) is not None]
    return [choice for _, choice in sorted(ranked, key=lambda pair: pair[0])]
