"""One thing that Foredeck owns in a boundary, seen from three sides."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

_FIELDS = {"instructions": "instructions", "skill": "skills.{}", "mcp": "mcp.{}"}


@dataclass(frozen=True)
class Part:
    """A value is the text of the instructions, a skill's checksum or a server's entry. None is its absence."""

    kind: Literal["instructions", "skill", "mcp"]
    name: str
    path: str
    written: Any = field(repr=False)
    on_disk: Any = field(repr=False)
    wanted: Any = field(repr=False)

    @property
    def field(self) -> str:
        return _FIELDS[self.kind].format(self.name)

    @property
    def has_drifted(self) -> bool:
        return self.on_disk not in (self.written, self.wanted)

    @property
    def is_due(self) -> bool:
        """Only the agent has changed."""
        return self.on_disk == self.written != self.wanted

    @property
    def fingerprint(self) -> str:
        """A choice about drift holds while this stays the same."""
        return _digest(json.dumps([self.field, self.on_disk, self.wanted], sort_keys=True, default=str))

    @property
    def reason(self) -> str:
        if self.written is None:
            return "Foredeck did not write it, and the agent now has its own of that name"
        what = "Removed" if self.on_disk in (None, "") else "Changed"
        if self.wanted == self.written:
            return f"{what} since Foredeck wrote it"
        return f"{what} here, and {'removed from' if self.wanted is None else 'changed in'} the agent"


def digest_of(parts: Iterable[Part]) -> str:
    fingerprints = " ".join(part.fingerprint for part in parts)
    return fingerprints and _digest(fingerprints)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]
