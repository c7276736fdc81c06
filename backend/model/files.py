"""A workspace's files. Each `id` is a path relative to the workspace."""

from typing import Literal

from pydantic import Field

from .base import Listing, Model
from .search import Excerpt


class Entry(Model):
    id: str
    kind: Literal["file", "folder", "other"] = Field(description="`other` includes a link that leads out or nowhere.")
    size: int | None = None
    link: str | None = Field(default=None, description="What it points to, if it is a symbolic link.")
    ignored: bool = False


class FileText(Model):
    id: str
    size: int
    binary: bool = False
    text: str = ""
    line: int = Field(default=1, description="The number of the first line of the text.")
    next_line: int | None = Field(default=None, description="Where the file goes on, if it does.")
    cut_lines: list[int] = Field(default=[], description="Lines so long that only their start is given.")


class CodeMatch(Excerpt):
    id: str = Field(description="PATH:LINE")
    path: str
    line: int


class CodeMatches(Listing[CodeMatch]):
    more: bool = Field(default=False, description="The search stopped at the limit, or ran out of time.")
    too_large: list[str] = Field(default=[], description="Files that were not searched.")


class Copied(Model):
    source: str
    path: str
    size: int
