"""What a workspace's own files would have a runtime run or allow, unasked, the moment that it starts there."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, cast

from ..config.front_matter import granting_matter
from ..config.toml_file import load_toml
from ..model.phrases import headline
from ..model.trust import PowerfulFile
from ..paths import project_of, shown
from ..workspace.diffs import read_file
from .catalogue import Runtime

_MOST_LINES = 12
_SECRET = re.compile(r"key(?!helper)|token|secret|passw|credential|authorization", re.IGNORECASE)

# Anything else counts: a runtime gains new settings faster than a list of the dangerous ones could follow.
_HARMLESS = re.compile(
    r"(\$schema|\$version|model|small_model|model_reasoning_effort|theme|keybinds"
    r"|includeCoAuthoredBy|attribution|outputStyle|language|cleanupPeriodDays|permissions\.(deny|ask))(\.|$)"
)


def powerful_files(runtimes: Iterable[Runtime], workspace: str, home: str) -> list[PowerfulFile]:
    """In the workspace and the folders above it in its project. The home folder's are the user's own."""
    patterns = dict.fromkeys(pattern for runtime in runtimes for pattern in runtime.powerful_files)
    project, found = Path(project_of(workspace)), list[PowerfulFile]()
    for folder in (Path(workspace), *Path(workspace).parents):
        if folder == Path(home) or not folder.is_relative_to(project):
            break
        for path in sorted({path for pattern in patterns for path in folder.glob(pattern) if path.is_file()}):
            name = shown(str(path.relative_to(project)))
            if file := _examine(name, read_file(str(path))):
                found.append(file)
    return found


def _examine(name: str, content: bytes | None) -> PowerfulFile | None:
    text = (content or b"").decode("utf-8-sig", errors="replace")
    if name.endswith(".md") and content is not None:
        said = granting_matter(text).splitlines()
        counted = "\n".join(said)
    elif (settings := _settings(name, text)) is not None:
        kept = [(key, value) for key, value in flattened(settings, "") if not _HARMLESS.match(key)]
        said = [f"{key} = {'***' if _SECRET.search(key.rpartition('.')[2]) else value}" for key, value in kept]
        counted = json.dumps(kept)
    else:  # A program, or settings that only the runtime's own parser can read.
        said = [line for line in text.splitlines() if line.strip() and not _SECRET.search(line)]
        said, counted = said or ["(not shown)"], text
    if not said:
        return None
    more = [f"… and {len(said) - _MOST_LINES} more lines"] * (len(said) > _MOST_LINES)
    digest = hashlib.sha256(f"{name}\0{counted}".encode(errors="backslashreplace")).hexdigest()
    return PowerfulFile(id=name, digest=digest, says=[headline(line, 200) for line in said[:_MOST_LINES]] + more)


def _settings(name: str, text: str) -> Any:
    try:
        return load_toml(text) if name.endswith(".toml") else json.loads(text) if ".json" in name else None
    except (ValueError, RecursionError):
        return None


def flattened(value: Any, key: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for name, inner in cast("dict[str, Any]", value).items():
            yield from flattened(inner, f"{key}.{ascii(name)[1:-1].replace('.', '․')}".removeprefix("."))
    elif isinstance(value, list) and any(isinstance(item, dict) for item in cast("list[Any]", value)):
        for place, item in enumerate(cast("list[Any]", value), 1):
            yield from flattened(item, f"{key}.{place}")
    elif value != []:
        yield key, json.dumps(value, default=str)
