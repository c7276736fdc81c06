from pydantic import Field

from .base import Model


class PowerfulFile(Model):
    """A file of a project through which a runtime would run commands, or stop asking."""

    id: str = Field(description="Its path in the project.")
    digest: str = Field(description="Of the part that grants something. A change to the rest needs no new yes.")
    says: list[str] = Field(description="The start of that part, without secrets.")
