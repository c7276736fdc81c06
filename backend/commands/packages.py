"""Commands about agents packed to share."""

GROUPS: dict[str, str] = {}
