"""A server as it is shown, and a server from what was given, which may echo what was shown."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import urlsplit

from ..commands.servers import GivenTransport, Setup, Values
from ..errors import Code, ForedeckError, missing
from ..model.library import McpServer, Transport
from ..model.secrets import hidden_values
from ..model.server_secrets import HIDDEN, secrets_of, shown_args, shown_url
from ..model.servers import ShownTransport
from ..redaction import remember

MOST_CHARACTERS = 1 << 20


def shown(server: McpServer) -> ShownTransport:
    command, *args = shown_args([server.command, *server.args])
    env, headers, url = hidden_values(server.env), hidden_values(server.headers), shown_url(server.url)
    return ShownTransport(
        type=server.transport, command=command or None, args=args, env=env, url=url or None, headers=headers
    )


def set_up(
    old: McpServer, setup: Setup, words: Sequence[str], env: Mapping[str, str], unset: Sequence[str] = ()
) -> McpServer:
    """`old` with what the request changes. `words` is a new command line, and `env` is the caller's."""
    given = setup.transport or GivenTransport()
    command, args = (words[0], list(words[1:])) if words else (given.command, given.args)
    url, stays_remote = setup.url or given.url, old.transport != "stdio"
    if command and url:
        raise _invalid("url", "A server has a command or a URL, not both.")
    usual = "stdio" if command else old.transport if stays_remote or not url else usual_transport(url)
    kind = setup.type or given.type or usual
    if absent := [name for name in setup.copy_env if name not in env]:
        raise _invalid("copy_env", f"{absent[0].partition('=')[0]} is not set here. Give a variable's name alone.")
    if unknown := [name for name in unset if name not in old.env and name.lower() not in map(str.lower, old.headers)]:
        raise _invalid("unset", f"It has no variable or header {unknown[0]}.")
    removed: Values = dict.fromkeys(unset)
    copied: Values = {name: env[name] for name in setup.copy_env}
    variables = _stated(old.env, given.env) | removed | (setup.env or {}) | copied
    headers = _one_each(_stated(old.headers, given.headers), removed, setup.headers or {})
    changes: dict[str, Any]
    if kind == "stdio":
        if url or setup.headers or given.headers:
            raise _invalid("type", "A server on stdio has a command and variables, and no URL or headers.")
        line = [command or shown(old).command or "", *(shown(old).args if args is None else args)]
        command, *args = _restored(line, [old.command, *old.args])
        changes = {
            "command": command,
            "args": args,
            "env": _filled("env", variables, old.env),
            "url": "",
            "headers": {},
        }
    else:
        if command or args or setup.env or given.env or copied:
            raise _invalid("type", f"A server on {kind} has a URL and headers, and no command or variables.")
        url = _restored_url(url, old.url)
        kept = [name for name, value in headers.items() if value is not None and not isinstance(value, str)]
        if kept and old.url and _origin(url) != _origin(old.url):
            raise missing(
                f"Its headers are for {_origin(old.url)} alone. Give {', '.join(kept)} again, or unset it.", "headers"
            )
        changes = {
            "command": "",
            "args": [],
            "env": {},
            "url": url,
            "headers": _filled("headers", headers, old.headers),
        }
    return checked(old.model_copy(update={"transport": kind, **changes}))


def checked(server: McpServer) -> McpServer:
    """Refused here, it could not have started. No refusal quotes a value."""
    remember(secrets_of(server))
    if not (server.command if server.transport == "stdio" else server.url):
        raise missing("Give its command after `--`, or its address with --url.", "transport")
    texts = [server.command, *server.args, *server.env, *server.env.values(), server.url, *server.headers.values()]
    if sum(map(len, texts)) > MOST_CHARACTERS or any("\0" in text for text in texts):
        raise _invalid("transport", f"{server.name} has a NUL character, or over {MOST_CHARACTERS:,} characters.")
    if server.transport != "stdio" and not server.url.startswith("${"):
        check_url(server.url, "url", f"The URL of {server.name}")
    if any(not name or "=" in name for name in server.env):
        raise _invalid("env", f"The name of a variable of {server.name} is empty, or has an = in it.")
    for name, value in server.headers.items():
        if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII) or not re.fullmatch(r"[\t\x20-\x7e]*", value):
            raise _invalid("headers", f"A header of {server.name} has a line break, or what else HTTP does not allow.")
    return server


def check_url(url: str, field: str, what: str) -> None:
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and ("${" in parts.netloc or parts.port != 0)
    except ValueError:
        is_valid = False
    if not is_valid or re.search(r"[\x00-\x20\x7f\\]", url):
        raise _invalid(field, f"{what} must be an http:// or https:// address.")


def usual_transport(url: str) -> Transport:
    return "sse" if url.partition("?")[0].rstrip("/").endswith("/sse") else "http"


def _origin(url: str) -> str:
    found = re.match(r"(\w+://)(?:[^/?#]*@)?([^/?#]*)", url)
    return (found[1] + found[2]).lower() if found else shown_url(url)


def _stated(stored: Mapping[str, str], given: Values | None) -> Values:
    return dict(hidden_values(stored)) if given is None else given


def _one_each(*layers: Values) -> Values:
    """The name of a header has no case."""
    return dict({name.lower(): (name, value) for layer in layers for name, value in layer.items()}.values())


def _filled(field: str, values: Values, stored: Mapping[str, str]) -> dict[str, str]:
    filled: dict[str, str] = {}
    for name, value in values.items():
        if isinstance(value, str):
            filled[name] = value.strip() if field == "headers" else value
        elif value and name not in stored:
            raise _invalid(field, f"{name} is redacted, and there is no stored value that it could stand for.")
        elif value:
            filled[name] = stored[name]
    return filled


def _restored(words: Sequence[str], stored: Sequence[str]) -> list[str]:
    """A hidden word is the stored one that was shown like it: the one after the same word, if there are several."""
    seen = shown_args(stored)
    if list(words) == seen:
        return list(stored)
    alike: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for before, word, secret in zip(["", *seen], seen, stored, strict=False):
        alike[word].append((before, secret))
    restored: list[str] = []
    for before, word in zip(["", *words], words, strict=False):
        fitting = {secret for last, secret in alike[word] if last == before} or {secret for _, secret in alike[word]}
        if HIDDEN in word and len(fitting) != 1:
            raise _invalid("transport", f"It is not clear which stored argument one with {HIDDEN} is. Give it in full.")
        restored.append(fitting.pop() if HIDDEN in word else word)
    if any(now != word for word, now in zip(words, shown_args(restored), strict=True) if HIDDEN in word):
        raise _invalid("transport", f"An argument with {HIDDEN} was moved to where it would show. Give it in full.")
    return restored


def _restored_url(url: str | None, stored: str) -> str:
    if not url or url == shown_url(stored):
        return stored
    if HIDDEN in url:
        raise _invalid("url", f"A URL that changes must be given in full, without {HIDDEN}.")
    return url.strip()


def _invalid(field: str, message: str) -> ForedeckError:
    return ForedeckError(Code.VALIDATION, message, field=field)
