import asyncio
import os

from ..commands.base import Done
from ..commands.terminals import (
    CloseTerminal,
    CreateTerminal,
    ListTerminals,
    ReadScreen,
    ReadTerminal,
    ResizeTerminal,
    SendInput,
    TerminalOutput,
    TypeInTerminal,
    WatchTerminals,
)
from ..errors import Code, ForedeckError, missing
from ..model.base import Page
from ..model.terminals import Screen, Terminal, Typed
from ..processes.variables import TERMINAL_MARK
from ..runtimes.environment import environment_for
from ..terminals import watching
from .call import Call, at_store


@at_store.of(CreateTerminal)
async def create(request: CreateTerminal, call: Call) -> Terminal:
    is_for_session = request.session is not None and request.workspace is None
    folder = call.session(request.session).record.workspace if is_for_session else call.workspace(request.workspace)
    if not os.path.isdir(folder):
        raise ForedeckError(Code.VALIDATION, f"{folder} is not a folder.", field="workspace")
    env, dark = await environment_for(call.caller, folder), call.around.settings.current().theme != "light"
    # A caller that hangs up meanwhile must not leave a program that no terminal lists.
    return await asyncio.shield(call.services.terminals.create(request, folder, env, dark=dark))


@at_store.of(ListTerminals)
async def list_terminals(request: ListTerminals, call: Call) -> Page[Terminal]:
    return request.paged(call.services.terminals.records())


@at_store.of(TypeInTerminal)
async def type_in(request: TypeInTerminal, call: Call) -> Terminal:
    terminal = call.services.terminals.get(request.terminal)
    inputs = [Typed(kind="paste" if request.paste else "text", text=request.text)] if request.text else []
    inputs += [Typed(kind="key", text=key) for key in [*request.key, *["enter"] * request.enter]]
    if not inputs:
        raise missing("Give a text, --key or --enter.", "text")
    terminal.send(inputs, strict=True)
    return terminal.record


@at_store.of(SendInput)
async def send(request: SendInput, call: Call) -> Terminal:
    (terminal := call.services.terminals.get(request.terminal)).send(request.inputs, strict=False)
    return terminal.record


@at_store.of(ResizeTerminal)
async def resize(request: ResizeTerminal, call: Call) -> Terminal:
    (terminal := call.services.terminals.get(request.terminal)).resize(request.rows, request.cols)
    return terminal.record


@at_store.of(ReadTerminal)
async def output(request: ReadTerminal, call: Call) -> TerminalOutput:
    terminal = call.services.terminals.get(request.terminal)
    if request.follow:
        _refuse_own(terminal.child.mark, call)
        if call.on_events:
            await watching.follow_text(terminal, request.lines, call.on_events)
            return TerminalOutput(terminal=terminal.record, text="")
        await asyncio.wait([terminal.ended])
    return TerminalOutput(terminal=terminal.record, text=watching.tail(terminal.emulator.text(), request.lines))


@at_store.of(ReadScreen)
async def screen(request: ReadScreen, call: Call) -> Screen:
    return call.services.terminals.get(request.terminal).emulator.rows_from(request.top, request.rows)


@at_store.of(WatchTerminals)
async def watch(request: WatchTerminals, call: Call) -> Done:
    send = call.require_stream("Screens")
    if terminal := None if request.terminal is None else call.services.terminals.get(request.terminal):
        _refuse_own(terminal.child.mark, call)
    await watching.watch(call.services.terminals, terminal, send)


@at_store.of(CloseTerminal)
async def close(request: CloseTerminal, call: Call) -> Terminal:
    terminals = call.services.terminals
    return await asyncio.shield(terminals.close(terminals.get(request.terminal)))  # The caller may be inside it.


def _refuse_own(mark: str, call: Call) -> None:
    if call.caller.env.get(TERMINAL_MARK) == mark:
        raise ForedeckError(Code.VALIDATION, "A terminal cannot be shown inside itself.", field="terminal")
