from ..residents import Resident


class Crews(Resident):
    pass
