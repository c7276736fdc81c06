"""Commands about the workspace's files."""
