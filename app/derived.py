"""The launcher's routes and the command reference, from the command table."""

from collections.abc import Iterable

from ..backend.commands.base import AnyCommand, parameters
from ..backend.commands.discovery import OptionHelp
from ..backend.commands.global_flags import GlobalFlags
from ..backend.commands.manual import manual
from ..backend.commands.table import COMMANDS, GROUPS, SHORT_FORMS, SHORT_GROUPS, children, under
from .common.help import explain


def routes() -> str:
    offered = (parameter for model in (GlobalFlags, *COMMANDS.values()) for parameter in parameters(model))
    names = {p.label.removeprefix("--") for p in offered if not (p.positional or p.is_switch)}
    valued = "".join(f'    "{name}",\n' for name in sorted(names))
    places = dict.fromkeys(GROUPS, "group") | {path: command.spec.runs for path, command in COMMANDS.items()}
    paths = "".join(f'    "{path}": "{place}",\n' for path, place in sorted(places.items()))
    stands_for = {group: group for group in SHORT_GROUPS} | SHORT_FORMS
    shorts = "".join(f'    "{short}": "{path}",\n' for short, path in sorted(stands_for.items()))
    return (
        '"""What the launcher knows of the command table. Written by `make generate`."""\n\n'
        f"VALUE_FLAGS = {{\n{valued}}}\n\nPATHS = {{\n{paths}}}\n\nSHORT_FORMS = {{\n{shorts}}}\n"
    )


def reference() -> str:
    top = children("")
    parts = [
        "# Commands",
        "Written by `make generate` from the command table. Formats and exit codes are in [cli.md](cli.md).",
        _table(("Command", "What it is for"), ((f"[`{name}`](#{name})", about) for name, about in top.items())),
        "## Global flags",
        "They may come before or after the command.",
        _options(manual("").options),
    ]
    for name, about in top.items():
        parts += [f"## {name}", about * (name in GROUPS)]
        for command in under(name):
            parts += [f"### {command.spec.path}" * (name in GROUPS), *_command(command)]
    return "\n\n".join(filter(None, parts)) + "\n"


def _command(command: type[AnyCommand]) -> list[str]:
    spec, page = command.spec, manual(command.spec.path)
    notes = [
        "It starts no daemon." * (spec.runs == "caller" and spec.path not in ("daemon start", "daemon restart")),
        "It needs no daemon." * (spec.runs == "anywhere"),
        {True: "Agents may call it.", "ask": "An agent's call waits for your approval.", False: ""}[spec.agents],
    ]
    examples = "\n".join(["```sh", *page.examples, "```"])
    return [f"`{page.synopsis}`", page.description, " ".join(filter(None, notes)), _options(page.options), examples]


def _options(options: list[OptionHelp]) -> str:
    return _table(("Option", "Meaning"), ((f"`{o.usage}`", explain(o)) for o in options)) if options else ""


def _table(headings: tuple[str, str], rows: Iterable[tuple[str, str]]) -> str:
    cells = [headings, ("---", "---"), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in cells)
