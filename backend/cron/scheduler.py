from ..residents import Resident


class Scheduler(Resident):
    pass
