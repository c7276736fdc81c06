"""A store tells redaction of its secrets when it is read, and after a restart none has been."""

from contextlib import suppress

from ..errors import ForedeckError
from ..folders import Folders


def learn_stored_secrets(folders: Folders) -> None:
    """Before any agent starts, since each can read the files and print what it finds. It reads the disk."""
    from ..library.store import Library
    from ..providers.store import Providers
    from ..runtimes.overrides import overrides_file
    from ..servers.logins import Logins

    for read in (Providers(folders).all, Library(folders).read, Logins(folders).all, overrides_file(folders).read):
        with suppress(ForedeckError, OSError):  # Whatever needs that store reports it.
            read()
