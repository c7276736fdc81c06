"""`session/request_permission` and `elicitation/*`: the two ways in which an agent asks."""

import os
from typing import Any, cast

from ..acp import wire
from ..acp.connection import INVALID_PARAMS, Refusal
from ..acp.transport import Json
from ..model.phrases import headline
from ..model.proposals import ProposalOption
from ..proposals import forms, options
from ..proposals.inbox import Decision, Subject
from ..proposals.policy import Action
from ..store.payloads import INLINE_LIMIT
from .gate import Gate
from .grants import Grants
from .journal import Journal
from .tool_calls import ToolCalls, Tracked


class Asking:
    def __init__(self, journal: Journal, gate: Gate, calls: ToolCalls, grants: Grants) -> None:
        self._journal = journal
        self._gate = gate
        self._calls = calls
        self._grants = grants
        self._links: dict[str | None, int] = {}

    async def permission(self, params: Any) -> Json:
        request = wire.PermissionRequest.model_validate(params)
        tracked = self._calls.merge(request.tool_call.model_copy(update={"status": None}))
        call, action, detail = tracked.call, self._action(tracked), _detail(tracked, request.tool_call)
        everywhere = any(wire.dig(tracked.raw_input, key) is True for key in ("replace_all", "replaceAll"))
        subject = await self._gate.examine(action, tracked.edits, everywhere=everywhere)
        offered = [
            ProposalOption(id=option.option_id, name=option.name, kind=option.kind) for option in request.options
        ]
        proposal = self._gate.draft(
            subject,
            kind="choice" if options.is_question(offered) else "permission",
            title=headline(call.title, 200),
            tool_call_id=call.id,
            detail=detail,
            options=offered,
        )
        if tracked.call.status == "unfinished":  # Its turn has ended, but the agent is plainly still at it.
            self._calls.change(tracked, status="pending")
        if proposal.diffs:
            tracked.placed = True
            self._calls.change(tracked, diffs=proposal.diffs)
        decision = await self._gate.decide(proposal, subject)
        if decision.status == "approved":
            self._grants.add(action, lambda: tracked.call.is_open)
            self._calls.change(tracked, approved_by=decision.by)
        # Answering "cancelled" would make most agents abort the whole turn, so a no is sent as their own option.
        refusal = options.no(offered) if decision.status in ("rejected", "edited") else None
        if chosen := decision.option_id or (refusal and refusal.id):
            return {"outcome": {"outcome": "selected", "optionId": chosen}}
        return {"outcome": {"outcome": "cancelled"}}

    async def question(self, params: Any) -> Json:
        request = wire.Elicitation.model_validate(params)
        if request.mode == "form":
            shape: Json = {"kind": "form", "fields": forms.fields_of(request.requested_schema)}
        elif request.mode == "url" and request.url:
            shape = {"kind": "link", "url": request.url}
        else:
            raise Refusal(INVALID_PARAMS, f"Foredeck offers no {request.mode} elicitation")
        title = headline(request.message, 200) or "A question"
        detail = "" if title == request.message.strip() else request.message[:INLINE_LIMIT]
        proposal = self._gate.draft(Subject(), title=title, detail=detail, tool_call_id=request.tool_call_id, **shape)
        self._links[request.elicitation_id] = proposal.id
        decision = await self._gate.decide(proposal, Subject())
        if decision.status in ("answered", "approved"):
            return {"action": "accept", **({} if decision.answers is None else {"content": dict(decision.answers)})}
        return {"action": "cancel" if decision.status == "cancelled" else "decline"}

    async def link_completed(self, params: Any) -> Json:
        """The person has been to the page without telling us."""
        inbox, link = self._journal.around.inbox, wire.dig(params, "elicitationId")
        if isinstance(link, str) and (waiting := inbox.waiting.get(self._links.pop(link, 0))):
            inbox.settle(waiting, Decision("answered", "system", "Completed in the browser."))
        return {}

    def _action(self, tracked: Tracked) -> Action:
        call, workspace = tracked.call, self._journal.record.workspace
        command = call.command or (call.title if call.kind == "execute" else None)
        cwd = None
        if command is not None:
            told = (wire.dig(tracked.raw_input, key) for key in ("cwd", "workdir", "directory"))
            cwd = os.path.realpath(os.path.join(workspace, next((d for d in told if d and isinstance(d, str)), ".")))
        return Action.on(call.kind, tracked.paths, workspace, command=command, cwd=cwd, tool=call.name or call.title)


def _detail(tracked: Tracked, update: wire.ToolCallUpdate) -> str:
    """What the agent says about the request. Without a diff or a command, its input is all there is to judge by."""
    lines = [item.content.as_text() for item in update.content or () if item.content]
    if not (tracked.edits or tracked.call.kind == "execute") and isinstance(given := tracked.raw_input, dict):
        lines += [f"{key}: {value}" for key, value in cast("Json", given).items() if str(value) not in lines]
    return "\n".join(lines)[:INLINE_LIMIT]
