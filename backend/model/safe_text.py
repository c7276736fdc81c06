"""Text from an agent is data: nothing in it may reach a terminal as control."""

import re

_COLOUR = re.compile(r"\x1b\[[0-9;:]*[mK]")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def visible(text: str) -> str:
    """The text with each control character, and each that reorders text, shown as a symbol. Tabs and newlines stay."""
    return _CONTROL.sub(_symbol, text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return visible(text).replace("\n", "␊").replace("\t", " ")


def output_text(text: str) -> str:
    """A program's output for reading: no colour codes, and only the last state of a line that it redrew."""
    lines = _COLOUR.sub("", text).split("\n")
    return visible("\n".join(line.rstrip("\r").rpartition("\r")[2] for line in lines))


def _symbol(match: re.Match[str]) -> str:
    point = ord(match[0])
    return chr(0x2400 + point) if point < 0x20 else "␡" if point == 0x7F else f"<U+{point:04X}>"
