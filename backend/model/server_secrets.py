"""The secrets that people put in an MCP server's address and arguments, where no type says what they are."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, cast
from urllib.parse import unquote

from ..redaction import secrets_in, secrets_stored_in
from .library import McpServer

HIDDEN = "***"

_URL = re.compile(r"://(?:(?P<user>[^/?#\s]*)@)?[^/?#\s]*(?P<path>[^?#\s]*)(?P<query>\S*)")
_QUERY_VALUE = re.compile(r"[?#&](?:(?P<name>[^=&#]*)=)?(?P<value>[^&#]+)")
_NAMED = re.compile(r"""(?<![\w.-])(?P<name>[\w.-]{1,80})["']?(?:=|:(?!//))\s*["']?""")
_VALUE = re.compile(r"""[^"';&]+""")
_FLAGGED = re.compile(r"""(?<!\S)(?P<name>-[\w-]{1,80})\s+["']?(?P<value>[^\s"'-][^\s"']*)""")
_RUN = re.compile(r"[\w+-]{16,}(?:\.[\w+-]{16,})*={0,2}", re.ASCII)
_WORDY = re.compile(r"[a-z]+\d{0,4}|\d{1,4}|[A-Z][a-z]+")
_REFERENCE = re.compile(r"(?:\w+ )?\$\{[\w:]+\}")


class Span(NamedTuple):
    start: int
    end: int
    is_sure: bool = True
    """If not, it is hidden where it stands, but is too likely a plain word to be masked in other text."""


def shown_url(url: str) -> str:
    return _masked(url, "")


def shown_args(args: Sequence[str]) -> list[str]:
    return [_masked(word, before) for before, word in zip(["", *args], args, strict=False)]


def secrets_of(server: McpServer) -> list[str]:
    found = secrets_within(server.model_dump(include={"command", "args", "env", "url", "headers", "extra"}))
    return [*found, *secrets_stored_in(server.env), *secrets_stored_in(server.headers)]


def secrets_within(data: Any, before: str = "") -> list[str]:
    """In JSON that describes servers, in any spelling."""
    if isinstance(data, dict):
        named = cast("dict[str, Any]", data)
        texts = {name: value for name, value in named.items() if isinstance(value, str)}
        found = secrets_in({name: value for name, value in texts.items() if not _REFERENCE.fullmatch(value)})
        return found + [secret for value in named.values() for secret in secrets_within(value)]
    if isinstance(data, list):
        items = cast("list[Any]", data)
        pairs = zip(["", *items], items, strict=False)
        return [
            secret for last, item in pairs for secret in secrets_within(item, last if isinstance(last, str) else "")
        ]
    pieces = [data[s.start : s.end] for s in spans(data, before) if s.is_sure] if isinstance(data, str) else []
    return [form for piece in pieces for form in (piece, unquote(piece), piece.rpartition(" ")[2])]


def _masked(word: str, before: str) -> str:
    parts: list[str] = []
    done = 0
    for span in sorted(spans(word, before)):
        if span.start >= done:
            parts += [word[done : span.start], HIDDEN]
        done = max(done, span.end)
    return "".join([*parts, word[done:]])


def spans(word: str, before: str) -> Iterator[Span]:
    if re.fullmatch(r"-[\w-]+", before) and not word.startswith("--") and _is_secret(before, word):
        yield Span(0, len(word))
    done = 0
    for named in _NAMED.finditer(word):
        if named.end() > done and _is_secret(named["name"], "?") and (value := _VALUE.match(word, named.end())):
            done = value.end()
            yield from [] if _REFERENCE.fullmatch(value[0]) else [Span(*value.span())]
    for found in _FLAGGED.finditer(word):
        if _is_secret(found["name"], found["value"]):
            yield Span(*found.span("value"))
    for url in _URL.finditer(word):
        if url["user"]:
            yield Span(url.start("user") + url["user"].find(":") + 1, url.end("user"))
        for found in _QUERY_VALUE.finditer(word, *url.span("query")):
            yield Span(*found.span("value"), _is_secret(found["name"] or "", found["value"]))
    for run in _RUN.finditer(word):
        is_in_path = word.startswith(("/", "~", "./"))
        if not is_in_path and _looks_random(run[0]):
            yield Span(*run.span())


def _is_secret(name: str, value: str) -> bool:
    """By its name. A flag such as --apiKey is read as --api-Key."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", "-", name)
    return bool(value) and not _REFERENCE.fullmatch(value) and bool(secrets_in({spaced: "x"}))


def _looks_random(run: str) -> bool:
    """A package such as mcp-server-sqlite3 is made of words, and a token is not."""
    is_mixed = any(map(str.isdigit, run)) and any(map(str.isalpha, run))
    return is_mixed and not all(_WORDY.fullmatch(part) and len(part) < 16 for part in re.split(r"[-_.+]+", run) if part)
