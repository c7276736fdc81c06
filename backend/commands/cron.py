"""Commands about scheduled prompts."""

GROUPS: dict[str, str] = {}
