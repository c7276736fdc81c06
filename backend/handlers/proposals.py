import asyncio
import re
from pathlib import Path
from typing import Any, Literal

from ..commands.proposals import (
    AddRule,
    AnswerProposal,
    ApproveProposal,
    Decided,
    EditProposal,
    ListProposals,
    ListRules,
    ProposalDetail,
    RejectProposal,
    RemoveRule,
    ShowProposal,
)
from ..errors import Code, ForedeckError, missing, needs_flag
from ..model.base import Page
from ..model.proposals import Proposal, ProposalOption, Rule, Scope
from ..paths import project_of
from ..proposals import forms, options
from ..proposals.inbox import Decision, Subject, Waiting
from ..store import queries
from .call import Call, at_store


@at_store.of(ListProposals)
async def list_proposals(request: ListProposals, call: Call) -> Page[Proposal]:
    session_id = request.session and call.sessions.get(request.session).record.id
    await call.around.log.flush()
    status = None if request.status == "all" else request.status
    return request.paged(await call.around.database.run(queries.proposals, status, session_id))


@at_store.of(ShowProposal)
async def show(request: ShowProposal, call: Call) -> ProposalDetail:
    if waiting := call.around.inbox.waiting.get(request.id):
        await call.around.inbox.check_files(waiting)
    proposal = await _stored(call, request.id)
    diffs = [
        diff.model_copy(update={"patch": await call.around.payloads.read(diff.payload), "payload": None})
        if diff.payload
        else diff
        for diff in proposal.diffs
    ]
    editable, original = _editable(waiting.subject) if waiting and proposal.status == "pending" else (None, None)
    return ProposalDetail(**dict(proposal.model_copy(update={"diffs": diffs})), editable=editable, original=original)


@at_store.of(ApproveProposal)
async def approve(request: ApproveProposal, call: Call) -> Decided:
    waiting = await _waiting(call, request.id, fresh=not request.force)
    proposal = waiting.proposal
    if proposal.kind == "form":
        answers = forms.read_answers(proposal.fields, [], {})
        return _settle(call, waiting, Decision("answered", "person", answers=answers))
    decision = _pick(proposal, request.option) if proposal.options else Decision("approved", "person")
    rules = _save_rules(call, waiting, request.scope) if request.always and decision.status == "approved" else []
    decided = _settle(call, waiting, decision, rules=rules)
    if rules:
        call.around.inbox.reconsider()
    return decided


@at_store.of(RejectProposal)
async def reject(request: RejectProposal, call: Call) -> Decided:
    waiting = await _waiting(call, request.id)
    instruct = (
        bool(request.reason) and not waiting.subject.ours_to_do
    )  # Otherwise the reason is in our own error reply.
    if instruct:
        call.sessions.get(waiting.proposal.session_id).follow_up(
            f'I rejected "{waiting.proposal.title}": {request.reason}'
        )
    return _settle(
        call, waiting, Decision("rejected", "person", request.reason), delivery="instructed" if instruct else None
    )


@at_store.of(EditProposal)
async def edit(request: EditProposal, call: Call) -> Decided:
    content = request.content if request.file is None else await _read_text(call.caller.path(request.file))
    waiting = await _waiting(call, request.id, fresh=not request.force)
    subject, (editable, _) = waiting.subject, _editable(waiting.subject)
    if not editable:
        message = (
            f"Proposal {request.id} has no single command or whole file to replace. Reject it with a --reason instead."
        )
        raise ForedeckError(Code.VALIDATION, message, field="id")
    if (version := request.command if editable == "command" else content) is None:
        raise needs_flag(editable, f"Your version of the {editable}.")
    if subject.ours_to_do:
        reason = f"Ran instead: {version}" if editable == "command" else "Your version was written instead."
        return _settle(call, waiting, Decision("edited", "person", reason, replacement=version), delivery="applied")
    path = subject.edits[0].path if editable == "content" else None
    wish = f"Make {path} hold exactly this instead" if path else "Run exactly this instead"
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", version))])
    instruction = f'I rejected "{waiting.proposal.title}". {wish}:\n\n{fence}\n{version.removesuffix(chr(10))}\n{fence}'
    call.sessions.get(waiting.proposal.session_id).follow_up(instruction, (path, version))
    reason = "Rejected; your version goes to the agent as its next instruction."
    return _settle(call, waiting, Decision("edited", "person", reason), delivery="instructed")


@at_store.of(AnswerProposal)
async def answer(request: AnswerProposal, call: Call) -> Decided:
    waiting = await _waiting(call, request.id, fresh=True)
    proposal = waiting.proposal
    if proposal.kind == "form":
        answers = forms.read_answers(proposal.fields, request.answers, request.values)
        said = ", ".join(
            f"{name}={', '.join(value) if isinstance(value, list) else value}" for name, value in answers.items()
        )
        return _settle(call, waiting, Decision("answered", "person", said, answers=answers))
    if not proposal.options:
        suggestion = f"foredeck proposal approve {request.id}"
        raise ForedeckError(
            Code.VALIDATION, "It takes no answer: approve or reject it.", field="id", suggested_command=suggestion
        )
    return _settle(call, waiting, _pick(proposal, " ".join(request.answers)))


