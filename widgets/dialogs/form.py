from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial

from rich.cells import cell_len
from textual.binding import Binding
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Input, Static

from ...backend.errors import ForedeckError
from ...backend.model.proposals import Answer, FormField
from ...backend.model.safe_text import visible
from ...backend.model.sessions import Choice
from .base import Dialog, buttons, literal
from .fields import Control, control_for

Values = dict[str, Answer]

_WIDEST_LABEL = 20


class FormDialog(Dialog[Values]):
    """Answers by field. A field that is left empty has none."""

    DEFAULT_CSS = """
    FormDialog #fields { height: auto; margin-top: 1; }
    FormDialog #about { margin-bottom: 1; }
    FormDialog .field, FormDialog .field > Vertical { height: auto; }
    FormDialog .field.apart { margin-bottom: 1; }
    FormDialog .field:focus-within > .label { color: $primary; text-style: bold; }
    FormDialog #problem { display: none; max-height: 3; margin-top: 1; color: $error; }
    """
    BINDINGS = [
        Binding("ctrl+s", "accept", "Done", id="dialog.accept"),
        Binding("down", "app.focus_next", "Next field", show=False, id="form.next"),
        Binding("up", "app.focus_previous", "Previous field", show=False, id="form.previous"),
    ]
    AUTO_FOCUS = "Control *, #ok"
    KEYS = "tab next · enter or ctrl+s done · esc cancel"
    AROUND_BODY = 9

    def __init__(
        self,
        title: str,
        fields: Sequence[FormField],
        *,
        about: str = "",
        suggest: Callable[[str, str, Values], Awaitable[Sequence[Choice]]] | None = None,
        submit: Callable[[Values], Awaitable[str | None]] | None = None,
    ) -> None:
        """`submit` gives a problem to show, which keeps the dialog open, or None."""
        super().__init__(title)
        self._about = about
        self._suggest = suggest
        self._submit = submit
        self._submitting = self._accepted = False
        self._fields = fields
        self._controls: list[Control] = []

    def contents(self) -> Iterable[Widget]:
        self._controls = [control_for(f, self._suggest and partial(self._suggestions, f.id)) for f in self._fields]
        room = max((cell_len(control.field.title) for control in self._controls), default=0)
        rows = [self._row(control, room) for control in self._controls]
        for row in rows[:-1]:
            row.add_class("apart")
        about = [literal(self._about, id="about")] if self._about else []
        yield Fields(*about, *rows, id="fields", classes="body", can_focus=False)
        yield Static(id="problem")
        yield buttons()

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        self.action_accept()

    def on_screen_resume(self) -> None:
        if self._accepted:  # `submit` had a dialog of its own on top of this one.
            self.finish(self._values())

    def action_accept(self) -> None:
        if self._submitting:
            return
        for control in self._controls:
            try:
                control.checked_answer()
            except ValueError as problem:
                self._say(f"{control.field.title}: {problem}.")
                control.children[0].focus()
                return
        self._submitting = True
        self.run_worker(self._hand_in(self._values()))

    async def _hand_in(self, values: Values) -> None:
        self._say("")
        self.query_one("#frame").border_subtitle = Content("working… · esc close")
        try:
            problem = await self._submit(values) if self._submit else None
        except ForedeckError as error:
            problem = error.message
        self.query_one("#frame").border_subtitle = Content(self.keys())
        self._submitting = self._accepted = not problem
        if problem:
            self._say(problem)
        else:
            self.finish(values)

    def _values(self) -> Values:
        """Those that can be read so far."""
        values: Values = {}
        for control in self._controls:
            with suppress(ValueError):
                if (answer := control.answer()) is not None:
                    values[control.field.id] = answer
        return values

    async def _suggestions(self, field_id: str, typed: str) -> Sequence[Choice]:
        with suppress(ForedeckError):
            return await self._suggest(field_id, typed, self._values()) if self._suggest else ()
        return ()

    def _say(self, problem: str) -> None:
        shown = self.query_one("#problem", Static)
        shown.update(Content(f"✗ {visible(problem)}"))
        shown.display = bool(problem)

    def _row(self, control: Control, room: int) -> Widget:
        """A short label goes beside its control, and a long one above."""
        field = control.field
        label = literal(field.title + " *" * field.required, classes="label")
        about = (
            [literal(field.description, classes="muted")] if field.description not in (None, "", field.title) else []
        )
        if room > _WIDEST_LABEL:
            return Vertical(label, *about, control, classes="field")
        label.styles.width = room + 4
        return Horizontal(label, Vertical(control, *about), classes="field")


class Fields(VerticalScroll, inherit_bindings=False):
    """The arrow keys move between fields, so only the page keys scroll."""

    BINDINGS = [
        Binding("pageup", "page_up", "Page up", show=False, id="form.page_up"),
        Binding("pagedown", "page_down", "Page down", show=False, id="form.page_down"),
    ]
