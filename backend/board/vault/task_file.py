"""A task as a JSON file, which a person may have written."""

import json
import os
import re
import stat
from datetime import UTC, datetime
from typing import Any, cast

from pydantic import ConfigDict, TypeAdapter, ValidationError

from ...config.json_text import load_json
from ...config.toml_file import lower_case
from ...model.board import RANKS, Status, Task

ID = re.compile(r"[^./\x00-\x1f\ud800-\udfff][^/\x00-\x1f\ud800-\udfff]{0,99}")
_LARGEST = 8 << 20
_REASONS = {
    "extra_forbidden": "there is no such key",
    "string_pattern_mismatch": "it is blank, or has a character that it may not",
}
_SKIMMED = 4096
_PLACE = re.compile(
    rb'\n  "priority": "(low|normal|high|critical)",\n(?:.*\n)*?  "created_at": "([-0-9]{10}T[0-9:.]+Z)"'
)
"""Only a key of the task itself comes after a newline and two spaces, as `encode` writes it."""
_MOMENT = TypeAdapter(datetime, config=ConfigDict(defer_build=True))


class Damaged(Exception):
    """Its text says why."""


def encode(task: Task) -> bytes:
    return task.model_dump_json(indent=2).encode() + b"\n"


def read(path: str, id: str, status: Status) -> Task:
    """The file's name is the id and its folder the status, whatever it says itself."""
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_CLOEXEC)
    try:
        facts = os.fstat(descriptor)
        if not stat.S_ISREG(facts.st_mode) or facts.st_size > _LARGEST:
            raise Damaged("it is not a plain file of up to 8 MiB")
        content = os.read(descriptor, facts.st_size)
    finally:
        os.close(descriptor)
    try:
        task = Task.model_validate_json(content, extra="forbid")
    except ValidationError:
        task = _as_typed(content, datetime.fromtimestamp(facts.st_mtime, UTC))
    return task if task.id == id and task.status == status else task.model_copy(update={"id": id, "status": status})


def skim(path: str, id: str) -> tuple[int, datetime, str] | None:
    """Its place in the queue, at a third of the cost of reading it. None unless the start of the file plainly says."""
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_CLOEXEC)
        try:
            found = _PLACE.search(os.pread(descriptor, _SKIMMED, 0))
        finally:
            os.close(descriptor)
        return found and (RANKS[found[1].decode()], datetime.fromisoformat(found[2].decode()), id)
    except (OSError, ValueError):
        return None


def _as_typed(content: bytes, saved: datetime) -> Task:
    try:
        if not isinstance(written := load_json(content), dict):
            raise Damaged("it is not a JSON object")
        fields = {key: value for key, value in lower_case(written, "priority").items() if value not in (None, "")}
        for key in ("after", "metadata"):
            fields[key] = _texts(fields.get(key, [] if key == "after" else {}), key == "after")
        for key in fields.keys() & {"created_at", "updated_at", "lease_expires_at"}:
            fields[key] = _MOMENT.validate_python(fields[key]).astimezone(UTC)  # One with no zone is local.
        known = {"created_at": saved, "updated_at": saved, **fields, "id": "", "status": "pending"}
        return Task.model_validate_json(json.dumps(known, default=str), extra="forbid")
    except ValidationError as invalid:
        problem = invalid.errors()[0]
        reason = _REASONS.get(problem["type"], problem["msg"])
        raise Damaged(f"{'.'.join(map(str, problem['loc'])) or 'a time'}: {reason}") from None
    except (ValueError, OverflowError, RecursionError) as error:
        raise Damaged(f"it is not JSON: {error}") from None


def _texts(value: Any, is_list: bool) -> Any:
    """Ids look like numbers, and people write them so."""

    def text(item: Any) -> Any:
        return json.dumps(item) if isinstance(item, int | float) else item

    if isinstance(value, dict):
        return {key: text(item) for key, item in cast("dict[str, Any]", value).items()}
    items = cast("list[Any]", value) if isinstance(value, list) else [value]
    return [text(item) for item in items] if is_list else items
