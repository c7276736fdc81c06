"""Doing a task with a shell command."""

import asyncio
import codecs
import errno
import os
import signal
from collections.abc import Awaitable, Callable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from ..caller import BOARD_VARIABLE
from ..redaction import scrub
from .worker import Failure, Result, Run

_KEPT = 200_000
_MOST_LOGGED = 10_000_000
_CHUNK = 1 << 16
_GRACE_SECONDS = 2

# The command's stdin is a pipe that closes when this process dies, however it dies. A watcher then ends the command,
# which would otherwise go on beside the task's next run. The command itself is $1, and so is never quoted or spliced.
_WATCHED = """exec 3<&0 </dev/null
( (trap '' TERM; read _ <&3; kill -KILL 0) >/dev/null 2>&1 & )
exec /bin/sh -c "$1" 3<&-"""

OnOutput = Callable[[str], Awaitable[None]]


class Ran(NamedTuple):
    code: int
    """Negative for a signal."""
    output: str
    """The end of stdout and stderr together."""

    @property
    def ending(self) -> str:
        return f"exited with code {self.code}" if self.code >= 0 else f"was killed by signal {-self.code}"


@dataclass(frozen=True)
class ShellExecutor:
    command: str
    folder: str
    env: Mapping[str, str] = field(repr=False)

    async def __call__(self, run: Run) -> Result | Failure:
        env = {**self.env, **task_variables(run)}
        try:
            ran = await run_shell(self.command, self.folder, env, run.log)
        except OSError as error:
            if error.errno != errno.E2BIG:
                raise
            return Failure("The description is too long for an environment variable.", retry=False)
        if ran.code:
            return Failure(f"The command {ran.ending}.", ran.output)
        if run.task.check and (checked := await run_shell(run.task.check, self.folder, env, run.log)).code:
            return Failure(f"The check {checked.ending}.", ran.output + checked.output)
        return Result(ran.output)


def task_variables(run: Run) -> dict[str, str]:
    task = run.task
    own = {"ID": task.id, "DESCRIPTION": task.description, "ROLE": task.role, "PRIORITY": task.priority}
    named = {f"ACP_TASK_{name}": value for name, value in own.items()}
    return {**named, "ACP_WORKER_ID": run.worker.id, BOARD_VARIABLE: run.board.store.address}


async def run_shell(command: str, folder: str, env: Mapping[str, str], on_output: OnOutput) -> Ran:
    """`on_output` is given whole lines. Nothing of the command's process group outlives the call."""
    with ExitStack() as closing:
        with ExitStack() as handed_over:
            (lifeline, held), (output, printed) = os.pipe(), os.pipe()
            handed_over.callback(os.close, lifeline)
            handed_over.callback(os.close, printed)
            closing.callback(os.close, held)
            pipe, reader = closing.enter_context(open(output, "rb", buffering=0)), asyncio.StreamReader()
            transport, _ = await asyncio.get_running_loop().connect_read_pipe(
                lambda: asyncio.StreamReaderProtocol(reader), pipe
            )
            closing.callback(transport.close)
            process = await asyncio.create_subprocess_exec(
                *("/bin/sh", "-c", _WATCHED, "sh", command),
                cwd=folder,
                env=env,
                stdin=lifeline,
                stdout=printed,
                stderr=printed,
                start_new_session=True,
            )
        reading = asyncio.create_task(_collect(reader, on_output))
        try:
            code = await process.wait()
        finally:
            await _end(process)
            await asyncio.wait([reading], timeout=_GRACE_SECONDS)  # What has left the group may hold the pipe open.
            transport.close()
            text = await reading
        return Ran(code, text)


async def _end(process: asyncio.subprocess.Process) -> None:
    def send(number: int) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, number)

    try:
        if process.returncode is None:
            send(signal.SIGTERM)
            with suppress(TimeoutError):
                await asyncio.wait_for(process.wait(), _GRACE_SECONDS)
    finally:
        send(signal.SIGKILL)
    await process.wait()


async def _collect(reader: asyncio.StreamReader, on_output: OnOutput) -> str:
    decoder, kept, unended, logged = codecs.getincrementaldecoder("utf-8")("replace"), "", "", 0
    while True:
        chunk = await reader.read(_CHUNK)
        text = unended + decoder.decode(chunk, final=not chunk)
        cut = len(text) if not chunk or (len(text) > _CHUNK and "\n" not in text) else text.rfind("\n") + 1
        lines, unended = scrub(text[:cut]), text[cut:]
        kept = (kept + lines)[-_KEPT:]
        if lines and logged < _MOST_LOGGED:
            logged += len(lines)
            await on_output(lines + "\n(The rest of this run's output is not logged.)" * (logged >= _MOST_LOGGED))
        if not chunk:
            return kept
