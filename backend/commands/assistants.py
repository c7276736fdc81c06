"""Commands about agents and skills, under the names of the `config` domain."""

GROUPS: dict[str, str] = {}
