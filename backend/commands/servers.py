"""Commands about MCP servers."""

GROUPS: dict[str, str] = {}
