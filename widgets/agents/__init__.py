"""The Agents tab: named agents, runtimes and the registry."""
