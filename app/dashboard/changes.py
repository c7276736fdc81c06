"""The Changes tab."""

from .tabs import Tab


class ChangesTab(Tab, can_focus=True):
    def enter(self) -> None:
        self.screen.set_focus(self)
