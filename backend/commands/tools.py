"""Commands about Foredeck's commands as MCP tools."""

GROUPS: dict[str, str] = {}
