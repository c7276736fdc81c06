from ...backend.commands.accounts import Login
from ...backend.errors import Code, ForedeckError


def finished_login(login: Login, exit_status: int) -> Login:
    """The outcome of a terminal login, once the front end has run its program."""
    if exit_status:
        raise ForedeckError(Code.AUTH_REQUIRED, f"The login to {login.runtime} did not finish (exit {exit_status}).")
    return Login(runtime=login.runtime, status="logged_in")
