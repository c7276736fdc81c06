"""A control for each type of field in a form."""

import csv
import io
import math
from collections.abc import Awaitable, Callable, Sequence

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import Input, OptionList, Select

from ...backend.model.proposals import Answer, FormField
from ...backend.model.safe_text import one_line
from ...backend.model.sessions import Choice
from .choices import ChoiceList
from .editors import LineEditor
from .ticks import Ticks

Suggest = Callable[[str], Awaitable[Sequence[Choice]]]

_MOST_LISTED = 6


class Control(Vertical):
    DEFAULT_CSS = "Control { height: auto; }"

    def __init__(self, field: FormField) -> None:
        super().__init__()
        self.field = field

    def answer(self) -> Answer | None:
        """None if it was left empty. Raises ValueError, with what is wrong, if it cannot be read."""
        raise NotImplementedError

    def checked_answer(self) -> Answer | None:
        field, answer = self.field, self.answer()
        if answer is None and field.required:
            raise ValueError("this is needed")
        if answer is not None and not isinstance(answer, bool):
            size = len(answer) if isinstance(answer, str | list) else answer
            unit = {"string": " characters", "array": " of them"}.get(field.type, "")
            if field.minimum is not None and size < field.minimum:
                raise ValueError(f"give at least {field.minimum:g}{unit}")
            if field.maximum is not None and size > field.maximum:
                raise ValueError(f"give at most {field.maximum:g}{unit}")
        return answer


def control_for(field: FormField, suggest: Suggest | None) -> Control:
    is_open_question = field.default is None and 0 < len(field.choices) <= _MOST_LISTED
    if field.type == "boolean" or (field.choices and field.type == "array") or is_open_question:
        return Ticked(field)
    return OneOf(field) if field.choices else Typed(field, suggest)


class Ticked(Control):
    """Yes or no, several of some choices, or one of a few."""

    def compose(self) -> ComposeResult:
        field = self.field
        if field.type == "boolean":
            yield Ticks({"yes": "yes"}, ["yes"] if field.default is True else [], several=True)
        else:
            yield Ticks(
                field.choices, field.default if isinstance(field.default, list) else [], several=field.type == "array"
            )

    def answer(self) -> Answer | None:
        field, ticked = self.field, self.query_one(Ticks).ticked
        if field.type == "boolean":
            return bool(ticked) if ticked or field.required or field.default is not None else None
        if field.type == "array":
            return ticked if ticked or field.default else None
        return _typed(ticked[0], field) if ticked else None


class OneOf(Control):
    """One of some choices, in a list that drops down."""

    DEFAULT_CSS = "OneOf > Select.-textual-compact > SelectCurrent { padding: 0 1; }"

    def compose(self) -> ComposeResult:
        field = self.field
        options = [(Content(one_line(label)), value) for value, label in field.choices.items()]
        default = str(field.default) if str(field.default) in field.choices else Select.NULL
        yield Select(options, prompt="Choose…", allow_blank=default is Select.NULL, value=default, compact=True)

    def answer(self) -> Answer | None:
        value = self.query_one(Select).value  # pyright: ignore[reportUnknownMemberType, reportUnknownVariableType]
        return _typed(value, self.field) if isinstance(value, str) else None


class Typed(Control):
    """Text, a number, or several texts with commas between them. Suggestions open under it."""

    DEFAULT_CSS = """
    Typed > ChoiceList.-textual-compact {
        display: none; overlay: screen; constrain: none inside; max-height: 6; background: $panel;
    }
    """
    BINDINGS = [
        Binding("down", "move(1)", "Next suggestion", show=False, id="form.next_suggestion"),
        Binding("up", "move(-1)", "Previous suggestion", show=False, id="form.previous_suggestion"),
        Binding("escape", "close", "Close the suggestions", show=False, id="form.close_suggestions"),
    ]

    def __init__(self, field: FormField, suggest: Suggest | None) -> None:
        super().__init__(field)
        default = field.default
        self._settled = _joined(default) if isinstance(default, list) else "" if default is None else str(default)
        hint = {"array": "several, with commas between", "integer": "a whole number", "number": "a number"}
        self._editor = LineEditor(self._settled, hint.get(field.type, ""))
        self._editor.password = field.secret
        self._list = ChoiceList()
        self._suggest = suggest

    def compose(self) -> ComposeResult:
        yield self._editor
        yield self._list

    def answer(self) -> Answer | None:
        text = self._editor.text
        if not text.strip():  # Leaving it out would bring back the default that was just deleted.
            return {"string": "", "array": list[str]()}.get(self.field.type) if self._was_emptied() else None
        return [item for item in _items(text) if item] if self.field.type == "array" else _typed(text, self.field)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self._list.display or (parameters == (1,) and bool(self._list.choices))

    def action_move(self, by: int) -> None:
        self._list.display = True
        if by > 0:
            self._list.action_cursor_down()
        else:
            self._list.action_cursor_up()

    def action_close(self) -> None:
        self._list.display, self._list.highlighted = False, None

    def on_descendant_focus(self) -> None:
        self._look_up(show=False)

    def on_descendant_blur(self) -> None:
        self.action_close()

    def on_input_changed(self) -> None:
        if self._editor.has_focus and self._editor.text != self._settled:
            self._settled, self._list.highlighted = self._editor.text, None
            self._look_up(show=True)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if self._list.display and (choice := self._list.chosen):
            event.stop()
            self._take(choice)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        event.stop()
        self._take(self._list.choices[event.option_index])

    def _was_emptied(self) -> bool:
        return bool(self.field.default) and not self.field.required

    def _take(self, choice: Choice) -> None:
        several = self.field.type == "array"
        self._settled = _joined([*_items(self._editor.text)[:-1], choice.id]) if several else choice.id
        self._editor.text = self._settled
        self.action_close()
        if choice.id.endswith("/"):
            self._look_up(show=True)

    def _look_up(self, *, show: bool) -> None:
        async def look() -> None:
            assert self._suggest
            text = self._editor.text
            typed = _items(text)[-1] if self.field.type == "array" else text if show else ""
            choices = await self._suggest(typed)
            self._list.offer(choices)
            self._list.display = show and self._editor.has_focus and [c.id for c in choices] not in ([], [typed])
            if choices and not self._editor.placeholder:
                self._editor.placeholder = "↓ for suggestions"

        if self._suggest:
            self.run_worker(look, exclusive=True)  # pyright: ignore[reportArgumentType]


def _typed(text: str, field: FormField) -> Answer:
    if field.type not in ("integer", "number"):
        return text
    try:
        number = int(text) if field.type == "integer" else float(text)
        if math.isfinite(number):
            return number
    except (ValueError, OverflowError):
        pass
    raise ValueError("give a whole number" if field.type == "integer" else "give a number")


def _items(text: str) -> list[str]:
    """An item with a comma in it goes in double quotes."""
    try:
        return [item.strip() for row in csv.reader(io.StringIO(text), skipinitialspace=True) for item in row] or [""]
    except csv.Error:
        return [text]


def _joined(items: Sequence[str]) -> str:
    return ", ".join('"' + item.replace('"', '""') + '"' if set(item) & set(',"\n') else item for item in items)
