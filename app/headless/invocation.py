"""A command line, understood."""

from collections.abc import Sequence
from typing import Any, cast, get_args

from ...backend.commands.base import AnyCommand, build, json_domain, parameters
from ...backend.commands.global_flags import Format, GlobalFlags
from ...backend.commands.table import COMMANDS
from ...backend.config.json_text import load_json
from ...backend.errors import Code, ForedeckError, missing
from ...backend.model.sessions import TurnResult
from ..common.parsing import PATHS, split_words, unknown_command
from ..launcher.argv import glance
from .console import Console

_IDLE_SECONDS = 1
_ENDLESS = ("events follow", "worker", "serve")


class Invocation:
    """Making one never fails, so that even a usage error is printed in the format that was asked for."""

    def __init__(self, argv: Sequence[str]) -> None:
        self.seen = glance(argv, PATHS)
        self.path = self.seen.path
        self.command = COMMANDS.get(self.path)
        flags = self.seen.flags
        self.follows = self.path in _ENDLESS or (self.path in ("terminal output", "logs") and "follow" in flags)
        result = self.command and self.command.result_type()
        self.takes_turn = TurnResult in (result, *get_args(result))
        """Whether the first turn that it hears of is its own."""
        self.stream = "stream" in flags or self.follows
        is_json = "stream" in flags or json_domain(self.path)
        usual = "json" if is_json else self.command.spec.usual_format if self.command else "text"
        asked = "json" if "json" in flags else flags.get("format")
        self.format: Format = cast("Format", asked if asked in get_args(Format) else usual)

    @property
    def wants_help(self) -> bool:
        return "help" in self.seen.flags or not self.command

    def check_path(self) -> None:
        if self.command:
            return
        if self.seen.stray is not None:
            raise unknown_command(self.path, self.seen.stray)
        known = {parameter.label.removeprefix("--") for parameter in parameters(GlobalFlags)}
        if unknown := next((name for name in self.seen.flags if name not in known), None):
            flag = unknown if unknown.startswith("-") else f"--{unknown}"
            suggestion = f"foredeck {self.path}".strip() + " --help"
            raise ForedeckError(Code.VALIDATION, f"There is no global flag {flag}.", suggested_command=suggestion)

    def parse(self) -> tuple[GlobalFlags, dict[str, Any]]:
        """The global flags, and the command's own fields as typed; a text is the list of its words."""
        assert self.command
        given = split_words(self.command, self.seen.rest, parameters(GlobalFlags))
        flags = build(GlobalFlags, {name: value for name, value in given.items() if name in GlobalFlags.model_fields})
        if self.stream and self.format == "toml":
            raise ForedeckError(Code.VALIDATION, "TOML cannot be streamed; use --format json or yaml.", field="format")
        if flags.via == "daemon" and (self.command.spec.runs == "caller" or self.path == "daemon run"):
            raise ForedeckError(
                Code.LOCAL_ONLY, f"`{self.path}` runs in the caller; leave out --via daemon.", field="via"
            )
        if flags.via == "local" and flags.ensure_daemon:
            raise ForedeckError(Code.VALIDATION, "--ensure-daemon goes with --via daemon.", field="ensure_daemon")
        return flags, {name: value for name, value in given.items() if name in self.command.model_fields}

    async def request(self, console: Console) -> AnyCommand:
        assert self.command
        flags, fields = self.parse()
        for name in (parameter.name for parameter in parameters(self.command) if parameter.words):
            if flags.stdin and _dash(fields.get(name, [])) is not None:
                raise ForedeckError(Code.VALIDATION, "stdin cannot be both the fields and the text.", field=name)
            if name in fields:
                fields[name] = await _joined(name, fields[name], console)
        if is_json := bool(self.command.spec.json_domain):
            await _read_secret(self.command, fields, console, taken=flags.stdin)
        if flags.stdin or (is_json and self.command.model_fields and not fields and not console.stdin_tty):
            # Programs often leave a child's stdin open and silent, and a command that needs nothing must not hang.
            needs_input = any(field.is_required() for field in self.command.model_fields.values())
            fields = _json_object(_text(await console.read_stdin(None if needs_input else _IDLE_SECONDS))) | fields
        return build(self.command, fields)


async def _read_secret(command: type[AnyCommand], fields: dict[str, Any], console: Console, *, taken: bool) -> None:
    """Other users can see a command line, so a secret flag takes only `-`. stdin can be read once."""
    for secret in (p for p in parameters(command) if p.marker.secret and p.name in fields):
        if fields[secret.name] != "-" or taken:
            message = (
                f"Other users can see a command line. Pipe the secret in with `{secret.label} -`, "
                "or give the fields as one JSON object on stdin."
            )
            raise ForedeckError(Code.VALIDATION, message, field=secret.name)
        fields[secret.name], taken = await _joined(secret.name, ["-"], console), True


def _dash(words: list[str]) -> int | None:
    """The place of the `-` that stands for stdin. One in the middle of a sentence is only a dash."""
    return next((place for place in (len(words) - 1, 0) if words and words[place] == "-"), None)


async def _joined(name: str, words: list[str], console: Console) -> str:
    if (place := _dash(words)) is None:
        return " ".join(words)
    if not (piped := _text(await console.read_stdin()).rstrip("\r\n")):
        raise missing("The text was to come from stdin, which is empty.", name)
    return "\n\n".join(filter(None, (" ".join(words[:place]), piped, " ".join(words[place + 1 :]))))


def _text(data: bytes) -> str:
    return data.decode("utf-8-sig", errors="replace")


def _json_object(text: str) -> dict[str, Any]:
    try:
        fields = load_json(text) if text.strip() else dict[str, Any]()
    except (ValueError, RecursionError) as error:
        raise ForedeckError(Code.VALIDATION, f"stdin is not JSON: {error}.", field="stdin") from None
    if not isinstance(fields, dict):
        raise ForedeckError(Code.VALIDATION, "stdin must be one JSON object.", field="stdin")
    return cast("dict[str, Any]", fields)
