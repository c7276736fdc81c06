"""Keys, pastes and the mouse as the bytes that a program expects in the modes that it has set."""

import re
from typing import Any

from ..model.terminals import Input, Pointed
from .native import check, ffi, lib, new, sized

_MODIFIERS = {"shift": 1, "ctrl": 2, "alt": 4, "meta": 4, "super": 8}
_NAMED = {
    **{name: name.upper() for name in ("enter", "tab", "escape", "backspace", "delete", "insert", "home", "end")},
    **{name: f"ARROW_{name.upper()}" for name in ("up", "down", "left", "right")},
    **{f"f{number}": f"F{number}" for number in range(1, 26)},
    "pageup": "PAGE_UP",
    "pagedown": "PAGE_DOWN",
    "esc": "ESCAPE",
    "return": "ENTER",
}
_BUTTONS = ("UNKNOWN", "LEFT", "MIDDLE", "RIGHT", "FOUR", "FIVE", "SIX", "SEVEN")
_CELL = 10
_NOT_PASTED = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")
"""An escape could end the paste early, and the rest would be taken as typed."""


class Encoder:
    def __init__(self, ghostty: Any, terminal: Any) -> None:
        self._ghostty = ghostty
        self._terminal = terminal
        self._keys, self._mouse = new("KeyEncoder", "key_encoder"), new("MouseEncoder", "mouse_encoder")

    def encode(self, given: Input) -> bytes | None:
        """None for a key that there is not."""
        if isinstance(given, Pointed):
            return self._pointed(given)
        match given.kind:
            case "text":
                return given.text.encode()
            case "bytes":
                return given.text.encode("latin-1", errors="ignore")
            case "key":
                return self._key(given.text)
            case "paste":
                text = re.sub(r"\r?\n", "\r", _NOT_PASTED.sub("", given.text))
                return (f"\x1b[200~{text}\x1b[201~" if self._ghostty.mode(2004) else text).encode()

    def _key(self, name: str) -> bytes | None:
        *held, key = re.split(r"\+(?!$)", name)
        held = [modifier.lower() for modifier in held]
        character = " " if key.lower() == "space" else key if len(key) == 1 else None
        if not set(held) <= _MODIFIERS.keys() or not (character or key.lower() in _NAMED):
            return None
        if held == ["ctrl"] and character and character in "@[\\]^_":  # The encoder keeps these for newer protocols.
            return bytes([ord(character) & 0x1F])
        event = new("KeyEvent", "key_event")
        lib.ghostty_key_event_set_action(event[0], lib.GHOSTTY_KEY_ACTION_PRESS)
        lib.ghostty_key_event_set_mods(event[0], sum({_MODIFIERS[modifier] for modifier in held}))
        text = b""  # It must outlive the encoding.
        if character:
            plain = character.lower() if "ctrl" in held else character
            text = (plain.upper() if "shift" in held else plain).encode()
            lib.ghostty_key_event_set_utf8(event[0], text, len(text))
            lib.ghostty_key_event_set_unshifted_codepoint(event[0], ord(character.lower()[0]))
            lib.ghostty_key_event_set_consumed_mods(event[0], _MODIFIERS["shift"] * ("ctrl" not in held))
        else:
            lib.ghostty_key_event_set_key(event[0], getattr(lib, f"GHOSTTY_KEY_{_NAMED[key.lower()]}"))
        lib.ghostty_key_encoder_setopt_from_terminal(self._keys[0], self._terminal)
        as_alt = ffi.new("GhosttyOptionAsAlt*", lib.GHOSTTY_OPTION_AS_ALT_TRUE)
        lib.ghostty_key_encoder_setopt(self._keys[0], lib.GHOSTTY_KEY_ENCODER_OPT_MACOS_OPTION_AS_ALT, as_alt)
        return _encoded(lib.ghostty_key_encoder_encode, self._keys, event)

    def _pointed(self, given: Pointed) -> bytes:
        event, size, (cols, rows) = (
            new("MouseEvent", "mouse_event"),
            sized("GhosttyMouseEncoderSize"),
            self._ghostty.size,
        )
        size.screen_width, size.screen_height = cols * _CELL, rows * _CELL
        size.cell_width = size.cell_height = _CELL
        lib.ghostty_mouse_encoder_setopt_from_terminal(self._mouse[0], self._terminal)
        lib.ghostty_mouse_encoder_setopt(self._mouse[0], lib.GHOSTTY_MOUSE_ENCODER_OPT_SIZE, size)
        lib.ghostty_mouse_event_set_action(event[0], getattr(lib, f"GHOSTTY_MOUSE_ACTION_{given.kind.upper()}"))
        if given.button:
            lib.ghostty_mouse_event_set_button(event[0], getattr(lib, f"GHOSTTY_MOUSE_BUTTON_{_BUTTONS[given.button]}"))
        lib.ghostty_mouse_event_set_mods(event[0], sum({_MODIFIERS[modifier] for modifier in given.modifiers}))
        place = [(min(given.x, cols - 1) + 0.5) * _CELL, (min(given.y, rows - 1) + 0.5) * _CELL]
        lib.ghostty_mouse_event_set_position(event[0], ffi.new("GhosttyMousePosition*", place)[0])
        return _encoded(lib.ghostty_mouse_encoder_encode, self._mouse, event)


def _encoded(encode: Any, encoder: Any, event: Any) -> bytes:
    buffer, length = ffi.new("char[]", 128), ffi.new("size_t*")
    check(encode(encoder[0], event[0], buffer, len(buffer), length), "encode")
    return ffi.buffer(buffer, length[0])[:]
