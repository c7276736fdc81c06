"""One proposal, with all that it would do and the keys that answer it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from rich.cells import cell_len
from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.keys import Keys, key_to_character
from textual.message import Message
from textual.style import Style
from textual.widget import Widget

from ..backend.model.safe_text import one_line
from ..themes.palette import Palette
from .bars import key_name
from .dialogs.guard import KeyGuard
from .drawing.lines import Line, cells, shortened, wrap
from .drawing.parts import Part
from .transcript.pager import FittedPager
from .transcript.sheet import Row

if TYPE_CHECKING:
    from ..backend.model.proposals import Proposal

_NUMBERED = 9
_BORDER_ROOM = 6
"""The columns of a border that a title cannot use."""


class ProposalCard(FittedPager):
    """Hidden while it has no proposal. It never takes focus, and without focus its keys do nothing."""

    DEFAULT_CSS = """
    ProposalCard {
        height: auto; max-height: 50%;
        border: round $warning 60%;
        border-subtitle-align: left;
        &:ansi { border: round ansi_bright_black; }
        &:focus { border: round $warning; }
    }
    """
    BINDINGS = [
        Binding("y", "answer('allow')", "Allow", show=False, id="proposal.allow"),
        Binding("Y", "answer('always')", "Always allow", show=False, id="proposal.always"),
        Binding("n", "answer('reject')", "Reject", show=False, id="proposal.reject"),
        Binding("N", "answer('reason')", "Reject with a reason", show=False, id="proposal.reason"),
        Binding("e", "answer('edit')", "Edit", show=False, id="proposal.edit"),
        Binding("r", "answer('rule')", "Save as a rule", show=False, id="proposal.rule"),
        Binding("enter", "answer('open')", "Answer a question", show=False, id="proposal.open"),
        Binding("c", "copy", "Copy", show=False, id="proposal.copy"),
        *(
            Binding(str(n), f"choose({n})", f"Option {n}", show=False, id=f"proposal.option_{n}")
            for n in range(1, _NUMBERED + 1)
        ),
    ]

    @dataclass
    class Answered(Message):
        proposal: "Proposal"

    @dataclass
    class Approved(Answered):
        always: bool

    @dataclass
    class Rejected(Answered):
        with_reason: bool

    @dataclass
    class OptionChosen(Answered):
        option_id: str

    class EditWanted(Answered): ...

    class RuleWanted(Answered): ...

    class FormWanted(Answered): ...

    def __init__(self, palette: Palette, *, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(palette, id=id, classes=classes)
        self.proposal: Proposal | None = None
        self.hint = "ctrl+g to answer"
        """How to get to the card. It is in the border while the card has no focus."""
        self.display = False
        self._waiting = 1
        self._options: list[Part] = []
        self._offers: dict[str, str] = {}
        self._key_guard, self._click_guard = KeyGuard(), KeyGuard()
        self._guard = self._key_guard
        self._labels: object = None

    def show(self, proposal: "Proposal | None", waiting: int = 1) -> None:
        """`waiting` counts this proposal too."""
        before, self.proposal, self._waiting = self.proposal, proposal, waiting
        self.display = proposal is not None
        if proposal and proposal != before:
            from .drawing.proposal import offers, option_parts, proposal_parts

            self._click_guard.raise_now()
            if self.is_mounted and self.screen.focused is self:
                self._key_guard.raise_now()
            self._offers, self._options = offers(proposal), option_parts(proposal)
            is_same = before and (before.id, before.stale) == (proposal.id, proposal.stale)
            parts = [Part(self._full_title), *proposal_parts(proposal, self._options)]
            self.show_parts(parts, self.window.top if is_same else None)
        self._label()

    def on_mount(self) -> None:
        self.watch(self.screen, "focused", self._focus_moved, init=False)

    def _focus_moved(self, before: Widget | None, after: Widget | None) -> None:
        """Textual hands focus on by itself when the focused widget goes away, and keys meant for that one follow."""
        if after is self and before:  # It is marked as going only after the focus has left it.
            self.call_later(lambda: before.display or self._key_guard.raise_now())

    def on_key(self, event: events.Key) -> None:
        self._guard = self._key_guard
        self._guard.saw(event, self)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self._guard = self._click_guard
        self._guard.saw(event, self)

    def on_resize(self) -> None:
        self._label()

    def watch_has_focus(self, _has_focus: bool) -> None:
        super().watch_has_focus(_has_focus)
        self._label()

    def action_answer(self, how: str) -> None:
        if not (proposal := self.proposal) or how not in self._offers or self._guard.blocks():
            return
        match how:
            case "allow" | "always":
                self._decide(self.Approved(proposal, how == "always"))
            case "reject":
                self._decide(self.Rejected(proposal, False))
            case "reason":
                self.post_message(self.Rejected(proposal, True))
            case "edit":
                self.post_message(self.EditWanted(proposal))
            case "rule":
                self.post_message(self.RuleWanted(proposal))
            case _ if proposal.kind == "form":
                self.post_message(self.FormWanted(proposal))
            case _:
                self._pick(proposal)

    def action_choose(self, number: int) -> None:
        if self.proposal and number <= len(self._options) and not self._guard.blocks():
            self._decide(self.OptionChosen(self.proposal, self.proposal.options[number - 1].id))

    def action_copy(self) -> None:
        if proposal := self.proposal:
            patches = "".join(diff.patch for diff in proposal.diffs)
            self.copy(
                self.selected_text or proposal.url or proposal.command or patches or proposal.detail or proposal.title
            )

    def clicked(self, row: Row, column: int) -> None:
        on_text = column < cells([*row.line.lead, *row.line.runs])
        if on_text and (part := self.window.sheet.parts(0)[row.place.part]) in self._options:
            self.action_choose(self._options.index(part) + 1)

    def _decide(self, message: Message) -> None:
        """The proposal stays until the backend has the answer, and must not be answered twice meanwhile."""
        self._key_guard.raise_now()
        self._click_guard.raise_now()
        self.post_message(message)

    def _pick(self, proposal: "Proposal") -> None:
        from ..backend.model.sessions import Choice
        from .dialogs.pick import PickDialog

        def picked(option_id: str | None) -> None:
            if option_id is not None:
                self._decide(self.OptionChosen(proposal, option_id))

        choices = [Choice(id=option.id, name=option.name) for option in proposal.options]
        self.app.push_screen(PickDialog(proposal.title, choices), picked)

    # The border

    def _title(self, proposal: "Proposal", room: int) -> str:
        number = f"Proposal {proposal.id} · "
        what = "" if proposal.title == proposal.command else f" · {one_line(proposal.title[:400])}"
        return number + shortened(one_line(proposal.session_label), max(room - cell_len(number + what), 16)) + what

    def _full_title(self, width: int, palette: Palette) -> list[Line]:
        """The title again, if the border may cut it short or there is nothing else to show."""
        proposal, room = self.proposal, width - len(f" ─ 1 of 99 · {self.hint}") - 2
        if not proposal or proposal.title == proposal.command:
            return []
        if [diff.path for diff in proposal.diffs] == proposal.title.split(maxsplit=1)[1:] != []:
            return []  # A verb and the name that heads the diff.
        is_alone = len(self.window.sheet.parts(0)) == 1
        if cell_len(self._title(proposal, room)) <= room and not is_alone:
            return []
        return wrap([(one_line(proposal.title), "bold")], width)

    def _label(self) -> None:
        proposal, room = self.proposal, self.outer_size.width - _BORDER_ROOM
        if not proposal or room < 10:
            return
        notes = [f"1 of {self._waiting}" * (self._waiting > 1), self.hint * (not self.has_focus)]
        note = " · ".join(filter(None, notes))
        title = shortened(self._title(proposal, room - len(note) - 3), max(room - len(note) - 3, 10))
        rule = "─" * max(room - cell_len(title) - len(note) - 2, 0)
        keys = self._keys(room)
        if (labels := (title, rule, note, keys, self.has_focus)) != self._labels:
            self._labels = labels
            self.border_title = Content.assemble(
                (title, "bold $warning"), *([f" {rule} ", (note, "$warning")] if note else [])
            )
            ink = "$foreground" if self.has_focus else "$foreground dim"
            self.border_subtitle = Content(" · ").join(
                Content.assemble((key, "bold"), " " * bool(key) + word)
                .stylize(ink)
                .stylize(Style.from_meta({"@click": action} if action else {}))
                for key, word, action in keys
            )

    def _keys(self, room: int) -> list[tuple[str, str, str]]:
        """Each key, its word and its action, for as many as fit."""
        remapped = self.app._keymap  # pyright: ignore[reportPrivateUsage]  # Textual tells it only to the focused widget.
        usual = {binding.id: binding.key for binding in self.BINDINGS if isinstance(binding, Binding)}
        keys = [(f"1-{min(len(self._options), _NUMBERED)}", "choose", "")] if self._options else []
        for how, word in self._offers.items():
            key = remapped.get(f"proposal.{how}", usual[f"proposal.{how}"]).partition(",")[0]
            is_bound = key_to_character(key) or "+" in key or key in list(Keys)
            keys.append((key_name(key) if is_bound else "", word, "copy" if how == "copy" else f"answer('{how}')"))
        while len(keys) > 1 and sum(len(key) + len(word) + 4 for key, word, _ in keys) - 3 > room:
            keys.pop()
        return keys
