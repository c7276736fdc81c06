"""Turns an agent's `session/update`s into events."""

import asyncio
import json
import time
from collections.abc import Callable
from typing import Any, Literal

from pydantic import ValidationError

from ..acp import wire
from ..acp.transport import Json
from ..background import happens
from ..model import events
from ..model.blocks import Level, PlanEntry
from ..model.phrases import headline
from ..model.sessions import AgentCommand, Quota
from ..runtimes.catalogue import Runtime
from ..store.payloads import INLINE_LIMIT
from .journal import Journal
from .options import Options
from .tool_calls import ToolCalls

_FULL_BLOCK = 256 * 1024

Voice = Literal["message", "thought", "user_message"]
_VOICES: dict[str, Voice] = {
    "agent_message_chunk": "message",
    "agent_thought_chunk": "thought",
    "user_message_chunk": "user_message",
}
_LEVELS: dict[str, Level] = {"warning": "warning", "error": "error"}
_COMPACTION = {"completed": "The agent compacted its context.", "failed": "The agent could not compact its context."}


class Updates:
    def __init__(self, journal: Journal, options: Options, calls: ToolCalls, runtime: Runtime) -> None:
        self.runtime = runtime
        self.history: Literal["live", "import", "skip"] = "live"
        """What a replay is good for. Agents add and drop messages in one, so our own log is the transcript."""
        self.heard_at = time.monotonic()
        self.last_message = ""
        self._journal = journal
        self._options = options
        self._calls = calls
        self._open_text: tuple[tuple[Voice, str | None], int, int] | None = None  # Whose it is, its block, its length.
        self._plans: dict[str, int] = {}
        self._commands: list[AgentCommand] = []
        self._commands_came = asyncio.Event()
        self._reported_cost = journal.record.cost or 0
        self._conversation: dict[str, Callable[[Json], None]] = {
            **dict.fromkeys(_VOICES, self._text),
            **dict.fromkeys(("tool_call", "tool_call_update"), self._tool_call),
            **dict.fromkeys(("plan", "plan_update", "plan_removed"), self._plan),
            "compaction_update": self._compaction,
        }
        self._about_session: dict[str, Callable[[Json], None]] = {
            "available_commands_update": self._available_commands,
            "config_option_update": lambda update: options.absorb(wire.SessionState.model_validate(update)),
            "current_mode_update": lambda update: options.note(
                "mode", wire.Modes.model_validate(update).current_mode_id
            ),
            "session_info_update": self._info,
            "usage_update": self._usage,
            "notice": self._notice,
        }

    def record(self, update: Any) -> None:
        self.heard_at = time.monotonic()
        kind = str(wire.dig(update, "sessionUpdate"))
        if kind in self._conversation and self.history == "skip":
            return
        try:
            self._conversation.get(kind, self._about_session.get(kind, self.keep_raw))(update)
        except ValidationError:
            self.keep_raw(update)

    def keep_raw(self, update: Any) -> None:
        payload = self._journal.around.payloads.keep(self._journal.record.id, json.dumps(update))
        self._journal.emit(events.RawUpdate(update=None if payload else update, payload=payload))

    def begin_turn(self) -> None:
        self.history, self.last_message, self._plans, self.heard_at = "live", "", {}, time.monotonic()

    async def commands_within(self, seconds: float) -> None:
        await happens(self._commands_came, seconds)

    def quota(self, params: Any) -> None:
        quotas = [
            Quota.model_validate(
                {
                    "label": " ".join(filter(None, (pool.label, meter.label or meter.meter_id))),
                    "used_percent": meter.used_percent,
                    "resets_at": meter.resets_at,
                    "exhausted": meter.status == "exceeded" or pool.state == "exhausted",
                }
            )
            for pool in wire.Quotas.model_validate(params).pools
            for meter in pool.meters
        ]
        self._journal.update(quotas=quotas)

    def _text(self, update: Json) -> None:
        chunk, voice = wire.Chunk.model_validate(update), _VOICES[update["sessionUpdate"]]
        text, echo = chunk.content.as_text(), self.runtime.mode_echo
        if self._journal.turn and (tokens := chunk.meta.get("usage")):
            self._journal.turn.add_tokens(wire.Tokens.model_validate(tokens))
        if echo and text.startswith(echo) and text.removeprefix(echo).isalnum():
            self._options.note("mode", text.removeprefix(echo))
        elif voice != "user_message" or self.history == "import":  # Otherwise it is an echo of our own prompt.
            for start in range(0, len(text), INLINE_LIMIT):
                self._add_text(voice, chunk.message_id, text[start : start + INLINE_LIMIT])

    def _add_text(self, voice: Voice, message_id: str | None, text: str) -> None:
        block, length, continues = self._journal.next_block, 0, False
        if self._open_text and self._open_text[:2] == ((voice, message_id), block - 1):
            continues = self._open_text[2] >= _FULL_BLOCK
            if not continues:
                block, length = block - 1, self._open_text[2]
        self._open_text = ((voice, message_id), block, length + len(text))
        if voice == "message":
            self.last_message = ((self.last_message if length else "") + text)[-2000:]
        self._journal.emit(events.TextAdded(type=voice, block=block, text=text, continues=continues))

    def _tool_call(self, update: Json) -> None:
        self._calls.merge(wire.ToolCallUpdate.model_validate(update), announced=update["sessionUpdate"] == "tool_call")

    def _plan(self, update: Json) -> None:
        """A plan has one block in a turn, which changes in place."""
        plan = wire.Plan.model_validate(update.get("plan", update))
        block = self._plans.setdefault(plan.plan_id, self._journal.next_block)
        entries = [PlanEntry(content=entry.content, status=entry.status) for entry in plan.entries]
        self._journal.emit(events.PlanUpdated(block=block, entries=entries, text=plan.content[:INLINE_LIMIT]))

    def _compaction(self, update: Json) -> None:
        if text := _COMPACTION.get(str(update.get("status"))):
            self._journal.notice("info", text)

    def _available_commands(self, update: Json) -> None:
        offered = wire.AvailableCommands.model_validate(update)
        skills, prefix = offered.meta.get("availableSkills"), self.runtime.skill_prefix
        commands = [
            AgentCommand(
                id=command.name,
                description=headline(command.description, 200),
                hint=str(command.input.get("hint") or "") or None,
                is_skill=bool(prefix and command.name.startswith(prefix))
                or (isinstance(skills, list) and command.name in skills),
            )
            for command in offered.available_commands
        ]
        self._commands_came.set()
        if commands != self._commands:
            self._commands = commands
            self._journal.emit(events.CommandsChanged(commands=commands))

    def _info(self, update: Json) -> None:
        if isinstance(title := update.get("title"), str) and title.strip() and not self._journal.record.keeps_title:
            self._journal.update(title=headline(title))
        flag, turn = self.runtime.failure_flag, self._journal.turn
        if flag and turn and turn.sent and wire.dig(update, "_meta", *flag[0]) == flag[1]:
            turn.flagged_as_failed = True

    def _usage(self, update: Json) -> None:
        usage = wire.UsageUpdate.model_validate(update)
        changes: dict[str, Any] = {"context_used": usage.used, "context_size": usage.size}
        if cost := usage.cost:
            # The amount is a running total. One that falls has started again from nothing.
            spent = cost.amount - self._reported_cost if cost.amount >= self._reported_cost - 1e-9 else cost.amount
            self._reported_cost = cost.amount
            changes |= {"cost": round((self._journal.record.cost or 0) + spent, 9), "currency": cost.currency}
            if self._journal.turn:
                self._journal.turn.add_usage(cost=round(spent, 9))
        self._journal.update(**changes)

    def _notice(self, update: Json) -> None:
        notice = wire.Notice.model_validate(update)
        self._journal.notice(
            _LEVELS.get(notice.severity, "info"), "\n".join(filter(None, (notice.title, notice.description)))
        )
