"""Where a typed path leads."""

import os

from ..caller import Caller
from ..errors import Code, ForedeckError
from ..paths import is_within

_OWN_STREAMS = ("/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self")


def confined(workspace: str, typed: str) -> str:
    """The real path of something in the workspace. Every file command goes through here."""
    if "\0" in typed:
        raise ForedeckError(Code.VALIDATION, "A path cannot hold a NUL character.", field="path")
    if not os.path.isdir(workspace := os.path.realpath(workspace)):
        raise ForedeckError(Code.FILE_NOT_FOUND, f"The workspace {workspace} is not a folder.", field="workspace")
    path = os.path.realpath(os.path.join(workspace, typed))
    # At a loop of links, realpath gives up and only tidies the rest, which may hold a link that leads out.
    if not is_within(path, workspace) or os.path.realpath(path) != path:
        raise ForedeckError(Code.OUTSIDE_WORKSPACE, f"{typed} leads outside the workspace, {workspace}.", field="path")
    return path


def callers_file(caller: Caller, typed: str, field: str) -> str:
    """A file anywhere. The names of a process's own streams would mean the daemon's here."""
    if typed == "-" or any(is_within(os.path.normpath(typed), stream) for stream in _OWN_STREAMS):
        raise ForedeckError(Code.VALIDATION, f"{typed} is a stream; name a file.", field=field)
    return caller.path(typed)


def require(path: str, *, folder: bool, field: str = "path") -> None:
    if not os.path.exists(path):
        raise ForedeckError(Code.FILE_NOT_FOUND, f"{path} does not exist.", field=field)
    if not (os.path.isdir if folder else os.path.isfile)(path):
        raise ForedeckError(Code.VALIDATION, f"{path} is not a {'folder' if folder else 'regular file'}.", field=field)
