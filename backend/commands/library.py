"""Commands about the skills and MCP servers that agents can use."""

GROUPS: dict[str, str] = {}
