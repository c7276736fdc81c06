"""Commands about read-only troubleshooting."""

GROUPS: dict[str, str] = {}
