"""The one shape in which a result or a failure leaves Foredeck, on the command line and over HTTP alike."""

from collections.abc import Mapping
from functools import cache
from typing import Any, cast

from pydantic import TypeAdapter

from ..errors import ForedeckError
from ..model.base import Change, Listing, Model
from .base import AnyCommand

SCHEMA_VERSION = 1

Envelope = dict[str, Any]


def success(result: Model, selectors: Mapping[str, str] | None = None) -> Envelope:
    """`selectors` is what each `current` in the request stood for."""
    data, meta = result.model_dump(mode="json"), dict[str, Any](schema_version=SCHEMA_VERSION)
    if selectors:
        meta["resolved_selectors"] = dict(selectors)
    if isinstance(result, Change):
        return {"success": True, "data": data["after"] or data["before"], "meta": meta | data}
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
    meta = envelope["meta"]
    whole: Any = (
        {"items": cast("list[Any]", data), **meta} if isinstance(data, list) else meta if "after" in meta else data
    )
    return result_adapter(command).validate_python(whole)


@cache
def result_adapter(command: type[AnyCommand]) -> TypeAdapter[Any]:
    return TypeAdapter(command.result_type())
