"""What a result holds in place of a secret."""

from collections.abc import Mapping
from typing import Literal

from .base import Model


class Redacted(Model):
    redacted: Literal[True] = True
    chars: int


def hidden(value: str) -> Redacted:
    return Redacted(chars=len(value))


def hidden_values(named: Mapping[str, str]) -> dict[str, Redacted]:
    return {name: hidden(value) for name, value in named.items()}
