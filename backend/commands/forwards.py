"""Commands that relay one loopback port to another."""

from datetime import datetime
from typing import Annotated

from pydantic import Field

from ..model.base import Model, Page
from .base import Argument, Command, Flag, Paging, Spec

GROUPS = {"port-forward": "Relay a local port to another."}


class Forward(Model):
    id: str = Field(description="The local port, as text.")
    local_port: int
    remote_port: int
    created_at: datetime
    open: int = Field(description="Connections that it is relaying now.")
    connections: int = Field(description="Connections that it has accepted.")
    failed: int = Field(description="Those for which the remote port could not be reached.")
    bytes_sent: int = Field(description="To the remote port.")
    bytes_received: int


class CreateForward(Command[Forward]):
    """Listen on a port of 127.0.0.1, and relay each connection to another port on loopback.

    It lasts until it is deleted or the daemon stops. With --host, the local port is on this machine and the remote port
    on that one, and the forward lasts while this command, or the window that made it, runs.
    """

    spec = Spec("port-forward create", ("port-forward create --local-port 8080 --remote-port 3000",), writes=True)
    remote_port: Annotated[int, Flag("The port to relay to."), Field(ge=1, le=65535)]
    local_port: Annotated[int, Flag("The port to listen on, or 0 for any that is free."), Field(ge=0, le=65535)] = 0


class ListForwards(Command[Page[Forward]], Paging):
    """List the forwards, with their connections and bytes."""

    spec = Spec("port-forward list", ("port-forward list",), urgent=True)


class DeleteForward(Command[Forward]):
    """Stop listening, and end the connections."""

    spec = Spec("port-forward delete", ("port-forward delete 8080",), writes=True, urgent=True)
    port: Annotated[int, Argument("The forward's local port.", "forward")]
