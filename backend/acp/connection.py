"""One agent process, and the JSON-RPC conversation with it."""

import asyncio
import logging
import re
import signal
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Protocol

from ..background import happens
from ..errors import Code, ForedeckError
from ..model.safe_text import output_text
from ..processes.children import Child, Children
from ..runtimes.launch import Launch
from .sdk import load_sdk
from .transport import Json, Transport

if TYPE_CHECKING:
    from acp.connection import Connection

AUTH_REQUIRED, NOT_FOUND, NO_SUCH_METHOD, INVALID_PARAMS, INTERNAL = -32000, -32002, -32601, -32602, -32603

_STDERR_TAIL = 4000
_LEAVE_SECONDS = 0.5

logger = logging.getLogger(__name__)


class Refusal(Exception):
    """The JSON-RPC error with which a client method answers."""

    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.code = code


class Client(Protocol):
    """Our side of the conversation."""

    def on_update(self, params: Json) -> None: ...
    async def on_call(self, method: str, params: Any) -> Json: ...
    async def room(self, trickling: bool) -> None: ...


class AgentConnection:
    def __init__(self, launch: Launch, child: Child, client: Client) -> None:
        assert child.stdin
        self.launch = launch
        self.ended = asyncio.Event()
        """Set once the process and all that it started are gone."""
        self._child = child
        self._client = client
        self._stderr = b""
        self._transport = Transport(child.stdout, child.stdin, self._on_update, client.room)
        self._stderr_reader = asyncio.create_task(self._read_stderr())
        self._rpc: Connection
        self._watcher: asyncio.Task[None]

    @classmethod
    async def open(cls, launch: Launch, children: Children, client: Client) -> "AgentConnection":
        try:
            child = await children.spawn(launch.argv, launch.cwd, launch.env, converse=True)
        except OSError as error:
            message = f"{launch.runtime.name} could not be started: {error.filename}: {error.strerror}."
            raise ForedeckError(Code.RUNTIME_PROCESS_FAILURE, message, runtime=launch.runtime.name) from None
        self = cls(launch, child, client)
        try:
            await asyncio.to_thread(load_sdk)  # While the agent starts, which takes longer.
        except BaseException:
            await child.stop()
            raise
        from acp.connection import Connection

        self._rpc = Connection(self._handle, self._transport)
        self._watcher = asyncio.create_task(self._watch())
        return self

    async def request(self, method: str, params: Json, timeout: float | None = None) -> Any:
        from acp.exceptions import RequestError

        try:
            async with asyncio.timeout(timeout):
                return await self._rpc.send_request(method, params) or {}
        except RequestError as error:
            raise self._refused(method, error.code, str(error), error.data) from None
        except TimeoutError:
            raise self._failure(f"did not answer {method} within {timeout:g} seconds") from None
        except ConnectionError:
            await self._child.stop(_LEAVE_SECONDS)
            await self.ended.wait()
            raise self.why_it_ended() from None

    async def notify(self, method: str, params: Json) -> None:
        with suppress(ConnectionError):
            await self._rpc.send_notification(method, params)

    def spare_detached(self) -> None:
        """When it ends, leave running what it has detached from itself, such as the user's browser."""
        self._child.spares_detached = True

    async def close(self, *, gently: bool = True) -> None:
        await self._child.stop(_LEAVE_SECONDS if gently else 0)
        await self.ended.wait()

    def why_it_ended(self) -> ForedeckError:
        code = self._child.returncode or 0
        how = f"exited with code {code}" if code >= 0 else f"was ended by a signal ({signal.strsignal(-code)})"
        return self._transport.failure or self._failure(how, exit_code=code)

    def _failure(self, what: str, **details: Any) -> ForedeckError:
        name, stderr = self.launch.runtime.name, output_text(self._stderr.decode(errors="replace")).strip()
        is_telling = stderr and details.get("exit_code") != -signal.SIGKILL  # That leaves no time for last words.
        message = f"{name} {what}" + (f": {gist_of(stderr)}" if is_telling else ".")
        return ForedeckError(Code.RUNTIME_PROCESS_FAILURE, message, runtime=name, stderr=stderr, **details)

    def _refused(self, method: str, code: Any, message: str, data: Any) -> ForedeckError:
        name = self.launch.runtime.name
        if code == AUTH_REQUIRED:
            return ForedeckError(Code.AUTH_REQUIRED, message, runtime=name)
        if code == NO_SUCH_METHOD:
            return ForedeckError(Code.AGENT_UNSUPPORTED, f"{name} does not offer {method}.", runtime=name)
        match data:
            case {"details": str(cause)} | {"message": str(cause)} | str(cause) if cause not in message:
                message = f"{message}: {cause}"
            case _:
                pass
        return ForedeckError(
            Code.AGENT_ERROR, f"{name}: {message[:2000]}", runtime=name, method=method, agent_code=code
        )

    def _on_update(self, params: Json) -> None:
        try:
            self._client.on_update(params)
        except Exception:
            logger.exception("An update could not be recorded")

    async def _handle(self, method: str, params: Any, is_notification: bool) -> Json | None:
        from acp.exceptions import RequestError

        try:
            return await self._client.on_call(method, params)
        except Refusal as refusal:
            failure = RequestError(refusal.code, str(refusal))
        except (ForedeckError, OSError) as error:
            failure = RequestError(INTERNAL, ForedeckError.of(error).message)
        if not is_notification:
            raise failure
        return None

    async def _read_stderr(self) -> None:
        assert self._child.stderr
        while data := await self._child.stderr.read(1 << 20):
            self._stderr = (self._stderr + data)[-_STDERR_TAIL:]

    async def _watch(self) -> None:
        """Either sign can come alone: a child can hold stdout open after the exit, and stdout can close without one."""
        reading = asyncio.create_task(self._rpc.main_loop())
        exiting = asyncio.create_task(self._child.exited.wait())
        try:
            await asyncio.wait((reading, exiting), return_when=asyncio.FIRST_COMPLETED)
            if not self._transport.failure:
                await happens(self._child.exited, _LEAVE_SECONDS)
            await self._child.stop()
            await asyncio.wait((reading, self._stderr_reader), timeout=_LEAVE_SECONDS)  # What it wrote last counts.
        finally:
            for task in (reading, exiting, self._stderr_reader):
                task.cancel()
            await self._rpc.close()
            self.ended.set()


def gist_of(stderr: str) -> str:
    """Its last line, unless that is the version with which Node ends a stack trace: then the error above it."""
    *earlier, last = stderr.splitlines()
    errors = (line for line in reversed(earlier) if re.match(r"\w*Error\b", line))
    return (next(errors, last) if last.startswith("Node.js v") else last)[-300:]
