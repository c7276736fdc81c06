"""The skills and MCP servers that agents are given, and where more can be found."""
