"""The dialogs that add and edit a named agent."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any, NamedTuple

from textual.binding import Binding
from textual.content import Content
from textual.widget import Widget

from ...backend.commands.agents import CreateAgent, EditAgent
from ...backend.commands.base import build
from ...backend.commands.runtimes import RuntimeCheck
from ...backend.model.agents import Agent
from ...backend.model.proposals import FormField
from ...backend.model.providers import Provider
from ...backend.model.sessions import Choice
from ..dialogs.base import Dialog, buttons
from ..dialogs.editors import PageEditor
from ..dialogs.form import FormDialog, Values
from ..drawing.agent_wording import runtime_badge

_NONE = " "
"""The choice that empties a field. No name is a space."""


def agent_form(
    old: Agent | None,
    runtimes: Sequence[RuntimeCheck],
    providers: Sequence[Provider],
    carry_out: Callable[[CreateAgent | EditAgent], Awaitable[object]],
    ticked: Sequence[str] = (),
) -> FormDialog:
    """An edit sends only what was changed. A ForedeckError from `carry_out` shows in the form, which stays open."""
    had = old.runtime_names if old else list(ticked)
    labels = {one.id: one.id if one.available else f"{one.id} ({runtime_badge(one).word})" for one in runtimes}
    labels = {name: labels.get(name, name) for name in (*had, *labels)}
    before: dict[str, Any] = {
        "description": old.identity.description if old else "",
        "runtime": had,
        "default_runtime": next((one.runtime for one in old.runtimes if one.default), "") if old else "",
        "provider": (old and old.provider) or "",
        "model": (old and old.model) or "",
    }
    known = {one.id: one.name for one in providers}

    def field(id: str, title: str, **more: Any) -> FormField:
        return FormField.model_validate(
            {"id": id, "title": title, "type": "string", "default": before.get(id) or None} | more
        )

    def one_of(id: str, title: str, nothing: str, choices: Mapping[str, str]) -> FormField:
        held = {before[id]: before[id]} if before[id] else {}
        return field(id, title, default=before[id] or _NONE, choices={_NONE: nothing, **held, **choices})

    fields = [
        *([] if old else [field("name", "Name", required=True, description="Small letters, digits and hyphens.")]),
        field("description", "About"),
        field("runtime", "Runtimes", type="array", choices=labels, required=True),
        one_of("default_runtime", "Usual one", "Ask, if it has several", {name: name for name in labels}),
        *([one_of("provider", "Provider", "The runtime's own login", known)] if known or before["provider"] else []),
        field("model", "Model"),
    ]

    async def submit(values: Values) -> None:
        now: dict[str, Any] = {id: "" if values.get(id) == _NONE else values.get(id, "") for id in before}
        now["runtime"] = now["runtime"] or []
        if now["default_runtime"] == before["default_runtime"] and now["default_runtime"] not in now["runtime"]:
            now["default_runtime"] = ""
        given = {id: value for id, value in now.items() if not old or value != before[id]}
        name = old.name if old else str(values["name"]).strip()
        await carry_out(build(EditAgent if old else CreateAgent, {**given, "name": name}))

    async def suggest(id: str, typed: str, values: Values) -> list[Choice]:
        models = next((one.models for one in providers if id == "model" and one.id == values.get("provider")), ())
        return [Choice(id=model, name=model) for model in models if typed.lower() in model.lower()]

    return FormDialog(f"Edit {old.name}" if old else "Add an agent", fields, suggest=suggest, submit=submit)


class Written(NamedTuple):
    text: str
    is_done: bool
    """If not, it is to go on in $EDITOR."""


class InstructionsDialog(Dialog[Written]):
    """Escape drops changes only when it is pressed twice."""

    DEFAULT_CSS = """
    InstructionsDialog > #frame { width: 120; height: 40; }
    InstructionsDialog PageEditor { height: 1fr; }
    """
    BINDINGS = [
        Binding("ctrl+s", "accept", "Done", id="dialog.accept"),
        Binding("ctrl+o", "hand_over", "Go on in $EDITOR", id="editor"),
    ]
    AUTO_FOCUS = "PageEditor"
    KEYS = "ctrl+s save · ctrl+o $EDITOR · esc cancel"

    def __init__(self, title: str, text: str, saved: str) -> None:
        super().__init__(title)
        self._text, self._safe_to_drop = text, {saved}

    def contents(self) -> list[Widget]:
        editor = PageEditor(self._text, None, self.palette)
        editor.placeholder = "What should it do, and how?"
        return [editor, buttons("Save")]

    def action_accept(self) -> None:
        self.finish(Written(self.query_one(PageEditor).edited, True))

    def action_hand_over(self) -> None:
        self.finish(Written(self.query_one(PageEditor).edited, False))

    def action_back_out(self) -> None:
        if (text := self.query_one(PageEditor).edited) in self._safe_to_drop:
            self.finish(None)
        else:
            self._safe_to_drop.add(text)
            self.query_one("#frame").border_subtitle = Content("! not saved · ctrl+s save · esc again drops it")
