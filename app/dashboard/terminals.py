"""The Terminals tab."""

from ...backend.model.sessions import Session
from .tabs import Tab


class TerminalsTab(Tab, can_focus=True):
    def enter(self) -> None:
        self.screen.set_focus(self)

    async def run_shell(self, command: str, session: Session | None) -> None:
        """For a line of the composer that starts with `!`, which `command` is without."""
        await self.desk.tabs.open("terminals")
