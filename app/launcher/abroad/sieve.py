import os
import re

from .. import frames

_CONTROL = re.compile(rb"(\x1b\[(?:[0-9;:]{0,60}m|K|\?7[hl]))|[\x00-\x08\x0b\x0c\x0e-\x1f]|\xc2[\x80-\x9f]")
_UNFINISHED = re.compile(rb"(?:\x1b(?:\[[0-9;:?]{0,60})?|\xc2)\Z")


class Sieve:
    """Lets only text, colours and the progress line through to a terminal, which can be told to do much else."""

    def __init__(self) -> None:
        self._held = {kind: b"" for fd, kind in ((1, frames.STDOUT), (2, frames.STDERR)) if os.isatty(fd)}

    def passed(self, kind: bytes, data: bytes) -> bytes:
        if kind not in self._held:
            return data
        data = self._held[kind] + data
        end = unfinished.start() if (unfinished := _UNFINISHED.search(data, max(len(data) - 64, 0))) else len(data)
        self._held[kind] = data[end:]
        return _CONTROL.sub(lambda control: control[1] or b"?", data[:end])
