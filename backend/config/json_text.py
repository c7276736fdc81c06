"""JSON as people save it."""

import json
import re
from typing import Any

_STRING = r'"(?:[^"\\]++|\\.)*+"?'
_COMMENT = re.compile(rf"({_STRING})|//[^\r\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_LAST_COMMA = re.compile(rf"({_STRING})|,(?=\s*+[\]}}])", re.DOTALL)
_MOST_JSON5 = 100_000
"""Characters. Its parser reads about that many in a few seconds."""


def load_json(content: bytes | str) -> Any:
    """With a BOM, comments, trailing commas or the rest of JSON5. A ValueError names the line, and quotes nothing."""
    text = content.decode("utf-8-sig") if isinstance(content, bytes) else content.removeprefix("\ufeff")
    try:
        try:
            return json.loads(text, strict=False)
        except json.JSONDecodeError:
            return _leniently(text)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def _leniently(text: str) -> Any:
    bare = _COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n") or " ", text)
    try:
        return json.loads(_LAST_COMMA.sub(lambda found: found[1] or "", bare), strict=False)
    except json.JSONDecodeError as error:
        fault = ValueError(f"line {error.lineno}: {error.msg}")
    if len(text) > _MOST_JSON5:
        raise fault
    import json5

    try:
        return json5.loads(text)
    except ValueError:
        raise fault from None
