"""Commands about boundaries, and changes made to them by hand."""

GROUPS: dict[str, str] = {}
