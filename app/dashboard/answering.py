"""A proposal's card, and what each of its keys does. The Sessions tab and the Inbox each have one."""

from collections.abc import Sequence

from textual import on
from textual.app import ComposeResult
from textual.containers import VerticalGroup
from textual.widget import Widget

from ...backend.commands.base import Command
from ...backend.commands.proposals import (
    AddRule,
    AnswerProposal,
    ApproveProposal,
    Decided,
    EditProposal,
    RejectProposal,
    ShowProposal,
)
from ...backend.errors import Code, ForedeckError
from ...backend.model.phrases import headline
from ...backend.model.proposals import Answer, Proposal, Rule
from ...widgets.dialogs.form import FormDialog
from ...widgets.dialogs.text import TextDialog
from ...widgets.proposal_card import ProposalCard
from .desk import Desk
from .forms import run_form

_DELIVERIES = {"applied": "Your version was used.", "instructed": "Rejected; your words are the agent's next prompt."}


class Answering(VerticalGroup):
    def __init__(self, desk: Desk, retreat: Widget) -> None:
        """`retreat` takes the focus when there is nothing left to answer, so that no key answers what comes later."""
        super().__init__()
        self.card = ProposalCard(desk.window.palette)
        self.proposal: Proposal | None = None
        self.display = False
        self._desk = desk
        self._retreat = retreat
        self._waiting = 0
        self._among: set[int] = set()

    def compose(self) -> ComposeResult:
        yield self.card

    def show(self, proposal: Proposal | None, among: Sequence[Proposal], waiting: int = 1) -> None:
        """The card keeps the focus only for a proposal that was `among` those that already waited."""
        was_waiting, self._among = proposal and proposal.id in self._among, {each.id for each in among}
        if proposal is self.proposal and waiting == self._waiting:
            return
        self.proposal, self._waiting = proposal, waiting
        if not was_waiting and self.screen.focused is self.card:
            self.screen.set_focus(self._retreat)
        self.display = proposal is not None
        self.card.hint = f"{self._desk.keymap.name('next_waiting')} to answer"
        self.card.show(proposal, waiting)
        if proposal and any(diff.payload for diff in proposal.diffs):
            self._desk.run(lambda: self._show_whole(proposal))

    async def _show_whole(self, proposal: Proposal) -> None:
        whole = await self._desk.backend.call(ShowProposal(id=proposal.id))
        if proposal is self.proposal:
            self.card.show(whole, self._waiting)

    @on(ProposalCard.Approved)
    def _approved(self, message: ProposalCard.Approved) -> None:
        self._desk.run(lambda: self._decide(ApproveProposal(id=message.proposal.id, always=message.always)))

    @on(ProposalCard.OptionChosen)
    def _chosen(self, message: ProposalCard.OptionChosen) -> None:
        self._desk.run(lambda: self._decide(ApproveProposal(id=message.proposal.id, option=message.option_id)))

    @on(ProposalCard.Rejected)
    def _rejected(self, message: ProposalCard.Rejected) -> None:
        async def reject() -> None:
            reason = await self._desk.dialogs.ask_text("Reject, and tell the agent why") if message.with_reason else ""
            if reason is not None:
                await self._decide(RejectProposal(id=message.proposal.id, reason=reason or None), reason)

        self._desk.run(reject)

    @on(ProposalCard.EditWanted)
    def _edit(self, message: ProposalCard.EditWanted) -> None:
        async def edit() -> None:
            whole = await self._desk.call(ShowProposal(id=message.proposal.id))
            if not whole.editable:
                advice = "This has no single command or whole file to edit. Reject it with a reason instead."
                raise ForedeckError(Code.VALIDATION, advice)
            title = f"Your version of {'the command' if whole.editable == 'command' else ', '.join(whole.paths)}"
            language = "bash" if whole.editable == "command" else "".join(whole.paths).rpartition(".")[2]
            version = await self._desk.dialogs.ask(title, TextDialog(title, whole.original or "", True, language))
            if version is not None and (version.strip() or whole.editable == "content"):
                await self._decide(EditProposal.model_validate({"id": whole.id, whole.editable: version}), version)

        self._desk.run(edit)

    @on(ProposalCard.RuleWanted)
    def _rule(self, message: ProposalCard.RuleWanted) -> None:
        proposal = message.proposal
        session = self._desk.sessions.get(proposal.session_id)
        path = None if proposal.command else next(iter(proposal.paths), None)
        tool = None if proposal.command or path else proposal.tool
        like = {"effect": "allow", "kind": proposal.tool_kind, "command": proposal.command, "path": path, "tool": tool}
        fixed = {name: None for name in ("command", "path", "tool") if not like[name]}
        fixed = {**fixed, "session": proposal.session_id, "workspace": session and session.workspace}

        async def save(request: Command[Rule]) -> None:
            self.notify(_saved([await self._desk.call(request)]))

        self._desk.run(lambda: run_form(self._desk, AddRule, save, "Save as a rule", given=like, fixed=fixed))

    @on(ProposalCard.FormWanted)
    def _form(self, message: ProposalCard.FormWanted) -> None:
        proposal = message.proposal

        async def submit(values: dict[str, Answer]) -> str | None:
            try:
                await self._desk.backend.call(AnswerProposal(id=proposal.id, values=values))
            except ForedeckError as error:
                return error.message
            return None

        form = FormDialog(f"{proposal.session_label} asks", proposal.fields, about=proposal.title, submit=submit)
        self._desk.run(lambda: self._desk.dialogs.ask(proposal.title, form))

    async def _decide(self, request: Command[Decided], written: str = "") -> None:
        try:
            decided = await self._desk.call(request)
        except ForedeckError:
            if written:
                self._desk.frame.composer.keep(written)
            raise
        if decided.rules:
            self.notify(_saved(decided.rules))
        elif decided.delivery:
            self.notify(_DELIVERIES[decided.delivery])


def _saved(rules: list[Rule]) -> str:
    what = ", ".join(headline(rule.command or rule.path or rule.tool or rule.kind or "", 30) for rule in rules)
    where = "everywhere" if rules[0].scope == "user" else f"in this {rules[0].scope}"
    return f"Saved a rule: {rules[0].effect} {what} {where}."
