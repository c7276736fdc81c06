"""A command line that the other machine's daemon runs, and that goes on from its bookmark if the link drops."""

import io
import time
from collections.abc import Iterator, Mapping

from ....backend.errors import Code, ForedeckError
from ....backend.remote.link import RECONNECT_SECONDS, Address, Link, dropped, error_from, garbled, pause_before
from ....backend.remote.wire import BEAT, SILENCE_SECONDS
from .. import frames, terminal
from ..playback import Playback
from .sieve import Sieve


class Relayed:
    def __init__(self, address: Address, argv: list[str], display: Mapping[str, str], *, reads_stdin: bool) -> None:
        self._address = address
        self._request = {"mode": "call", "argv": argv, "terminal": terminal.facts(), "display": display}
        self._reads_stdin = reads_stdin
        self._link: Link | None = None
        self._bookmark: str | None = None
        self._sieve = Sieve()

    def play(self) -> int:
        playback = Playback(self._tell)
        playback.end_on_sigterm()
        self._link = Link(self._address).greet(**self._request)
        try:
            return playback.play(self._reply(self._link))
        finally:
            if self._link:
                self._link.close()

    def _reply(self, link: Link) -> Iterator[tuple[bytes, bytes]]:
        host, shares = self._address.host, True
        while True:
            try:
                kind, payload, _ = link.receive(SILENCE_SECONDS)
            except ConnectionError as error:
                self._link, shares = None, shares and not isinstance(error, ConnectionAbortedError)
                link.abandon()
                if self._bookmark is None:
                    raise dropped(host, may_write=True) from None
                yield frames.STDERR, f"\nThe link to {host} dropped. Reconnecting…\n".encode()
                self._link = link = self._come_back(shares=shares)
                continue
            is_group = kind in (frames.GROUP, frames.LAST_GROUP)
            for frame in frames.read_all(io.BytesIO(payload)) if is_group else [(kind, payload)]:
                yield from self._allowed(*frame)

    def _allowed(self, kind: bytes, payload: bytes) -> Iterator[tuple[bytes, bytes]]:
        """Never a program to run: one that needs a terminal runs over there."""
        if kind in (frames.STDOUT, frames.STDERR):
            yield kind, self._sieve.passed(kind, payload)
        elif kind == frames.EXIT and payload.isdigit():
            yield kind, payload[:3]
        elif kind == frames.WANT_STDIN and self._reads_stdin:
            yield kind, b"1" if payload else b""
        elif kind == frames.BOOKMARK:
            self._bookmark = payload.decode(errors="replace")
        elif kind == frames.FAILURE:
            raise error_from(self._address.host, payload)
        elif kind != BEAT:
            raise garbled(self._address.host)

    def _come_back(self, *, shares: bool) -> Link:
        deadline, attempt = time.monotonic() + RECONNECT_SECONDS, 0
        while True:
            time.sleep(pause_before(attempt := attempt + 1))
            try:
                return Link(self._address, shares=shares).greet(**self._request, bookmark=self._bookmark)
            except ForedeckError as error:
                if error.code != Code.HOST_UNREACHABLE or time.monotonic() > deadline:
                    raise

    def _tell(self, kind: str, body: bytes) -> None:
        """With no link, Ctrl+C cannot reach the command, and only ends the wait for it."""
        if not self._link or self._link.is_sending:
            raise KeyboardInterrupt
        try:
            self._link.send(frames.TOLD[kind], body)
        except ConnectionError:
            if kind == frames.INTERRUPT:
                raise KeyboardInterrupt from None
