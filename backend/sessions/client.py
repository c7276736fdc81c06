"""Our side of ACP for one session: where each thing that the agent sends goes."""

import time
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from pydantic import ValidationError

from ..acp.connection import INVALID_PARAMS, NO_SUCH_METHOD, Refusal
from ..acp.transport import Json
from ..runtimes.launch import runtime_of
from .asking import Asking
from .errands import Errands
from .gate import Gate
from .grants import Grants
from .journal import Journal
from .options import Options
from .terminals import Terminals
from .tool_calls import ToolCalls
from .updates import Updates


class SessionClient:
    def __init__(
        self, journal: Journal, env: Callable[[], Mapping[str, str]], on_tool_call: Callable[[], None]
    ) -> None:
        self._journal = journal
        self.options = Options(journal)
        self.terminals = Terminals(journal.around)
        self.calls = ToolCalls(journal, self.terminals, on_tool_call)
        self.updates = Updates(journal, self.options, self.calls, runtime_of(journal.record.program))
        self.gate, grants = Gate(journal), Grants()
        asking = Asking(journal, self.gate, self.calls, grants)
        errands = Errands(journal, self.gate, grants, self.terminals, env)
        self._methods: dict[str, Callable[[Any], Awaitable[Json]]] = {
            "session/request_permission": asking.permission,
            "elicitation/create": asking.question,
            "elicitation/complete": asking.link_completed,
            "fs/read_text_file": errands.read,
            "fs/write_text_file": errands.write,
            "terminal/create": errands.create_terminal,
            "terminal/output": errands.terminal_output,
            "terminal/wait_for_exit": errands.wait_for_exit,
            "terminal/kill": errands.kill_terminal,
            "terminal/release": errands.release_terminal,
            "quota/status_update": self._quota,
        }

    def on_update(self, params: Json) -> None:
        record = self._journal.record
        # Until the agent is set up, the id that it is about to give the session is not known.
        if self.options.settled and params.get("sessionId") not in (record.remote_id, None):
            self.updates.keep_raw(params)
        else:
            self.updates.record(params.get("update"))
        if record.state == "stalled":
            self._journal.update()

    async def on_call(self, method: str, params: Any) -> Json:
        if not (handler := self._methods.get(str(method))):
            raise Refusal(NO_SUCH_METHOD, "Method not found")
        try:
            return await handler(params)
        except ValidationError as invalid:
            problem = invalid.errors()[0]
            raise Refusal(INVALID_PARAMS, f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}") from None
        finally:
            self.updates.heard_at = time.monotonic()

    async def room(self, trickling: bool) -> None:
        await self._journal.around.log.room(trickling=trickling)

    async def _quota(self, params: Any) -> Json:
        self.updates.quota(params)
        return {}
