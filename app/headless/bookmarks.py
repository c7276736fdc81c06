"""Streams to a caller beyond a link. After each batch it gets a bookmark, with which it can come back for the rest."""

from typing import Any

from ...backend.adapter.base import Backend
from ...backend.commands.base import AnyCommand, build
from ...backend.commands.table import COMMANDS
from ...backend.model.base import Model
from ...backend.model.events import Event
from ...backend.remote.resuming import Resumption
from .console import Console
from .printer import Printer, PrinterPlace


class Bookmark(Model):
    path: str
    request: dict[str, Any]
    printer: PrinterPlace


def resumed(bookmark: str, printer: Printer) -> AnyCommand:
    """The command that takes the place of the one in the arguments, which has been sent before."""
    mark = Bookmark.model_validate_json(bookmark)
    printer.go_to(mark.printer)
    return build(COMMANDS[mark.path], mark.request)


async def stream_marking(backend: Backend, command: AnyCommand, printer: Printer, console: Console) -> Any:
    resumption = await Resumption.of(command, backend)

    async def hear(batch: list[Event]) -> None:
        console.hold()
        await printer.events(batch)
        resumption.move_past(batch)
        rest = resumption.next
        mark = rest and Bookmark(path=rest.spec.path, request=rest.model_dump(mode="json"), printer=printer.place)
        await console.release(mark and mark.model_dump_json())

    await hear([])
    try:
        return await backend.stream(resumption.first, hear)
    finally:
        console.hold()  # The result goes with the exit code, or it could be printed twice.
