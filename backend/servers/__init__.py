"""MCP servers as a client sees them: reading their settings, testing them, and logging in to them."""
