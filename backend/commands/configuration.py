"""Commands about the `config` domain itself."""

GROUPS: dict[str, str] = {}
