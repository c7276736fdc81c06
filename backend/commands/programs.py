"""Commands about which program a runtime starts."""

GROUPS: dict[str, str] = {}
