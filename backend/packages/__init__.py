"""An agent with its skills and MCP servers, as one file to pass on."""
