"""Which function handles which command, and what it is given."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from ..caller import Caller
from ..commands.base import AnyCommand
from ..commands.guard import AskPerson
from ..errors import Code, ForedeckError
from ..folders import Folders
from ..model.events import Event, OnEvents

if TYPE_CHECKING:
    from ..adapter.base import Backend

C = TypeVar("C", bound=AnyCommand)
Given = TypeVar("Given")
Result = TypeVar("Result")


class Telling:
    """The way back to a caller that streams."""

    on_events: OnEvents | None

    async def tell(self, *events: Event) -> None:
        """Nothing, unless the caller streams."""
        if self.on_events and events:
            await self.on_events(list(events))

    def require_stream(self, what: str) -> OnEvents:
        if not self.on_events:
            raise ForedeckError(Code.VALIDATION, f"{what} come only as a stream.", field="stream")
        return self.on_events


@dataclass(frozen=True)
class Here(Telling):
    """All that a command gets if it runs in the caller: there is no store."""

    folders: Folders
    caller: Caller
    on_events: OnEvents | None
    backend: "Backend"
    """For further commands, as the same caller."""


class Handlers(Generic[Given]):
    def __init__(self) -> None:
        self.by_command: dict[type[AnyCommand], Callable[[Any, Given], Awaitable[Any]]] = {}

    def of(
        self, command: type[C]
    ) -> Callable[[Callable[[C, Given], Awaitable[Result]]], Callable[[C, Given], Awaitable[Result]]]:
        def register(handler: Callable[[C, Given], Awaitable[Result]]) -> Callable[[C, Given], Awaitable[Result]]:
            self.by_command[command] = handler
            return handler

        return register

    async def dispatch(self, request: AnyCommand, caller: Caller, given: Given, backend: "Backend") -> Any:
        """Every route to a handler ends here, so this is the one place that keeps agents out."""
        path = request.spec.path
        if caller.is_agent and not request.for_agents():
            raise ForedeckError(Code.FORBIDDEN, f"`{path}` is for people, and this call comes from an agent's process.")
        if type(request) not in self.by_command and request.spec.runs != "terminal":
            load_handlers(request.feature())
        if not (handler := self.by_command.get(type(request))):
            raise ForedeckError(Code.LOCAL_ONLY, f"`{path}` runs only from a shell of its own.")
        if caller.is_agent and request.for_agents() == "ask":
            await backend.call(asked := AskPerson.about(request, caller))
            if asked != AskPerson.about(request, caller):
                raise ForedeckError(Code.FORBIDDEN, "A path of the call leads elsewhere than when it was approved.")
        return await handler(request, given)


def load_handlers(feature: str) -> None:
    """They are in the module of the feature's name, which registers them as it is imported."""
    import_module(f".{feature}", __package__)


in_caller = Handlers[Here]()
