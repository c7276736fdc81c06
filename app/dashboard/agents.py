from .tabs import Tab


class AgentsTab(Tab):
    def enter(self) -> None:
        pass
