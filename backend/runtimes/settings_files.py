"""Reading a runtime's own settings files."""

from typing import Any, cast

from ..config.json_text import load_json
from ..config.toml_file import load_toml
from ..errors import Code, ForedeckError

_MOST_BYTES = 64 << 20


def read_text(path: str) -> str:
    """As it is, with its BOM and line ends. A file that is missing is empty."""
    try:
        with open(path, "rb") as file:
            content = file.read(_MOST_BYTES + 1)
        if len(content) > _MOST_BYTES:
            raise _invalid(path, f"it is over the limit of {_MOST_BYTES >> 20} MiB")
        return content.decode()
    except FileNotFoundError:
        return ""
    except UnicodeDecodeError:
        raise _invalid(path, "it is not UTF-8 text") from None


def parse(path: str, text: str) -> dict[str, Any]:
    """A runtime's settings, as TOML or as JSON by the file's name."""
    text = text.removeprefix("\ufeff")
    try:
        data = load_toml(text) if path.endswith(".toml") else load_json((text.strip() and text) or "{}")
    except ValueError as error:
        raise _invalid(path, str(error)) from None
    if not isinstance(data, dict):
        raise _invalid(path, "it should hold an object")
    return cast("dict[str, Any]", data)


def read_entries(path: str, key: str) -> dict[str, Any]:
    """Each server in the file by name, as it is written."""
    if not isinstance(entries := parse(path, read_text(path)).get(key) or dict[str, Any](), dict):
        raise _invalid(path, f"{key} should hold servers by name")
    return cast("dict[str, Any]", entries)


def _invalid(path: str, reason: str) -> ForedeckError:
    return ForedeckError(Code.CONFIG_INVALID, f"{path}: {reason}", path=path)
