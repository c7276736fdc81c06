from datetime import UTC, datetime
from typing import Generic, TypeVar

from pydantic import BaseModel, ConfigDict

LONGEST_COMMAND = 200_000
"""Characters in a line that is split into words. shlex takes the square of a word's length."""


class Model(BaseModel):
    """Frozen, so it can cross to the database thread; built on first use, so a start pays only for what it needs."""

    model_config = ConfigDict(frozen=True, defer_build=True, protected_namespaces=())


T = TypeVar("T", bound=Model)


class Listing(Model, Generic[T]):
    """A list result. The envelope puts `items` in `data` and the rest in `meta`."""

    items: list[T]


class Page(Listing[T], Generic[T]):
    total: int
    page: int = 1
    page_size: int | None = None


class Change(Model, Generic[T]):
    """A write, read back. The envelope puts both sides in `meta`, and the record as it last stood in `data`."""

    before: T | None = None
    after: T | None = None


def now() -> datetime:
    return datetime.now(UTC)
