"""Writes the files that are derived from the declarations. Run it through `make generate`; a test checks them."""

import sys
from collections.abc import Iterator
from pathlib import Path

from ..backend.commands.features import index


def files() -> Iterator[tuple[str, str]]:
    yield "backend/commands/index.json", index()
    from .derived import reference, routes  # They read the index, which must be written first.

    yield "app/launcher/routes.py", routes()
    yield "docs/commands.md", reference()


if __name__ == "__main__":
    for name, content in files():
        Path(sys.argv[1], name).write_text(content, encoding="utf-8")
