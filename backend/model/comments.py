"""A person's remark on a line of a turn's diff, and how it is written on a command line."""

import re

from ..errors import Code, ForedeckError
from .base import Model

_WRITTEN = re.compile(r"(?P<path>.+?):(?P<line>-?[0-9]{1,9})(?:@(?P<turn>[0-9]{1,9}))?:(?P<text>.*\S.*)", re.DOTALL)


class Comment(Model):
    path: str
    line: int
    """As the diff numbers it. Negative for a line that was removed, and 0 for the file as a whole."""
    turn: int | None = None
    text: str

    @classmethod
    def read(cls, written: str) -> "Comment":
        if not (found := _WRITTEN.fullmatch(written)):
            message = f"A comment is PATH:LINE:TEXT in one argument, such as 'auth.py:12:Why?', and not {written!r}."
            raise ForedeckError(Code.VALIDATION, message, field="comment")
        return cls.model_validate(found.groupdict())

    @property
    def written(self) -> str:
        return f"{self.path}:{self.line}{f'@{self.turn}' if self.turn else ''}:{self.text}"

    @property
    def place(self) -> tuple[int, str, int]:
        return self.turn or 0, self.path, self.line
