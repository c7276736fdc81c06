format: 1
identity:
  name: reviewer
instructions:
  system: Review; never edit.
skills:
  - {id: skill/style, kind: skill}
mcp:
  - {id: mcp/clock, kind: mcp}
runtimes:
  - {runtime: codex}
