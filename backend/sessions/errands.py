"""`fs/*` and `terminal/*`: what an agent has Foredeck do for it, under the same policy as what it does itself."""

import asyncio
import os
import re
import shlex
from collections.abc import Callable, Mapping
from typing import Any

from pydantic import Field

from ..acp import wire
from ..acp.connection import INTERNAL, NOT_FOUND, Refusal
from ..acp.transport import Json
from ..files import write_atomically
from ..model.phrases import headline
from ..paths import is_within
from ..proposals.inbox import Decision, Subject
from ..proposals.policy import Action
from ..runtimes.launch import find_program
from ..workspace.diffs import MAX_FILE, Edit, read_file
from .gate import Gate
from .grants import Grants
from .journal import Journal
from .terminals import UNATTENDED, Terminals
from .tool_calls import shell_line

_HARMLESS = {*UNATTENDED, "TERM", "NO_COLOR", "FORCE_COLOR", "CLICOLOR", "COLORTERM", "CI", "LANG", "LC_ALL"}
_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSW|CREDENTIAL", re.IGNORECASE)


class _Read(wire.Wire):
    path: str
    line: int = Field(default=1, ge=0)
    limit: int | None = Field(default=None, ge=0)


class _Write(wire.Wire):
    path: str
    content: str


class _Variable(wire.Wire):
    name: str
    value: str


class _Create(wire.Wire):
    command: str
    args: list[str] = []
    env: list[_Variable] = []
    cwd: str = "."
    output_byte_limit: int | None = Field(default=None, ge=0)


class Errands:
    def __init__(
        self, journal: Journal, gate: Gate, grants: Grants, terminals: Terminals, env: Callable[[], Mapping[str, str]]
    ) -> None:
        self._journal = journal
        self._gate = gate
        self._grants = grants
        self._terminals = terminals
        self._env = env

    async def read(self, params: Any) -> Json:
        request = _Read.model_validate(params)
        action = Action.on("read", [request.path], self._journal.record.workspace)
        path = action.paths[0]
        if not self._grants.may_read(path):
            await self._permit(Subject(action, ours_to_do=True), f"Read {self._journal.shown(path)}")
        if (content := await asyncio.to_thread(read_file, path)) is None:
            if os.path.exists(path):
                raise Refusal(INTERNAL, f"{request.path} is not a readable file of at most {MAX_FILE >> 20} MiB")
            raise Refusal(NOT_FOUND, f"Resource not found: {request.path}")
        try:
            text = content.decode()
        except UnicodeDecodeError:  # With replacement marks, an edit that is written back would damage the file.
            raise Refusal(INTERNAL, f"{request.path} is not UTF-8 text") from None
        if request.line > 1 or request.limit is not None:
            text = "".join(re.findall(r".*\n|.+", text)[max(request.line - 1, 0) :][: request.limit])
        return {"content": text}

    async def write(self, params: Any) -> Json:
        request = _Write.model_validate(params)
        action = Action.on("edit", [request.path], self._journal.record.workspace)
        path, content = action.paths[0], request.content
        if not self._grants.take_write(path):
            subject = await self._gate.examine(action, [Edit(path, "", content)], ours=True)
            if (own := await self._permit(subject, f"Edit {self._journal.shown(path)}")) is not None:
                content = own
                self._tell_agent(f"The user changed your version of {path} before it was written. Read it again.")
        if os.path.realpath(path) != path:
            raise Refusal(INTERNAL, f"{request.path} has become a link to somewhere else")
        if os.path.exists(path) and not (os.path.isfile(path) and os.access(path, os.W_OK)):
            raise Refusal(INTERNAL, f"{request.path} is not a writable file")
        await asyncio.to_thread(write_atomically, path, content.encode(), private=False)
        self._journal.file_changed(path)
        return {}

    async def create_terminal(self, params: Any) -> Json:
        request = _Create.model_validate(params)
        cwd, base = os.path.realpath(os.path.join(self._journal.record.workspace, request.cwd)), self._env()
        added = {variable.name: variable.value for variable in request.env if base.get(variable.name) != variable.value}
        argv = _argv(request, cwd, base)
        # A variable can change what a command does, so it is part of what is approved.
        settings = (
            f"{n}={'***' if _SECRET_NAME.search(n) else shlex.quote(v)} "
            for n, v in added.items()
            if n not in _HARMLESS
        )
        line = "".join(settings) + shell_line(argv)
        if not self._grants.take_command(line, cwd):
            subject = Subject(Action("execute", command=line, cwd=cwd), ours_to_do=True)
            if (own := await self._permit(subject, headline(line, 200))) is not None:
                argv, added = ["/bin/sh", "-c", own], {}
                self._tell_agent(f"In place of your command `{line}`, the user had this one run: `{own}`")
        return {"terminalId": await self._terminals.create(argv, cwd, {**base, **added}, request.output_byte_limit)}

    async def terminal_output(self, params: Any) -> Json:
        return self._terminals.get(_terminal_id(params)).output()

    async def wait_for_exit(self, params: Any) -> Json:
        return await self._terminals.get(_terminal_id(params)).wait()

    async def kill_terminal(self, params: Any) -> Json:
        await self._terminals.get(_terminal_id(params)).child.stop()
        return {}

    async def release_terminal(self, params: Any) -> Json:
        await self._terminals.release(_terminal_id(params))
        return {}

    async def _permit(self, subject: Subject, title: str) -> str | None:
        """The person's own version, if they gave one. Raises if the answer is no."""
        assert subject.action
        outside = any(not is_within(path, self._journal.record.workspace) for path in subject.action.paths)
        forced = None
        if outside and not self._gate.policy().allowing_rule(subject.action):
            forced = Decision("rejected", "policy", "The path is outside the workspace, and no one approved it.")
        decision = await self._gate.decide(self._gate.draft(subject, kind="permission", title=title), subject, forced)
        if decision.status not in ("approved", "edited"):
            raise Refusal(INTERNAL, f"Not allowed. {decision.reason or 'The user rejected it.'}")
        return decision.replacement

    def _tell_agent(self, note: str) -> None:
        self._journal.update(notes=[*self._journal.record.notes, note])


def _argv(request: _Create, cwd: str, env: Mapping[str, str]) -> list[str]:
    """Some agents put a whole shell line in `command`. A path with a space in it is no such line."""
    is_line = not request.args and re.search(r"[^\w./+-]", request.command)
    if is_line and not os.path.isfile(os.path.join(cwd, request.command)):
        return [find_program("bash", env) or "/bin/sh", "-c", request.command]
    return [request.command, *request.args]


def _terminal_id(params: Any) -> str:
    return str(wire.dig(params, "terminalId"))
