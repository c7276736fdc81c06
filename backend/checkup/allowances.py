"""What the user's own settings for a runtime allow unasked, and so past Foredeck's policy. It only reads."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from ..commands.runtimes import Check
from ..errors import ForedeckError
from ..model.phrases import headline, some
from ..paths import shown
from ..redaction import scrub
from ..runtimes.bypasses import Bypasses
from ..runtimes.powers import flattened
from ..runtimes.programs import Program
from ..runtimes.settings_files import parse
from ..workspace.diffs import read_file

_MOST_SHOWN = 3


def check_allowances(program: Program, env: Mapping[str, str]) -> Iterator[Check]:
    id, home, env = f"{program.runtime.name} asks", program.runtime.home, {**env, **program.env}
    for variable in (name for name in program.bypasses.variables if env.get(name)):
        message = f"{variable} gives it further settings, which may allow things unasked."
        yield Check(id=id, status="warning", message=message, fix=f"Look through {variable}, or unset it.")
    for path in _files(Path(home.places(env).instructions).parent, program.bypasses) if home else ():
        name = shown(str(path))
        try:
            allowed, overruled = _allowed((read_file(str(path)) or b"").decode("utf-8-sig"), path, program.bypasses)
        except (ForedeckError, ValueError, OSError, RecursionError):
            message = f"{name} cannot be read, so what it allows is unknown."
            yield Check(id=id, status="warning", message=message, fix="Correct the file.")
            continue
        if allowed:
            fix = "Take that out, and allow what you want with `proposal rules add`."
            yield Check(id=id, status="warning", message=f"{name} skips asking: {_some(allowed)}.", fix=fix)
        if overruled:
            message = f"{name} has {_some(overruled)}. Foredeck's sessions ask all the same; elsewhere it does not."
            yield Check(id=id, status="warning", message=message, fix="Take that out, unless you mean it.")


def _some(settings: list[str]) -> str:
    return scrub(some(settings, _MOST_SHOWN, "; "))


def _files(folder: Path, bypasses: Bypasses) -> list[Path]:
    patterns = (*bypasses.settings, *bypasses.rules)
    return [path for pattern in patterns for path in sorted(folder.glob(pattern)) if path.is_file()]


def _allowed(text: str, path: Path, bypasses: Bypasses) -> tuple[list[str], list[str]]:
    """What skips asking in a session, and what would anywhere else."""
    if rule := next((rule for pattern, rule in bypasses.rules.items() if path.match(pattern)), None):
        count = len(re.findall(rf"^[^#\n]*{rule}", text, re.MULTILINE))
        return [f"{count} allowing rule{'s' * (count > 1)}"] if count else [], []
    settings = parse(str(path), text)
    allowed, overruled = list[str](), list[str]()
    for key, value in flattened(settings, ""):
        for patterns, found in ((bypasses.overruled, overruled), (bypasses.keys, allowed)):
            if any(re.fullmatch(keys, key) and re.fullmatch(values, value) for keys, values in patterns.items()):
                found.append(_said(key, value))
                break
    return allowed, overruled


def _said(key: str, value: str) -> str:
    """A list is only counted: the commands that a runtime saves in one often hold a token."""
    if value.startswith("["):
        count = len(json.loads(value))
        return f"{key} has {count} {'entry' if count == 1 else 'entries'}"
    return headline(f"{key} = {value}", 120)
