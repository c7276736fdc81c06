"""Commands about named agents."""

GROUPS: dict[str, str] = {}
