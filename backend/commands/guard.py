from typing import Any, Self

from ..redaction import remember
from .base import AnyCommand, Command, Done, Spec, parameters


class AskPerson(Command[Done]):
    """Wait until a person has approved a call that an agent wants to make."""

    spec = Spec("ask-person", (), agents=True, hidden=True)
    path: str
    fields: dict[str, Any]

    @classmethod
    def about(cls, request: AnyCommand) -> Self:
        fields = request.model_dump(mode="json", exclude_unset=True)
        for name in (parameter.name for parameter in parameters(type(request)) if parameter.marker.secret):
            if isinstance(secret := fields.get(name), str):
                remember([secret])
                fields[name] = f"({len(secret)} secret characters)"
        return cls(path=request.spec.path, fields=fields)
