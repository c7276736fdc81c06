"""What the system lets the daemon have."""

import resource

_OPEN_FILES = 1024
"""What Linux gives by default. macOS gives 256, and each agent, terminal and client holds several."""


def allow_enough_files() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(_OPEN_FILES, hard)
    if 0 <= soft < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
