"""Sets single keys in a runtime's settings file. Every other byte stays, comments included."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, cast

from ..errors import Code, ForedeckError
from ..files import write_atomically
from ..runtimes.settings_files import parse, read_text

Key = tuple[str, ...]

_TOKEN = re.compile(r"""(//[^\r\n]*|/\*.*?\*/)|"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|[\w$.+-]+|[^\s\ufeff]""", re.S)


class _Member(NamedTuple):
    name: str
    start: int
    value: int
    end: int
    comma: int | None
    """Where the comma after it is."""


def differing(path: str, values: Mapping[Key, Any]) -> dict[Key, Any]:
    data = parse(path, read_text(path)) if values else {}
    return {key: value for key, value in values.items() if _at(data, key) != value}


def set_keys(path: str, values: Mapping[Key, Any]) -> None:
    """None removes a key. If all are as wanted, the file is not touched."""
    if not (values := differing(path, values)):
        return
    before = read_text(path)
    bom, newline = "\ufeff" * before.startswith("\ufeff"), "\r\n" if "\r\n" in before else "\n"
    try:
        text = (_in_toml if path.endswith(".toml") else _in_json)(before.removeprefix(bom), values, newline)
        if any(_at(parse(path, text), key) != value for key, value in values.items()):
            raise ValueError
    except (ValueError, TypeError, AttributeError):  # Something other than a table is in the way.
        message = f"{path}: {', '.join(map('.'.join, values))} cannot be set in it as it is written."
        raise ForedeckError(Code.CONFIG_INVALID, message, path=path) from None
    write_atomically(path, (bom + text).encode())


def _at(data: Any, key: Key) -> Any:
    for name in key:
        data = cast("dict[str, Any]", data).get(name) if isinstance(data, dict) else None
    return data


def _in_toml(text: str, values: Mapping[Key, Any], newline: str) -> str:
    import tomlkit

    document = tomlkit.parse(text.replace("\r\n", "\n"))
    for (*above, name), value in values.items():
        table: Any = document
        for parent in above:
            table = table.setdefault(parent, tomlkit.table(is_super_table=True))
        _update(table, name, value)
    return document.as_string().replace("\n", newline)


def _update(table: Any, name: str, value: Any) -> None:
    """Key by key, so that the comments in a table stay."""
    if value is None:
        del table[name]
    elif isinstance(value, dict) and isinstance(inner := table.get(name), dict):
        wanted, held = cast("dict[str, Any]", value), cast("dict[str, Any]", inner)
        for key in dict.fromkeys([*held, *wanted]):
            _update(held, key, wanted.get(key))
    elif table.get(name) != value:
        table[name] = value


def _in_json(text: str, values: Mapping[Key, Any], newline: str) -> str:
    text = text if text.strip() else "{}" + newline
    for key, value in values.items():
        text = _set(text, next(_tokens(text, 0)).start(), key, value, 1, newline)
    return text


def _set(text: str, brace: int, key: Key, value: Any, depth: int, newline: str) -> str:
    members, margin = _members(text, brace), newline + "  " * depth
    member = next((member for member in reversed(members) if member.name == key[0]), None)
    if member and key[1:] and text[member.value] == "{":
        return _set(text, member.value, key[1:], value, depth + 1, newline)
    if member and value is None:
        return _without(text, members, member)
    for name in reversed(key[1:]):
        value = {name: value}
    written = json.dumps(value, indent=2, ensure_ascii=False).replace("\n", margin)
    if member:
        return text[: member.value] + written + text[member.end :]
    # In first place, where no comment or trailing comma can come between it and its own comma.
    after = "," if members else margin[:-2] * (text[brace + 1] == "}")
    return f"{text[: brace + 1]}{margin}{json.dumps(key[0])}: {written}{after}{text[brace + 1 :]}"


def _without(text: str, members: list[_Member], member: _Member) -> str:
    head = text[: member.start].rstrip()
    if "//" in head.rpartition("\n")[2]:  # A comment keeps the end of its line.
        head = text[: member.start]
    if member.comma is not None:
        return head + text[member.end : member.comma] + text[member.comma + 1 :]
    if len(members) > 1 and (comma := members[-2].comma):
        head = head[:comma] + head[comma + 1 :]
    return head + text[member.end :]


def _tokens(text: str, start: int) -> Iterator[re.Match[str]]:
    return (token for token in _TOKEN.finditer(text, start) if not token[1])


def _members(text: str, brace: int) -> list[_Member]:
    """Of the object that opens there. The text is known to parse."""
    members, held, depth = list[_Member](), list[re.Match[str]](), 0
    for token in _tokens(text, brace + 1):
        if depth or token[0] not in (",", "}"):
            depth += (token[0] in ("{", "[")) - (token[0] in ("}", "]"))
            held[3:] = [token]
            continue
        if held:
            name = json.loads(held[0][0]) if held[0][0][0] == '"' else held[0][0].strip("'")
            comma = token.start() if token[0] == "," else None
            members.append(_Member(name, held[0].start(), held[2].start(), held[-1].end(), comma))
        if token[0] == "}":
            break
        held = []
    return members
