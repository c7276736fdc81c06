"""Commands about teams of agent workers."""

GROUPS: dict[str, str] = {}
