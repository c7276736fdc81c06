"""An envelope or an event as JSON, YAML or TOML."""

import io
import json
import re
from functools import cache
from typing import Any, cast

from ...backend.commands.global_flags import Format

# JSON leaves these as they are, and a terminal would act on them.
_UNSAFE = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
# Any other string is quoted: YAML 1.1 and 1.2 disagree on which of `no`, `12:30` and `1e3` are strings.
_PLAIN = re.compile(r"(?!(?i:y|n|yes|no|on|off)$)[A-Za-z/]")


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
    yaml.Representer = _representer()
    yaml.default_flow_style, yaml.sort_base_mapping_type_on_output, yaml.width = False, False, 1 << 30
    yaml.dump(data, text := io.StringIO())
    return escape_controls(text.getvalue())


@cache
def _representer() -> Any:
    from ruamel.yaml.representer import SafeRepresenter

    def string(representer: Any, text: str) -> Any:
        style = None if text.isprintable() and _PLAIN.match(text) else '"'
        return representer.represent_scalar("tag:yaml.org,2002:str", text, style)

    representer: Any = type("Representer", (SafeRepresenter,), {})
    representer.add_representer(str, string)
    return representer


def _without_nulls(data: Any) -> Any:
    """TOML has no null."""
    if isinstance(data, dict):
        return {key: _without_nulls(value) for key, value in cast("dict[str, Any]", data).items() if value is not None}
    return (
        [_without_nulls(item) for item in cast("list[Any]", data) if item is not None]
        if isinstance(data, list)
        else data
    )
