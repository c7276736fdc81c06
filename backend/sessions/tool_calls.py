"""A session's tool calls, each merged from the partial updates that describe it."""

import os
import re
import shlex
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, cast

from ..acp import wire
from ..model import events
from ..model.blocks import ToolCall
from ..proposals.policy import EDITING
from ..store.payloads import INLINE_LIMIT
from ..workspace.diffs import Edit
from .journal import Journal
from .terminals import Terminals
from .tool_output import ToolOutput

_REMEMBERED = 64
_FINISHED = ("completed", "failed")
_STATUSES = ("pending", "in_progress", *_FINISHED)
_PATH_KEYS = ("file_path", "filePath", "path", "notebook_path", "move_path", "movePath", "source", "destination")
_FENCED = re.compile(r"(`{3,})\w*\n(.*)\n\1\s*", re.DOTALL)


@dataclass
class Tracked:
    block: int
    turn: int
    call: ToolCall
    output: ToolOutput
    paths: list[str] = field(default_factory=list[str])
    """Every path that any update named, as the agent wrote it."""
    edits: list[Edit] = field(default_factory=list[Edit])
    placed: bool = False
    """Its diffs were made against the files, so they are better than any that the agent sends later."""
    raw_input: Any = None
    logged: ToolCall | None = None


class ToolCalls:
    def __init__(self, journal: Journal, terminals: Terminals, on_new: Callable[[], None]) -> None:
        self._journal = journal
        self._terminals = terminals
        self._on_new = on_new
        self._calls: dict[str, Tracked] = {}

    def merge(self, update: wire.ToolCallUpdate, *, announced: bool = False) -> Tracked:
        """Fields that the update omits keep their values."""
        tracked = self._find(update.tool_call_id, announced)
        was_finished = tracked.call.status in _FINISHED
        given = {"title": update.title and update.title[:INLINE_LIMIT], "kind": update.kind, "name": _name(update)}
        changes: dict[str, Any] = {name: value for name, value in given.items() if value}
        if update.status in _STATUSES:
            changes["status"] = update.status
        if update.raw_input:
            tracked.raw_input = update.raw_input
        changes |= self._read_paths(tracked, update)
        changes["command"] = _command(tracked.raw_input) or tracked.call.command
        if isinstance(code := _exit_code(update), int):
            changes["exit_code"] = code
        changes["title"] = _title(tracked.call.model_copy(update=changes))
        self.change(tracked, **changes)
        self._read_output(tracked, update)
        if tracked.call.status in _FINISHED and not was_finished:
            self._finish(tracked)
        self.change(tracked, payload=tracked.output.payload)
        return tracked

    def change(self, tracked: Tracked, **changes: Any) -> None:
        tracked.call = tracked.call.model_copy(update=changes)
        if tracked.call != tracked.logged:
            is_new, tracked.logged = tracked.logged is None, tracked.call
            self._journal.emit(events.ToolCallUpdated(block=tracked.block, call=tracked.call))
            if is_new:
                self._on_new()

    def close_open(self, *, forget: bool = False) -> list[ToolCall]:
        """Mark as unfinished the calls that are still open, and return them. One that waits for a person stays open."""
        asked = {waiting.proposal.tool_call_id for waiting in self._journal.around.inbox.of(self._journal.record.id)}
        left = [tracked for tracked in self._calls.values() if tracked.call.is_open and tracked.call.id not in asked]
        for tracked in left:
            tracked.output.finish()
            self.change(tracked, status="unfinished", payload=tracked.output.payload)
        self._calls = {} if forget else dict(list(self._calls.items())[-_REMEMBERED:])
        return [tracked.call for tracked in left]

    def _find(self, call_id: str, announced: bool) -> Tracked:
        turn = self._journal.turn.number if self._journal.turn else 0
        tracked = self._calls.get(call_id)
        if not tracked or (announced and (tracked.turn != turn or not tracked.call.is_open)):  # Agents reuse ids.
            block = self._journal.next_block
            call = ToolCall(id=call_id, title="Tool call")
            self._calls.pop(call_id, None)
            if len(self._calls) > 2 * _REMEMBERED and not self._calls[next(iter(self._calls))].call.is_open:
                del self._calls[next(iter(self._calls))]
            tracked = self._calls[call_id] = Tracked(block, turn, call, ToolOutput(self._journal, block))
        return tracked

    def _read_paths(self, tracked: Tracked, update: wire.ToolCallUpdate) -> dict[str, Any]:
        workspace = self._journal.record.workspace
        edits = [
            Edit(os.path.join(workspace, item.path), item.old_text or "", item.new_text)
            for item in update.content or ()
            if item.type == "diff" and item.path
        ]
        named = list(_paths_in(update.raw_input))
        named += [location.path for location in update.locations or ()] + [edit.path for edit in edits]
        tracked.paths = list(dict.fromkeys(tracked.paths + named))
        shown = (self._journal.shown(os.path.normpath(os.path.join(workspace, path))) for path in tracked.paths)
        changes: dict[str, Any] = {"paths": list(dict.fromkeys(shown))}
        if edits and edits != tracked.edits:
            tracked.edits = edits
            if not tracked.placed:
                changes["diffs"] = [self._journal.diff_of(edit) for edit in edits]
        return changes

    def _read_output(self, tracked: Tracked, update: wire.ToolCallUpdate) -> None:
        if texts := [item.content.as_text() for item in update.content or () if item.content]:
            text = "\n".join(texts)
            tracked.output.set(fenced[2] if (fenced := _FENCED.fullmatch(text)) else text)
        for item in update.content or ():
            if item.terminal_id:
                self._terminals.show(item.terminal_id, tracked.output.append)
        for key in ("terminal_output", "terminal_output_delta"):
            if isinstance(data := wire.dig(update.meta, key, "data"), str):
                tracked.output.append(data)
        raw = update.raw_output if isinstance(update.raw_output, str) else wire.dig(update.raw_output, "output")
        if isinstance(raw, str) and not tracked.output.length:
            tracked.output.append(raw)

    def _finish(self, tracked: Tracked) -> None:
        tracked.output.finish()
        if tracked.call.status == "completed" and tracked.call.kind in EDITING:
            for path in [diff.path for diff in tracked.call.diffs] or tracked.call.paths:
                self._journal.file_changed(path)
        tracked.edits, tracked.raw_input = [], None


