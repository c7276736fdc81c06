"""What a search of the sessions finds."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from .base import Listing, Model

HitKind = Literal["prompt", "message", "tool", "files"]


class Excerpt(Model):
    """A match and the text around it on its line. Joined, the three are the snippet."""

    before: str
    match: str
    after: str


class Hit(Excerpt):
    id: int
    session_id: str
    session_label: str = ""
    block: int = Field(description="Its place in the transcript.")
    turn: int
    kind: HitKind = Field(description="`tool` is a call's title, command or paths; `files` is what a turn changed.")
    at: datetime


class Found(Listing[Hit]):
    next: int | None = Field(default=None, description="If there are more: what to give as `before` to get them.")
