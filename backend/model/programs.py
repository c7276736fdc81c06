"""The parts of a command line that starts a runtime."""

from typing import Annotated, Any, Literal, cast

from pydantic import BeforeValidator, Field

from .agents import NAME_PATTERN

RuntimeName = Annotated[str, Field(pattern=NAME_PATTERN)]
Word = Annotated[str, Field(pattern=r"^[^\x00]*$")]
Source = Literal["custom", "override", "registry", "path", "npx", "bundled"]
"""Where a runtime's program comes from."""


def _by_name(value: Any) -> Any:
    if isinstance(value, list) and all(isinstance(entry, dict) for entry in cast("list[Any]", value)):
        return {str(entry.get("name", "")): entry.get("value") for entry in cast("list[dict[str, Any]]", value)}
    return cast("Any", value)


Variables = Annotated[dict[Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")], Word], BeforeValidator(_by_name)]
"""Also read from a list of `{name, value}`."""
