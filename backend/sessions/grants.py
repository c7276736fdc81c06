"""What has been approved and not yet done, so that one edit or command never asks twice."""

from collections.abc import Callable
from dataclasses import dataclass

from ..paths import is_within
from ..proposals.policy import EDITING, READING, Action


@dataclass(eq=False)
class _Grant:
    action: Action
    holds: Callable[[], bool]
    unwritten: set[str]


class Grants:
    def __init__(self) -> None:
        self._grants: list[_Grant] = []

    def add(self, action: Action, holds: Callable[[], bool]) -> None:
        """It lasts while `holds` says so, which is until its tool call ends."""
        self._grants = [*self._current(), _Grant(action, holds, set(action.paths if action.kind in EDITING else ()))]

    def may_read(self, path: str) -> bool:
        return any(path in grant.action.paths and grant.action.kind in READING + EDITING for grant in self._current())

    def take_write(self, path: str) -> bool:
        if grant := next((grant for grant in self._current() if path in grant.unwritten), None):
            grant.unwritten.remove(path)
        return grant is not None

    def take_command(self, command: str, cwd: str) -> bool:
        for grant in self._current():
            if grant.action.command == command and is_within(cwd, grant.action.cwd or cwd):
                self._grants.remove(grant)
                return True
        return False

    def _current(self) -> list[_Grant]:
        return [grant for grant in self._grants if grant.holds()]
