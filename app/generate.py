"""Writes the files that are derived from the command table. Run it through `make generate`; a test checks them."""

import sys
from pathlib import Path

from ..backend.commands.base import parameters
from ..backend.commands.table import COMMANDS, GROUPS
from .common.flags import GlobalFlags


def routes() -> str:
    valued = "".join(f'    "{p.label.removeprefix("--")}",\n' for p in parameters(GlobalFlags) if not p.is_switch)
    places = dict.fromkeys(GROUPS, "group") | {path: command.spec.runs for path, command in COMMANDS.items()}
    paths = "".join(f'    "{path}": "{place}",\n' for path, place in sorted(places.items()))
    return (
        '"""What the launcher knows of the command table. Written by `make generate`."""\n\n'
        f"VALUE_FLAGS = {{\n{valued}}}\n\nPATHS = {{\n{paths}}}\n"
    )


FILES = {"app/launcher/routes.py": routes}

if __name__ == "__main__":
    for name, content in FILES.items():
        Path(sys.argv[1], name).write_text(content())
