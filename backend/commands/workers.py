"""Commands about what runs a board."""

GROUPS: dict[str, str] = {}
