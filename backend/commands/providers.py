"""Commands about model providers."""

GROUPS: dict[str, str] = {}