@at_store.of(ListRules)
async def list_rules(request: ListRules, call: Call) -> Page[Rule]:
    return request.paged(call.around.rules.all())


@at_store.of(AddRule)
async def add_rule(request: AddRule, call: Call) -> Rule:
    if not (matchers := request.model_dump(include={"kind", "command", "path", "tool"}, exclude_none=True)):
        raise missing("What the rule matches: --command, --path, --kind or --tool.", "command")
    scope = "session" if request.session and "scope" not in request.model_fields_set else request.scope
    session_id = call.session(request.session).record.id if scope == "session" else ""
    rule = call.around.rules.add(
        effect=request.effect, **matchers, **_where(scope, session_id, call.workspace(request.workspace))
    )
    call.around.inbox.reconsider()
    return rule


@at_store.of(RemoveRule)
async def remove_rule(request: RemoveRule, call: Call) -> Rule:
    return call.around.rules.remove(request.id)


async def _stored(call: Call, proposal_id: int) -> Proposal:
    await call.around.log.flush()
    if not (proposal := await call.around.database.run(queries.proposal, proposal_id)):
        message = f"There is no proposal {proposal_id}."
        raise ForedeckError(Code.PROPOSAL_NOT_FOUND, message, field="id", suggested_command="foredeck proposal list")
    return proposal


async def _waiting(call: Call, proposal_id: int, *, fresh: bool = False) -> Waiting:
    """Whoever gets it must settle it before they next wait: that is what makes one answer the only one."""
    inbox = call.around.inbox
    if fresh and (waiting := inbox.waiting.get(proposal_id)):
        await inbox.check_files(waiting)
    if not (waiting := inbox.waiting.get(proposal_id)):
        proposal = await _stored(call, proposal_id)
        message = f"Proposal {proposal_id} is already {proposal.status}" + (
            f": {proposal.reason}" if proposal.reason else "."
        )
        raise ForedeckError(
            Code.PROPOSAL_ALREADY_ANSWERED, message, status=proposal.status, decided_by=proposal.decided_by
        )
    if fresh and waiting.proposal.stale:
        hint = "The diff is stale: a file has changed since it was proposed, and the edit may overwrite that change."
        suggestion = f"foredeck proposal reject {proposal_id} --reason 'The file has changed; read it again'"
        raise ForedeckError(
            Code.PROPOSAL_STALE,
            f"{hint} Add --force to go ahead.",
            field="force",
            hint=hint,
            suggested_command=suggestion,
        )
    return waiting


def _settle(call: Call, waiting: Waiting, decision: Decision, **rest: Any) -> Decided:
    return Decided(proposal=call.around.inbox.settle(waiting, decision), **rest)


def _pick(proposal: Proposal, named: str | None) -> Decision:
    offered = proposal.options
    option = options.yes(offered, or_always=False) if named is None else options.named(offered, named)
    if not option:
        hint = "Choose one of: " + ", ".join(f"{option.id} ({option.name})" for option in offered)
        code = Code.VALIDATION if named else Code.MISSING_INPUT
        suggestion = f"foredeck proposal approve {proposal.id} --option OPTION"
        listed = [{"id": option.id, "name": option.name} for option in offered]
        raise ForedeckError(code, f"{hint}.", field="option", hint=hint, choices=listed, suggested_command=suggestion)
    return Decision(_meaning(option), "person", None if named is None else option.name, option.id)


def _meaning(option: ProposalOption) -> Literal["approved", "rejected", "answered"]:
    return (
        "approved"
        if option.kind.startswith("allow_")
        else "rejected"
        if option.kind.startswith("reject_")
        else "answered"
    )


def _save_rules(call: Call, waiting: Waiting, scope: Scope) -> list[Rule]:
    session, action = call.sessions.get(waiting.proposal.session_id), waiting.subject.action
    like = session.link.client.gate.policy().like(action) if action and waiting.proposal.kind == "permission" else []
    if not like:
        raise ForedeckError(
            Code.VALIDATION, "No rule can answer this for you. Approve it without --always.", field="always"
        )
    where = _where(scope, session.record.id, session.record.home)
    return [call.around.rules.add(effect="allow", **fields, **where) for fields in like]


def _where(scope: Scope, session_id: str, workspace: str) -> dict[str, str]:
    return {"session": {"session": session_id}, "project": {"project": project_of(workspace)}, "user": {}}[scope]


def _editable(subject: Subject) -> tuple[Literal["command", "content"] | None, str | None]:
    if subject.action and subject.action.command is not None:
        return "command", subject.action.command
    if len(subject.edits) == 1 and subject.edits[0].whole:
        return "content", subject.edits[0].new
    return None, None


async def _read_text(path: str) -> str:
    try:
        return (await asyncio.to_thread(Path(path).read_bytes)).decode()
    except UnicodeDecodeError:
        raise ForedeckError(Code.VALIDATION, f"{path} is not UTF-8 text.", field="file") from None
