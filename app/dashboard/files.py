"""The Files tab."""

from .tabs import Tab


class FilesTab(Tab, can_focus=True):
    def enter(self) -> None:
        self.screen.set_focus(self)
