"""The one shape in which a result or a failure leaves Foredeck, on the command line and over HTTP alike."""

from functools import cache
from typing import Any

from pydantic import TypeAdapter

from ..errors import ForedeckError
from ..model.base import Listing, Model
from .base import AnyCommand

SCHEMA_VERSION = 1

Envelope = dict[str, Any]


def success(result: Model) -> Envelope:
    data, meta = result.model_dump(mode="json"), {"schema_version": SCHEMA_VERSION}
    if isinstance(result, Listing):
        return {"success": True, "data": data.pop("items"), "meta": meta | data}
    return {"success": True, "data": data, "meta": meta}


def failure(error: ForedeckError) -> Envelope:
    return {"success": False, "error": error.to_json(), "meta": {"schema_version": SCHEMA_VERSION}}


def unwrap(command: type[AnyCommand], envelope: Envelope) -> Any:
    """The command's typed result, or its failure raised."""
    if not envelope["success"]:
        raise ForedeckError.from_json(envelope["error"])
    data = envelope["data"]
    return result_adapter(command).validate_python(
        {"items": data, **envelope["meta"]} if isinstance(data, list) else data
    )


@cache
def result_adapter(command: type[AnyCommand]) -> TypeAdapter[Any]:
    return TypeAdapter(command.result_type())
