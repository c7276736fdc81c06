"""What the demo agent says and does. It is a script: there is no model behind it."""

import asyncio
import os
import re
import shlex
import shutil
import sys
from typing import Any, Literal

import acp
from acp import schema

from .repository import BUGGY_LINE, FIXED_LINE, MARKER

_WORD_SECONDS = 0.012
_STEPS = ("Find the cause", "Fix it", "Run the tests")
_OPTIONS = [
    schema.PermissionOption(option_id="yes", name="Allow", kind="allow_once"),
    schema.PermissionOption(option_id="no", name="Reject", kind="reject_once"),
]
_THOUGHT = "The test encodes its token, so the check must decode it."
_LABEL = "I am Foredeck's **scripted demo agent**: no model is behind me."


class Script:
    def __init__(self, client: acp.Client, session_id: str, workspace: str) -> None:
        self._client = client
        self._session_id = session_id
        self._path = os.path.join(workspace, "auth.py")

    async def play(self) -> None:
        source = await self._read() if os.path.isfile(self._path) else ""
        if not source.startswith(MARKER):
            await self._say(f"Hello! {_LABEL} My one trick is to fix a failing test; run `foredeck demo` to see it.")
        elif BUGGY_LINE not in source:
            await self._say(f"{_LABEL} The bug is fixed, and that was all my script. To go on, start a real agent.")
        else:
            await self._fix(source)

    async def _fix(self, source: str) -> None:
        await self._say(f"{_LABEL} The edit and the test run that follow are real.")
        await self._plan(0)
        await self._update(schema.AgentThoughtChunk(content=schema.TextContentBlock(text=_THOUGHT)))
        await self._tool(
            "Read auth.py", "read", status="completed", locations=[schema.ToolCallLocation(path=self._path)]
        )
        await self._say(
            "`check_login` compares the token **before it is decoded**, so even the right one never matches."
        )
        await self._plan(1)
        fixed = source.replace(BUGGY_LINE, FIXED_LINE)
        edit = await self._tool(
            "Edit auth.py",
            "edit",
            content=[schema.FileEditToolCallContent(path=self._path, old_text=source, new_text=fixed)],
        )
        if not await self._allowed(edit):
            return await self._say("Understood: I have left `auth.py` as it was.")
        await self._client.write_text_file(session_id=self._session_id, path=self._path, content=fixed)
        await self._update(schema.ToolCallProgress(tool_call_id=edit, status="completed"))
        await self._plan(2)
        return await self._run_tests()

    async def _run_tests(self) -> None:
        argv = ["python3" if shutil.which("python3") else sys.executable, "-B", "-m", "unittest"]
        run = await self._tool(shlex.join(argv), "execute", raw_input={"command": shlex.join(argv)})
        if not await self._allowed(run):
            return await self._say("The fix is in, but I have not run the tests.")
        created = await self._client.create_terminal(session_id=self._session_id, command=argv[0], args=argv[1:])
        terminal: dict[str, Any] = {"session_id": self._session_id, "terminal_id": created.terminal_id}
        await self._update(
            schema.ToolCallProgress(
                tool_call_id=run,
                status="in_progress",
                content=[schema.TerminalToolCallContent(terminal_id=created.terminal_id)],
            )
        )
        passed = (await self._client.wait_for_terminal_exit(**terminal)).exit_code == 0
        await self._client.release_terminal(**terminal)
        await self._update(schema.ToolCallProgress(tool_call_id=run, status="completed" if passed else "failed"))
        if not passed:
            return await self._say("The tests still fail, and my script has no second idea.")
        await self._plan(3)
        return await self._say(f"Both tests pass. The check now reads:\n\n```python\n{FIXED_LINE.strip()}\n```")

    async def _read(self) -> str:
        try:
            return (await self._client.read_text_file(session_id=self._session_id, path=self._path)).content
        except acp.RequestError:
            return ""

    async def _say(self, text: str) -> None:
        for word in re.findall(r"\S+\s*", text):
            await self._update(schema.AgentMessageChunk(content=schema.TextContentBlock(text=word)))
            await asyncio.sleep(_WORD_SECONDS)

    async def _plan(self, done: int) -> None:
        entries = [
            schema.PlanEntry(
                content=step,
                priority="medium",
                status="completed" if place < done else "in_progress" if place == done else "pending",
            )
            for place, step in enumerate(_STEPS)
        ]
        await self._update(schema.AgentPlanUpdate(entries=entries))

    async def _tool(self, title: str, kind: Literal["read", "edit", "execute"], **fields: Any) -> str:
        call_id = os.urandom(4).hex()
        await self._update(schema.ToolCallStart(tool_call_id=call_id, title=title, kind=kind, **fields))
        return call_id

    async def _allowed(self, call_id: str) -> bool:
        call = schema.ToolCallUpdate(tool_call_id=call_id)
        reply = await self._client.request_permission(session_id=self._session_id, tool_call=call, options=_OPTIONS)
        if not (allowed := getattr(reply.outcome, "option_id", None) == "yes"):
            await self._update(schema.ToolCallProgress(tool_call_id=call_id, status="failed"))
        return allowed

    async def _update(self, update: Any) -> None:
        await self._client.session_update(session_id=self._session_id, update=update)
