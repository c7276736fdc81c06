from typing import TYPE_CHECKING, Literal

from ..caller import Caller
from ..folders import Folders
from .base import Backend
from .local import LocalBackend
from .remote import DaemonBackend

if TYPE_CHECKING:
    from ..remote.link import Address, Link

Via = Literal["daemon", "local"]


def connect(
    via: Via | None = None,
    *,
    ensure_daemon: bool = False,
    folders: Folders | None = None,
    caller: Caller | None = None,
    link: "Link | None" = None,
) -> Backend:
    """A backend, to use with `async with`. By default it is the daemon, started when needed."""
    caller = caller or Caller.here()
    folders = folders or Folders.find(caller.env)
    if link:
        from .ssh import SshBackend

        return SshBackend(link, folders, caller)
    if via == "local":
        return LocalBackend(folders, caller)
    return DaemonBackend(folders, caller, start_it=via is None or ensure_daemon)


def address_of(backend: Backend) -> "Address | None":
    """None if it is on this machine."""
    return getattr(backend, "address", None)
