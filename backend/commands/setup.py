"""Commands about a first start and a last one."""

GROUPS: dict[str, str] = {}
