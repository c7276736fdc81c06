"""Questions about absolute, normalised paths."""

import os


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def shorten(path: str, folder: str) -> str:
    """Relative to the folder if inside it, else unchanged: `..` would hide where a path leads."""
    return os.path.relpath(path, folder) if is_within(path, folder) else path


def project_of(folder: str) -> str:
    """The root of the git checkout that holds the folder, or the folder itself."""
    probe = folder
    while probe != os.path.dirname(probe):
        if os.path.exists(os.path.join(probe, ".git")):
            return probe
        probe = os.path.dirname(probe)
    return folder


def shown(path: str) -> str:
    """A name that is not UTF-8 cannot go into JSON as it is."""
    return path if path.isascii() else path.encode(errors="surrogateescape").decode(errors="backslashreplace")
