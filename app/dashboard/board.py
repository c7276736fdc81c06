from .tabs import Tab


class BoardTab(Tab):
    def enter(self) -> None:
        pass
