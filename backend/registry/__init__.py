"""The ACP registry: its list of agents, and installing one."""