def _name(update: wire.ToolCallUpdate) -> str | None:
    """Some name an MCP tool only in `_meta`. Without the name, a rule for one tool would match by its arguments."""
    aside = wire.dig(update.meta, "toolName")
    return update.name or (aside if isinstance(aside, str) and aside.startswith("mcp__") else None)


def _title(call: ToolCall) -> str:
    """Agents title an edit "Editing files", an edit and a read with a bare path, or a tool with its bare arguments."""
    if call.name and call.title.startswith("{"):
        return f"{call.name} {call.title}".removesuffix(" {}")
    if call.command is None and len(call.paths) == 1:
        if call.kind == "edit":
            return f"Edit {call.paths[0]}"
        if call.kind == "read" and call.title.strip("'").endswith(call.paths[0]):
            return f"Read {call.paths[0]}"
    if call.kind == "edit" and call.paths and call.title == f"Edit {call.paths[0]}":
        return f"Edit {len(call.paths)} files"  # It named one at first.
    return call.title


def _paths_in(raw_input: Any, depth: int = 3) -> Iterator[str]:
    """A patch tool lists its files, and where it moves them, in its input, while its locations may name only some."""
    if depth and isinstance(raw_input, list):
        for item in cast("list[Any]", raw_input):
            yield from _paths_in(item, depth - 1)
    elif depth and isinstance(raw_input, dict):
        for key, value in cast("dict[str, Any]", raw_input).items():
            yield from (
                [value] if value and key in _PATH_KEYS and isinstance(value, str) else _paths_in(value, depth - 1)
            )


def _command(raw_input: Any) -> str | None:
    command = wire.dig(raw_input, "command") or wire.dig(raw_input, "cmd")
    if isinstance(command, list):
        return shell_line([str(word) for word in cast("list[Any]", command)])
    if isinstance(command, str) and isinstance(args := wire.dig(raw_input, "args"), list) and args:
        return shell_line([command, *(str(word) for word in cast("list[Any]", args))])
    return command if isinstance(command, str) else None


def shell_line(argv: list[str]) -> str:
    """As a person would type it. A shell that only runs a script is left out, so that rules see the script."""
    match argv:
        case [shell, "-c" | "-lc", script] if re.fullmatch(r"((/usr)?/bin/)?(ba|z|da)?sh", shell):
            return script
        case _:
            return shlex.join(argv)


def _exit_code(update: wire.ToolCallUpdate) -> Any:
    reports = (
        wire.dig(update.meta, "terminal_exit", "exit_code"),
        wire.dig(update.raw_output, "exitCode"),
        wire.dig(update.raw_output, "metadata", "exit"),
    )
    return next((code for code in reports if code is not None), None)
