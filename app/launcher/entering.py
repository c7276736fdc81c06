import os
from collections.abc import Mapping

from ...backend.config import selectors
from ...backend.errors import Code, ForedeckError


def enter(path: str, flags: Mapping[str, str]) -> None:
    """--cwd, --selector and --vault change where and how this process runs, and so hold for every front end."""
    if path == "context use":  # It saves them instead.
        return
    given = [os.environ.get(selectors.VARIABLE), flags.get("selector")]
    if folder := flags.get("cwd"):
        try:
            os.chdir(os.path.expanduser(folder))
        except OSError as error:
            raise ForedeckError(Code.VALIDATION, f"--cwd {folder}: {error.strerror}.", field="cwd") from None
        os.environ["PWD"] = os.getcwd()
        given.append("cwd=")
    if vault := flags.get("vault"):
        os.environ["VAULT_PATH"] = vault
    if any(given):
        os.environ[selectors.VARIABLE] = "\n".join(filter(None, given))
