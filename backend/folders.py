"""Where Foredeck keeps things. The launcher imports this, so paths are strings: pathlib is slow to import."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from .errors import Code, ForedeckError

_LONGEST_SOCKET_PATH = 100  # macOS allows 103 bytes, Linux 107.


class Folders(NamedTuple):
    config: str
    data: str
    state: str
    cache: str
    log: str

    @classmethod
    def find(cls, env: Mapping[str, str], flags: Mapping[str, str] | None = None) -> "Folders":
        """Each folder is its flag, else its variable, else under FOREDECK_HOME, else the platform's own."""

        def chosen(name: str) -> str | None:
            path = (flags or {}).get(f"{name}-dir") or env.get(_variable(name))
            return os.path.abspath(os.path.expanduser(path)) if path else None

        def usual(name: str) -> str:
            if home := env.get("FOREDECK_HOME"):
                return os.path.join(os.path.abspath(os.path.expanduser(home)), name)
            import platformdirs

            return getattr(platformdirs, f"user_{name}_dir")("foredeck")

        config, data, cache = (chosen(name) or usual(name) for name in ("config", "data", "cache"))
        state = chosen("state") or os.path.join(data, "state")
        return cls(config, data, state, cache, chosen("log") or os.path.join(state, "logs"))

    def as_env(self) -> dict[str, str]:
        """Variables under which `find` gives these folders again."""
        return {_variable(name): path for name, path in zip(self._fields, self, strict=True)}

    @property
    def store_lock(self) -> str:
        """Beside the database, so that a store has one owner whatever the other folders are."""
        return os.path.join(self.data, "daemon.lock")

    def daemon_file(self, name: str) -> str:
        return os.path.join(self.state, "daemon", name)

    @property
    def socket(self) -> str:
        path = self.daemon_file("daemon.sock")
        if len(os.fsencode(path)) <= _LONGEST_SOCKET_PATH:
            return path
        from hashlib import sha256

        # Not TMPDIR: it differs between shells, and on macOS it is long itself.
        short = make_private(f"/tmp/foredeck-{os.getuid()}")
        status = os.lstat(short)
        if status.st_uid != os.getuid() or status.st_mode & 0o077:
            raise ForedeckError(Code.IO_FAILURE, f"{short} is open to other users; remove it, or shorten --state-dir.")
        return os.path.join(short, sha256(os.fsencode(path)).hexdigest()[:16] + ".sock")


def make_private(folder: str) -> str:
    """Create a folder, and its missing parents, for the owner alone."""
    if not os.path.isdir(folder):
        make_private(os.path.dirname(folder))
        os.makedirs(folder, mode=0o700, exist_ok=True)
    return folder


def open_private(path: str, flags: int) -> int:
    """An opener for `open` that creates the file, and its folder, for the owner alone."""
    make_private(os.path.dirname(path))
    return os.open(path, flags | os.O_CLOEXEC, 0o600)


def _variable(name: str) -> str:
    return f"FOREDECK_{name.upper()}_DIR"
