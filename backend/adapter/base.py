"""What every front end talks to."""

import os
from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import replace
from typing import Any, Self

from ..caller import Caller
from ..commands.base import AnyCommand, Command, R
from ..errors import ForedeckError
from ..folders import Folders
from ..model.events import OnEvents
from .selectors import resolve


class Backend(ABC):
    """Runs commands as one caller. A failure is a `ForedeckError`. Cancelling a call is the same as hanging up."""

    def __init__(self, folders: Folders, caller: Caller) -> None:
        self.folders = folders
        self.caller = caller

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def call(self, command: Command[R]) -> R:
        return await self._run(command, None)

    async def stream(self, command: Command[R], on_events: OnEvents) -> R:
        """Like `call`, and meanwhile hands over the events that the command is about, in order."""
        return await self._run(command, on_events)

    async def call_if_up(self, command: Command[R]) -> R:
        """For what is asked by the clock: it must not bring back a daemon that someone is just stopping."""
        return await self.call(command)

    def is_reachable(self) -> bool:
        """Whether a call would be served without starting a daemon."""
        return True

    async def close(self) -> None:  # noqa: B027
        pass

    def _has_daemon(self) -> bool:
        """Whether to send on a command that could run here too."""
        return False

    async def _run(self, command: AnyCommand, on_events: OnEvents | None) -> Any:
        try:
            if selectors := await resolve(command, self):
                command = command.model_copy(update=selectors)
            if command.spec.runs == "store" or (command.spec.runs == "anywhere" and self._has_daemon()):
                return await self._at_store(command, on_events)
            from ..handlers import here

            return await here.handle(command, self, await self._identified(command), on_events)
        except BrokenPipeError:
            raise
        except OSError as error:
            raise ForedeckError.of(error) from error

    async def _identified(self, command: AnyCommand) -> Caller:
        """The caller, for a command that the daemon never sees: an agent must not get round it by that route."""
        if command.for_agents() is True or self.caller.is_agent:
            return self.caller
        from ..daemon.peers import runs_for_agent
        from ..daemon.start import is_listening, recorded_pid

        daemon = recorded_pid(self.folders) if is_listening(self.folders) else None
        is_agent = runs_for_agent(os.getpid(), daemon, self.folders)
        if is_agent and daemon:  # Only the daemon knows which of its children are a person's terminals.
            from ..commands.lifetime import InspectDaemon
            from ..daemon.client import DaemonClient

            with suppress(ForedeckError):
                async with DaemonClient(self.folders, self.caller, replace_outdated=False) as client:
                    status = await client.send(InspectDaemon(), None, start_it=False)
                is_agent = runs_for_agent(os.getpid(), daemon, self.folders, status.terminal_pids)
        return replace(self.caller, descends_from_agent=is_agent)

    @abstractmethod
    async def _at_store(self, command: AnyCommand, on_events: OnEvents | None) -> Any: ...
