"""A path like a URL's, answered by a command that only reads. Nothing here touches a network."""

import json
import unicodedata
from typing import Any
from urllib.parse import parse_qs, unquote

from ..adapter.base import Backend
from ..commands import envelope
from ..commands.base import AnyCommand, build, parameters
from ..commands.table import COMMANDS
from ..errors import Code, ForedeckError
from ..model.diagnosis import RawReply
from ..redaction import scrub_data

MOST_BYTES = 200_000

_GROUPS = ("session", "proposal", "state", "agent", "capability", "package", "team", "config", "diagnose")
_VERBS = ("list", "show", "get", "history", "summary", "messages", "health", "overview", "costs", "context", "tail")
"""To write nothing is not enough: a command such as `registry list` or `health-check` calls out or starts a program."""


def reachable() -> dict[str, type[AnyCommand]]:
    return {
        path: command
        for path, command in COMMANDS.items()
        if path.partition(" ")[0] in _GROUPS and path.rpartition(" ")[2] in _VERBS
        if (spec := command.spec).agents is True and spec.runs in ("store", "anywhere")
        if not (spec.writes or spec.streams or spec.hidden or spec.escape_hatch)
        if "vault" not in command.model_fields  # A board may be on another machine.
    }


async def get(path: str, backend: Backend) -> RawReply:
    request = _request(path)
    data = scrub_data(envelope.success(await backend.call(request))["data"])
    whole = json.dumps(data, ensure_ascii=False).encode()
    cut = len(whole) > MOST_BYTES
    body = whole[:MOST_BYTES].decode(errors="ignore") if cut else data
    return RawReply(path=path, command=request.spec.path, truncated=cut, bytes=len(whole), body=body)


def _request(path: str) -> AnyCommand:
    route, _, query = path.partition("?")
    if route != "/health" and not route.startswith("/api/"):
        raise _refusal("The path must be /health, or start with /api/.")
    if ".." in _plain(path):
        raise _refusal("The path must not hold `..`.")
    words, offered = route.removeprefix("/api").strip("/").replace("/", " "), reachable()
    names = (f"{domain}{words}{verb}" for verb in ("", " list") for domain in ("", "diagnose ", "config "))
    if not (command := next((offered[name] for name in names if name in offered), None)):
        paths = ["/api/" + name.replace(" ", "/") for name in offered]
        raise _refusal("No command that only reads has that path; `details.paths` lists those that do.", paths=paths)
    lists = {parameter.name for parameter in parameters(command) if parameter.is_list}
    given = parse_qs(query, keep_blank_values=True)
    return build(command, {name: values if name in lists else values[-1] for name, values in given.items()})


def _plain(path: str) -> str:
    """With every layer of escapes taken off, and look-alike dots made plain."""
    while (plainer := unicodedata.normalize("NFKC", unquote(path))) != path:
        path = plainer
    return path


def _refusal(message: str, **details: Any) -> ForedeckError:
    return ForedeckError(Code.VALIDATION, message, field="path", **details)
