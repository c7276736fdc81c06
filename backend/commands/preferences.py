"""Commands about which agent runs when none is named."""

GROUPS: dict[str, str] = {}
