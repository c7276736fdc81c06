"""The --selector flags of one call. They travel in its environment, and so reach the backend from any front end."""

from collections.abc import Iterable, Mapping

VARIABLE = "FOREDECK_SELECTORS"
"""One KEY=VALUE a line."""


def pairs(selectors: Iterable[str]) -> dict[str, str]:
    """An empty value takes the saved one away."""
    return {key.lower(): value for key, equals, value in (one.partition("=") for one in selectors) if equals}


def of_call(env: Mapping[str, str]) -> dict[str, str]:
    return pairs(env.get(VARIABLE, "").split("\n"))
