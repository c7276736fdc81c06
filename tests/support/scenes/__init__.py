"""What the tests of the whole command table run for each feature: a case for each error code, and a tour."""

import importlib
import pkgutil

CASES = {}
TOURS = {}


def case(code, *, real=False):
    """The scene is given `deck`, `cli` and `monkeypatch`, and returns the arguments that then fail with that code.

    A `real` one needs the launcher or the daemon, and is run as a process.
    """

    def register(scene):
        CASES[code] = scene, real
        return scene

    return register


def simple(code, *argv, real=False):
    async def scene(**_):
        return argv

    case(code, real=real)(scene)


def tour(*features, skips=()):
    """The tour is given `check`, `deck`, `cli` and `backend`. It must `await check(path, *words, stdin=...)` for each
    kind of result of those features, but for the paths in `skips`. `check` returns the data.
    """

    def register(walk):
        TOURS[walk.__name__] = walk, features, skips
        return walk

    return register


for module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{module.name}")
