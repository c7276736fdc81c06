from .tabs import Tab


class HealthTab(Tab):
    def enter(self) -> None:
        pass
