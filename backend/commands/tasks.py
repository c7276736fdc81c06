"""Commands about the tasks on a board."""

GROUPS: dict[str, str] = {}
