"""What a person has decided about drift."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..model.agents import DriftPolicy

if TYPE_CHECKING:
    from .boundary import Boundary
    from .parts import Part


@dataclass(frozen=True)
class Terms:
    """What to do about drift."""

    policy: DriftPolicy | None = None
    is_preference: bool = False
    """The policy was not given for this occasion, so it leaves alone what someone chose to keep."""
    lasting: bool = False
    """What is kept stops no later start either."""
    seen: str | None = None
    tolerated: Collection[str] = ()
    """Fingerprints of what this session has kept."""
    only: Collection[str] = ()
    """Fields. By default all."""

    def undecided(self, boundary: "Boundary") -> list["Part"]:
        kept = () if self.policy and not self.is_preference else {*boundary.kept, *self.tolerated}
        meant = (part for part in boundary.drifted if not self.only or part.field in self.only)
        return [part for part in meant if part.fingerprint not in kept]
