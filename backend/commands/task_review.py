"""Commands about the work that a task produced."""

GROUPS: dict[str, str] = {}
