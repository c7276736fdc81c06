"""What the daemon sends a launcher: a kind, a length and a payload. The launcher answers with a request of its own."""

from collections.abc import Iterator
from contextlib import suppress
from io import BufferedIOBase

STDOUT, STDERR, EXIT = b"o", b"e", b"x"
WANT_STDIN, RUN_ON_TERMINAL = b"i", b"t"

GROUP, LAST_GROUP, BOOKMARK, FAILURE = b"g", b"l", b"m", b"f"
"""Only on a link. A group is frames that arrive together or not at all: output, and the bookmark that is past it."""
KEYS, SIGNAL, RESIZE = b"k", b"s", b"z"
"""To a process at the far end of a link."""

CALL_ROUTE, ANSWER_ROUTE = "cli", "cli-answer"
INTERRUPT, ANSWER = "interrupt", "answer"
TOLD = {INTERRUPT: b"!", ANSWER: b"a"}
"""Their frames on a link."""

HEAD = 5


def frame(kind: bytes, payload: bytes = b"") -> bytes:
    return kind + len(payload).to_bytes(HEAD - 1, "big") + payload


def read_all(stream: BufferedIOBase) -> Iterator[tuple[bytes, bytes]]:
    """Those that are whole."""
    with suppress(ConnectionResetError):
        while len(head := stream.read(HEAD)) == HEAD:
            if len(payload := stream.read(length := int.from_bytes(head[1:], "big"))) < length:
                return
            yield head[:1], payload
