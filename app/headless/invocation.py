"""A command line, understood."""

import json
from collections.abc import Sequence
from typing import Any, cast, get_args

from ...backend.commands.base import AnyCommand, build, parameters
from ...backend.commands.table import COMMANDS
from ...backend.errors import Code, ForedeckError
from ..common.flags import Format, GlobalFlags
from ..common.parsing import PATHS, read_words, unknown_command
from ..launcher.argv import glance
from .console import Console


class Invocation:
    """Making one never fails, so that even a usage error is printed in the format that was asked for."""

    def __init__(self, argv: Sequence[str]) -> None:
        self.seen = glance(argv, PATHS)
        self.path = self.seen.path
        self.command = COMMANDS.get(self.path)
        flags = self.seen.flags
        self.stream = "stream" in flags or self.path == "events follow"
        usual = "json" if "stream" in flags else self.command.spec.format if self.command else "text"
        asked = "json" if "json" in flags else flags.get("format")
        self.format: Format = cast("Format", asked if asked in get_args(Format) else usual)

    @property
    def wants_help(self) -> bool:
        return "help" in self.seen.flags or not self.command

    def check_path(self) -> None:
        if not self.command and self.seen.stray is not None:
            raise unknown_command(self.path, self.seen.stray)

    def parse(self) -> tuple[GlobalFlags, dict[str, Any]]:
        """The global flags, and the command's own fields as typed."""
        assert self.command
        given = read_words(self.command, self.seen.rest, parameters(GlobalFlags))
        flags = build(GlobalFlags, {name: value for name, value in given.items() if name in GlobalFlags.model_fields})
        if self.stream and self.format == "toml":
            raise ForedeckError(Code.VALIDATION, "TOML cannot be streamed; use --format json or yaml.", field="format")
        if flags.via == "daemon" and self.command.spec.runs == "caller":
            raise ForedeckError(
                Code.LOCAL_ONLY, f"`{self.path}` runs in the caller; leave out --via daemon.", field="via"
            )
        return flags, {name: value for name, value in given.items() if name in self.command.model_fields}

    async def request(self, console: Console) -> AnyCommand:
        assert self.command
        flags, fields = self.parse()
        dashed = [p.name for p in parameters(self.command) if p.words and fields.get(p.name) == "-"]
        if flags.stdin and dashed:
            raise ForedeckError(Code.VALIDATION, "stdin cannot be both the fields and the text.", field=dashed[0])
        if flags.stdin:
            fields = _json_object(_text(await console.read_stdin())) | fields
        for name in dashed:
            fields[name] = _text(await console.read_stdin())
        return build(self.command, fields)


def _text(data: bytes) -> str:
    return data.decode("utf-8-sig", errors="replace")


def _json_object(text: str) -> dict[str, Any]:
    try:
        fields = json.loads(text) if text.strip() else dict[str, Any]()
    except (ValueError, RecursionError) as error:
        raise ForedeckError(Code.VALIDATION, f"stdin is not JSON: {error}.", field="stdin") from None
    if not isinstance(fields, dict):
        raise ForedeckError(Code.VALIDATION, "stdin must be one JSON object.", field="stdin")
    return cast("dict[str, Any]", fields)
