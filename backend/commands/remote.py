"""Commands about a daemon on another machine."""

GROUPS: dict[str, str] = {}
