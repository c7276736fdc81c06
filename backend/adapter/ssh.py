"""A backend on another machine. That machine is not trusted with this one: no reply names a program or a file here."""

import asyncio
import posixpath
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ..caller import Caller
from ..commands.accounts import Authenticate, Login, TerminalLogin
from ..commands.base import AnyCommand
from ..commands.files import Download, Upload
from ..commands.forwards import CreateForward, DeleteForward, ListForwards
from ..commands.history import ExportSession
from ..commands.settings import ListSettings, SetSetting, Setting, UnsetSetting
from ..commands.watch import FollowEvents
from ..config.toml_file import plain_key
from ..errors import Code, ForedeckError
from ..folders import Folders
from ..model.base import Page
from ..model.events import Event, OnEvents
from ..remote import calls
from ..remote.channels import Channel, Switchboard
from ..remote.link import RECONNECT_SECONDS, Link, dropped, garbled, pause_before
from ..remote.resuming import Resumption
from ..remote.settings import WINDOW_SETTINGS
from .base import Backend
from .remote import DaemonBackend

if TYPE_CHECKING:
    from ..remote.forwarding import HeldForwards

_DENIED_SECONDS = 10


@dataclass(frozen=True)
class RemoteCaller(Caller):
    """Its folder is on the other machine. Its environment is this one's, for the editor and the colours."""

    home: str = "/"

    def path(self, typed: str) -> str:
        if typed == "~" or typed.startswith("~/"):
            typed = self.home + typed[1:]
        return posixpath.normpath(posixpath.join(self.cwd, typed))


class SshBackend(Backend):
    def __init__(self, link: Link, folders: Folders, caller: Caller) -> None:
        """It takes over a link that has been greeted, and makes another whenever that has dropped."""
        super().__init__(folders, RemoteCaller(link.greeting["cwd"], caller.env, home=link.greeting["home"]))
        self.address = link.address
        self._here = DaemonBackend(folders, caller, start_it=False)
        self._link = link
        self._board: Switchboard | None = None
        self._dialling: asyncio.Task[Switchboard] | None = None
        self._shares = True
        self._no_dial_before = 0.0
        self._forwards: HeldForwards | None = None

    @property
    def forwards(self) -> "HeldForwards":
        from ..remote.forwarding import HeldForwards

        self._forwards = self._forwards or HeldForwards(self.folders, self.address.host, self._reach)
        return self._forwards

    async def close(self) -> None:
        if self._forwards:
            await self._forwards.close()
        if self._dialling and not self._dialling.done():
            self._link.cut()
            await asyncio.gather(self._dialling, return_exceptions=True)
        if self._board:
            self._board.drop()
        self._link.close()

    async def _run(self, command: AnyCommand, on_events: OnEvents | None) -> Any:
        try:
            return await self._at_store(command, on_events)
        except BrokenPipeError:
            raise
        except OSError as error:
            raise ForedeckError.of(error) from error

    async def _at_store(self, command: AnyCommand, on_events: OnEvents | None) -> Any:
        match command:
            case Upload() | Download() | ExportSession() if getattr(command, "output", "") not in (None, "-"):
                from ..remote.copying import cross

                return await self._once(command, lambda board: cross(board, command, self._here.caller))
            case CreateForward():
                return await self.forwards.create(command.local_port, command.remote_port)
            case ListForwards():
                return command.paged(await self.forwards.all())
            case DeleteForward():
                return await self.forwards.delete(command.port)
            case SetSetting() | UnsetSetting() if plain_key(command.key) in WINDOW_SETTINGS:
                return await self._here.call(command)
            case ListSettings():
                own = {s.id: s for s in (await self._here.call(ListSettings())).items if s.id in WINDOW_SETTINGS}
                theirs: Page[Setting] = await self._send(command, None)
                return theirs.model_copy(update={"items": [own.get(setting.id, setting) for setting in theirs.items]})
            case Authenticate():
                return self._with_own_program(await self._send(command, on_events), command)
            case FollowEvents(window=True):  # A window shows the drop, and resumes by itself.
                return await self._send(command, on_events)
            case _:
                return await (self._resuming(command, on_events) if on_events else self._send(command, None))

    def _with_own_program(self, login: Login, request: Authenticate) -> Login:
        """The front end will run this on its terminal. So it is Foredeck, which runs the agent's program over there."""
        if not login.terminal:
            return login
        given = request.model_dump(include={"session", "agent", "runtime", "workspace"})
        flags = [f"--{name}={value}" for name, value in given.items() if value] + ["--yes"] * request.yes
        argv = self.address.command_line("session", "authenticate", *flags, "--", request.method or "")
        return login.model_copy(update={"terminal": TerminalLogin(argv=argv, env={})})

    async def _resuming(self, command: AnyCommand, on_events: OnEvents) -> Any:
        resumption = await Resumption.of(command, self)

        async def hear(batch: list[Event]) -> None:
            resumption.move_past(batch)
            await on_events(batch)

        command = resumption.first
        while True:
            try:
                return await self._send(command, hear)
            except ForedeckError as error:
                if error.code != Code.HOST_UNREACHABLE or not resumption.next:
                    raise
            await self._come_back()
            command = resumption.next

    async def _come_back(self) -> None:
        deadline, attempt = time.monotonic() + RECONNECT_SECONDS, 0
        while True:
            await asyncio.sleep(pause_before(attempt := attempt + 1))
            try:
                await self._connected()
                return
            except ForedeckError as error:
                if error.code != Code.HOST_UNREACHABLE or time.monotonic() > deadline:
                    raise

    async def _send(self, command: AnyCommand, on_events: OnEvents | None) -> Any:
        async def ask(board: Switchboard) -> Any:
            with board.open(calls.purpose(command, stream=bool(on_events))) as channel:
                return await calls.outcome(channel, command, on_events)

        return await self._once(command, ask)

    async def _once(self, command: AnyCommand, ask: Callable[[Switchboard], Awaitable[Any]]) -> Any:
        board = await self._connected()
        try:
            return await ask(board)
        except ConnectionResetError:
            raise dropped(
                self.address.host, may_write=command.spec.writes and not isinstance(command, Download)
            ) from None
        except calls.Garbled:
            raise garbled(self.address.host) from None

    async def _reach(self, port: int) -> Channel:
        try:
            channel = (await self._connected()).open(calls.purpose(CreateForward(remote_port=port)))
        except ForedeckError:
            raise ConnectionRefusedError from None
        try:
            if await channel.read() != calls.CONNECTED:
                raise ConnectionRefusedError
        except BaseException:
            channel.reset()
            raise
        return channel

    async def _connected(self) -> Switchboard:
        self._board = self._board or Switchboard(self._link)
        if not self._board.dropped.is_set():
            return self._board
        if not self._dialling or (self._dialling.done() and time.monotonic() >= self._no_dial_before):
            self._shares = self._shares and not self._board.went_silent
            self._link.abandon()
            self._link = Link(self.address, asks=False, shares=self._shares)
            self._dialling = asyncio.create_task(self._dial())
            self._dialling.add_done_callback(lambda task: task.cancelled() or task.exception())
        return await asyncio.shield(self._dialling)

    async def _dial(self) -> Switchboard:
        try:
            self._board = Switchboard(await asyncio.to_thread(self._link.greet, mode="channels"))
        except ForedeckError as error:  # A server may ban a machine whose logins fail again and again.
            self._no_dial_before = time.monotonic() + _DENIED_SECONDS * bool(error.details.get("denied"))
            raise
        return self._board
