"""Commands about the ACP registry."""

GROUPS: dict[str, str] = {}
