"""Textual drops an Escape that another key follows at once, or joins the two into some third key.

An editor must get both. There is no setting for it, so this wraps the one method of the parser that names keys.
"""

import threading
from collections.abc import Iterator

from textual._ansi_sequences import ANSI_SEQUENCES_KEYS
from textual._xterm_parser import XTermParser
from textual.events import Key

keeping = threading.Event()
"""Set while keys go to a program. The parser has a thread of its own."""

_name_keys = XTermParser._sequence_to_key_events  # pyright: ignore[reportPrivateUsage]


def keep_escapes() -> None:
    """Call it before the app runs."""
    XTermParser._sequence_to_key_events = _name_keys_and_escapes  # pyright: ignore[reportPrivateUsage]


def _name_keys_and_escapes(self: XTermParser, sequence: str, alt: bool = False) -> Iterator[Key]:
    if keeping.is_set() and (alt or (len(sequence) == 2 and sequence in ANSI_SEQUENCES_KEYS)):
        yield Key("escape", "\x1b")
        sequence, alt = sequence[-1], False
    yield from _name_keys(self, sequence, alt)
