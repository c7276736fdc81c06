import os
from typing import Any, Self, cast

from ..caller import Caller
from ..paths import shown
from .base import AnyCommand, Command, Done, Spec, parameters


class AskPerson(Command[Done]):
    """Wait until a person has approved a call that an agent wants to make."""

    spec = Spec("ask-person", (), agents=True, hidden=True)
    path: str
    fields: dict[str, Any]

    @classmethod
    def about(cls, request: AnyCommand, caller: Caller) -> Self:
        fields = request.model_dump(mode="json", exclude_unset=True)
        for name in (parameter.name for parameter in parameters(type(request)) if parameter.marker.secret):
            if isinstance(secret := fields.get(name), str):
                fields[name] = f"({len(secret)} secret characters)"
        for name in (parameter.name for parameter in parameters(type(request)) if parameter.marker.complete == "path"):
            if name in fields:
                fields[name] = _followed(fields[name], caller)
        return cls(path=request.spec.path, fields=fields)


def _followed(typed: Any, caller: Caller) -> Any:
    """A link in the workspace can give any file an innocent name."""
    if isinstance(typed, list):
        return [_followed(one, caller) for one in cast("list[Any]", typed)]
    if not isinstance(typed, str) or "\0" in typed or "://" in typed:
        return typed
    is_plain = (real := caller.path(typed)) == os.path.normpath(os.path.join(caller.path("."), typed))
    return typed if is_plain else f"{typed}, which leads to {shown(real)}"
