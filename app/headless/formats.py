"""An envelope or an event as JSON, YAML or TOML."""

import io
import json
import re
from typing import Any, cast

from ..common.flags import Format

# JSON leaves these as they are, and a terminal would act on them.
_UNSAFE = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def document(data: Any, format: Format) -> str:
    if format == "yaml":
        return _yaml(data)
    if format == "toml":
        import tomlkit

        return escape_controls(tomlkit.dumps(_without_nulls(data)))  # pyright: ignore[reportUnknownMemberType]
    return escape_controls(json.dumps(data, indent=2, ensure_ascii=False)) + "\n"


def record(data: Any, format: Format) -> str:
    """One item of a stream."""
    if format == "yaml":
        return "---\n" + _yaml(data)
    return escape_controls(json.dumps(data, ensure_ascii=False, separators=(",", ":"))) + "\n"


def escape_controls(quoted: str) -> str:
    return quoted if quoted.isascii() and "\x7f" not in quoted else _UNSAFE.sub(lambda m: f"\\u{ord(m[0]):04x}", quoted)


def _yaml(data: Any) -> str:
    from ruamel.yaml import YAML

    yaml: Any = YAML(typ="safe", pure=True)
    yaml.default_flow_style, yaml.sort_base_mapping_type_on_output, yaml.width = False, False, 1 << 30
    yaml.dump(data, text := io.StringIO())
    return text.getvalue()


def _without_nulls(data: Any) -> Any:
    """TOML has no null."""
    if isinstance(data, dict):
        return {key: _without_nulls(value) for key, value in cast("dict[str, Any]", data).items() if value is not None}
    return (
        [_without_nulls(item) for item in cast("list[Any]", data) if item is not None]
        if isinstance(data, list)
        else data
    )
