"""Results that are slow to work out, kept for the next process. A file that is torn or missing is only a miss."""

from contextlib import suppress
from typing import TypeVar

from ..build import VERSION
from ..folders import open_private
from ..model.base import Model

M = TypeVar("M", bound=Model)


def recall(path: str, key: str, model: type[M]) -> M | None:
    with suppress(OSError, ValueError), open(path, "rb", buffering=0) as file:
        if (cached := file.read()).startswith(heading := _heading(key)):
            return model.model_validate_json(cached[len(heading) :])
    return None


def keep(path: str, key: str, value: Model) -> None:
    with suppress(OSError), open(path, "wb", opener=open_private) as file:
        file.write(_heading(key) + value.model_dump_json().encode())


def _heading(key: str) -> bytes:
    return f"{VERSION} {key}\n".encode()
