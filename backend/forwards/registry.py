"""Every forward of a host. They are held in memory only."""

import errno
import socket

from ..commands.forwards import Forward
from ..errors import Code, ForedeckError
from ..pulse import Pulse
from .relay import Relay


class Forwards:
    def __init__(self) -> None:
        self.by_port: dict[int, Relay] = {}
        self.changed = Pulse()

    async def create(self, local_port: int, remote_port: int) -> Forward:
        relay = Relay(listener := listen(local_port), remote_port)
        if self._leads_to(remote_port, relay.local_port):
            listener.close()
            message = f"Port {relay.local_port} would be forwarded to itself."
            raise ForedeckError(Code.VALIDATION, message, field="remote_port")
        self.by_port[relay.local_port] = relay
        await relay.start()
        return relay.record

    async def delete(self, port: int) -> Forward:
        if not (relay := self.by_port.pop(port, None)):
            raise not_found(port)
        self.changed.notify()
        await relay.close()
        return relay.record

    async def close_all(self) -> None:
        while self.by_port:
            await self.delete(next(iter(self.by_port)))

    def _leads_to(self, port: int, goal: int) -> bool:
        while port != goal and port in self.by_port:
            port = self.by_port[port].remote_port
        return port == goal


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            message = f"Port {port} is in use. With --local-port 0, any free one is taken."
            raise ForedeckError(Code.PORT_IN_USE, message, field="local_port") from None
        raise


def not_found(port: int) -> ForedeckError:
    message, suggestion = f"No forward listens on port {port}.", "foredeck port-forward list"
    return ForedeckError(Code.FORWARD_NOT_FOUND, message, field="port", suggested_command=suggestion)
