"""Between YAML text and values. Importing this loads the parser, which is slow."""

import io
import warnings
from collections.abc import Callable, Mapping
from typing import Any, cast

from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.comments import CommentedMap
from ruamel.yaml.constructor import DuplicateKeyError, SafeConstructor
from ruamel.yaml.error import YAMLWarning
from ruamel.yaml.scalarstring import DoubleQuotedScalarString, LiteralScalarString
from ruamel.yaml.scanner import Scanner

from .toml_file import plain_key

_MOST_VALUES = 200_000
"""With aliases expanded: a few lines of them can stand for billions."""
_MOST_CHARACTERS = 16 << 20
_DEEPEST = 64

warnings.simplefilter("ignore", YAMLWarning)  # They quote the file.


class _Shallow(Scanner):
    """Each open bracket slows every token after it."""

    def fetch_flow_collection_start(self, TokenClass: Any, to_push: str) -> None:
        if self.flow_level >= _DEEPEST:
            raise RecursionError
        cast("Any", super()).fetch_flow_collection_start(TokenClass, to_push)


class _AsTyped(SafeConstructor):
    pass


for _tag in ("int", "float", "timestamp", "binary", "value"):
    cast("Any", _AsTyped).add_constructor(f"tag:yaml.org,2002:{_tag}", cast("Any", _AsTyped).construct_scalar)


def load_yaml(text: str) -> dict[str, Any]:
    """Mappings, lists, text, booleans and nulls; numbers and dates stay text. A fault never quotes the file."""
    if sum(map(text.count, ",\n[{")) > _MOST_VALUES:  # To find out by parsing would take many seconds.
        raise ValueError(f"it holds more than {_MOST_VALUES:,} lines and values")
    yaml: Any = YAML(typ="safe", pure=True)
    yaml.Constructor, yaml.Scanner = _AsTyped, _Shallow

    def plain(value: Any) -> Any:
        if isinstance(value, dict):
            return {str(key): plain(inner) for key, inner in cast("dict[Any, Any]", value).items()}
        if isinstance(value, list | set | tuple):
            return [plain(inner) for inner in cast("list[Any]", value)]
        return value.encode().decode() if isinstance(value, str) else value  # An escape can spell half a character.

    try:
        node = yaml.compose(text)
        data = node and plain(yaml.constructor.construct_document(_weighed(node)))
    except YAMLError as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None)
        reason = "a key is set twice" if isinstance(error, DuplicateKeyError) else problem or "it is not YAML"
        if (space := text.find(":\xa0")) >= 0:
            line = text.count("\n", 0, space) + 1
            raise ValueError(f"line {line}: a no-break space follows the colon") from None
        raise ValueError(f"line {mark.line + 1}: {reason}" if mark else reason) from None
    except (RecursionError, TypeError, KeyError, OverflowError, AssertionError):
        raise ValueError("it is nested too deeply, or has a tag or a key that makes no sense") from None
    if not isinstance(data, dict | None):
        raise ValueError("it should hold keys and values")
    return cast("dict[str, Any]", data or {})


def _weighed(root: Any) -> Any:
    """Before anything is built from it: a merge key copies what its aliases stand for."""
    unseen, values, characters = [(root, 0)], 1, 0
    while unseen:
        outer, depth = unseen.pop()
        if depth > _DEEPEST:
            raise RecursionError
        if isinstance(content := outer.value, str):
            characters += len(content)
        else:
            inner = [node for item in content for node in (cast("Any", item) if isinstance(item, tuple) else [item])]
            unseen += ((node, depth + 1) for node in inner)
            values += len(content)
        if values > _MOST_VALUES or characters > _MOST_CHARACTERS:
            raise ValueError(f"it holds more than {_MOST_VALUES:,} values or {_MOST_CHARACTERS:,} characters")
    return root


def open_yaml(text: str, empty: str) -> tuple[Any, Callable[[], str]]:
    """A document that keeps its comments, and what gives its text: the very same, if nothing was changed."""
    yaml = _round_trip(indented="\n- " not in text)
    document = yaml.load(text)
    if document is None:
        document = yaml.load(f"{text.rstrip()}\n{empty}")
    untouched = _dump(yaml, document)
    return document, lambda: text if (now := _dump(yaml, document)) == untouched else now


def dump_yaml(data: Mapping[str, Any]) -> str:
    return _dump(_round_trip(indented=True), styled(data))


def apply_changes(document: Any, before: Mapping[str, Any], after: Mapping[str, Any]) -> None:
    """Write only what differs between two forms of the data, under each key as the person spelt it."""
    for key in dict.fromkeys([*before, *after]):
        old, new = before.get(key), after.get(key)
        if old == new:
            continue
        spelt = key if key in document else next((k for k in document if _same_key(str(k), key)), key)
        if isinstance(document.get(spelt), dict) and isinstance(old or {}, dict) and isinstance(new or {}, dict):
            apply_changes(document[spelt], old or {}, new or {})
            if not document[spelt]:
                del document[spelt]
        elif key not in after:
            document.pop(spelt, None)
        elif isinstance(old, list) and isinstance(new, list) and isinstance(document.get(spelt), list):
            _change_list(document[spelt], cast("list[Any]", old), cast("list[Any]", new))
        else:
            document[spelt] = styled(new)


def styled(value: Any, in_list: bool = False) -> Any:
    """As a person would write it: lines of text as a block, and a list's small mappings on one line each."""
    if isinstance(value, Mapping):
        items = cast("Mapping[str, Any]", value)
        mapping: Any = CommentedMap((key, styled(inner)) for key, inner in items.items())
        if in_list and len(items) <= 2 and all(isinstance(inner, str | bool) for inner in items.values()):
            mapping.fa.set_flow_style()
        return mapping
    if isinstance(value, list):
        return [styled(inner, in_list=True) for inner in cast("list[Any]", value)]
    if not isinstance(value, str) or value.isprintable():
        return value
    return LiteralScalarString(value) if _fits_a_block(value) else DoubleQuotedScalarString(value)


def _fits_a_block(text: str) -> bool:
    is_plain = text.replace("\n", "").replace("\t", "").isprintable()
    return is_plain and "\n" in text and not text[0].isspace() and not text.endswith("\n\n")


def _same_key(spelt: str, key: str) -> bool:
    return "/" not in key and plain_key(spelt) == plain_key(key)


def _change_list(written: Any, old: list[Any], new: list[Any]) -> None:
    """Items that stay keep their comments."""
    staying, wanted = (set(map(repr, items)) for items in (old, new))
    in_order = [item for item in old if repr(item) in wanted] == [item for item in new if repr(item) in staying]
    if len(written) != len(old) or not in_order:
        staying = wanted = set[str]()
    for place in reversed(range(len(written))):
        if not wanted or repr(old[place]) not in wanted:
            del written[place]
    for place, item in enumerate(new):
        if repr(item) not in staying:
            written.insert(place, styled(item, in_list=True))


def _round_trip(*, indented: bool) -> Any:
    yaml: Any = YAML()
    yaml.preserve_quotes, yaml.width = True, 1 << 20
    if indented:
        yaml.indent(mapping=2, sequence=4, offset=2)
    return yaml


def _dump(yaml: Any, document: Any) -> str:
    yaml.dump(document, text := io.StringIO())
    return text.getvalue()
