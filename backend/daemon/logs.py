"""How a line of the log is written, by the daemon and by `--via local` alike."""

import logging
from typing import TextIO

from ..redaction import scrub


class _Format(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return scrub(super().format(record))


def log_handler(output: TextIO) -> logging.Handler:
    handler = logging.StreamHandler(output)
    handler.setFormatter(_Format("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    return handler
