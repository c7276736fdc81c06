"""What the daemon sends a launcher: a kind, a length and a payload. The launcher answers with a request of its own."""

STDOUT, STDERR, EXIT = b"o", b"e", b"x"
WANT_STDIN, RUN_ON_TERMINAL = b"i", b"t"

CALL_ROUTE, ANSWER_ROUTE = "cli", "cli-answer"
INTERRUPT, ANSWER = "interrupt", "answer"

HEAD = 5


def frame(kind: bytes, payload: bytes = b"") -> bytes:
    return kind + len(payload).to_bytes(HEAD - 1, "big") + payload
