"""Lends our streams, and perhaps the whole terminal, to a `foredeck` that runs on the other machine."""

import json
import os
import select
import signal
import termios
import threading
import tty
from collections.abc import Generator, Mapping
from contextlib import contextmanager, nullcontext, suppress

from ....backend.remote.link import Address, Link, dropped, error_from, garbled
from ....backend.remote.wire import BEAT, SILENCE_SECONDS
from .. import frames, terminal
from .sieve import Sieve


def lend(
    address: Address, argv: list[str], display: Mapping[str, str], *, reads_stdin: bool, takes_terminal: bool
) -> int:
    is_raw = takes_terminal and os.isatty(0) and bool(terminal.facts()["foreground"])
    ttys = [is_raw, os.isatty(1), os.isatty(2)]
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    link = Link(address).greet(mode="process", argv=argv, display=display, ttys=ttys, size=_size())
    with link, _raw() if is_raw else nullcontext():
        _pass_signals(link)
        threading.Thread(target=_pass_input, args=(link, reads_stdin), daemon=True).start()
        return _play(link, None if is_raw else Sieve())


def _play(link: Link, sieve: Sieve | None) -> int:
    host = link.address.host
    while True:
        try:
            kind, payload, _ = link.receive(SILENCE_SECONDS)
        except ConnectionError:
            link.cut()
            raise dropped(host, may_write=True) from None
        if kind in (frames.STDOUT, frames.STDERR):
            terminal.write(1 if kind == frames.STDOUT else 2, sieve.passed(kind, payload) if sieve else payload)
        elif kind == frames.EXIT and payload.isdigit():
            return int(payload[:3])
        elif kind != BEAT:
            raise error_from(host, payload) if kind == frames.FAILURE else garbled(host)


def _pass_input(link: Link, reads_stdin: bool) -> None:
    with suppress(OSError):
        while reads_stdin and select.select([0], [], [])[0] and (data := os.read(0, 1 << 16)):
            link.send(frames.KEYS, data)
    with suppress(OSError):
        link.send(frames.KEYS)


def _pass_signals(link: Link) -> None:
    def tell(kind: bytes, payload: bytes) -> None:
        with suppress(OSError):
            link.send(kind, payload)

    def pass_on(number: int, _: object) -> None:
        """A second one does not wait for the other machine."""
        if number == signal.SIGWINCH:
            message = frames.RESIZE, json.dumps(_size()).encode()
        else:
            signal.signal(number, signal.default_int_handler)
            message = frames.SIGNAL, signal.Signals(number).name.encode()
        threading.Thread(
            target=tell, args=message, daemon=True
        ).start()  # A handler must not wait for its turn to send.

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGWINCH):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, pass_on)


def _size() -> tuple[int, int]:
    return next((termios.tcgetwinsize(fd) for fd in (1, 2, 0) if os.isatty(fd)), (24, 80))


@contextmanager
def _raw() -> Generator[None]:
    settings = termios.tcgetattr(0)
    tty.setraw(0, termios.TCSANOW)
    try:
        yield
    finally:
        with suppress(termios.error):
            termios.tcsetattr(0, termios.TCSADRAIN, settings)
