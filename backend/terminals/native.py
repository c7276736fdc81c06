"""The C interface of libghostty-vt, for what pyghostty does not wrap. Loading it takes 0.2 s."""

import importlib
from typing import Any

_package: Any = importlib.import_module("pyghostty")
_core: Any = importlib.import_module("pyghostty.core")

ffi: Any = _package.ffi
lib: Any = _package.lib
Ghostty: Any = _package.Terminal
check: Any = _core.check
sized: Any = _core.init_sized
read_text: Any = _core.read_buf

# cffi cannot pass a union by value, so these take structs of the same layout.
ffi.cdef("typedef struct { GhosttyTerminalScrollViewportTag tag; uint64_t row; uint64_t _pad; } Scroll;")
scroll: Any = _core.union_fn("ghostty_terminal_scroll_viewport", "void(*)(GhosttyTerminal, Scroll)")
track: Any = _core.union_fn(
    "ghostty_terminal_grid_ref_track", "GhosttyResult(*)(GhosttyTerminal, GhosttyPointS, GhosttyTrackedGridRef*)"
)


def new(kind: str, name: str) -> Any:
    """A pointer to the handle of a new object, which is freed with the pointer."""
    pointer = ffi.new(f"Ghostty{kind}*")
    check(getattr(lib, f"ghostty_{name}_new")(ffi.NULL, pointer), name)
    free = getattr(lib, f"ghostty_{name}_free")
    return ffi.gc(pointer, lambda _: free(pointer[0]))  # pyright: ignore[reportUnknownLambdaType]
