"""Between an agent and the data of its file."""

from typing import Any, cast

from ..config.toml_file import lower_case
from ..model.agents import Agent
from ..model.library import Kind
from .names import runtime_name

_KEYS = Agent.model_fields.keys() - {"uid"}


def agent_from(data: dict[str, Any], name: str) -> Agent:
    """The file's name is the agent's, so a copied file is a new agent. Raises ValueError."""
    fields = _table(data)
    if unknown := sorted(fields.keys() - _KEYS):
        raise ValueError(f"{unknown[0]}: there is no such key")
    identity, written = _table(fields.get("identity", {})), fields.get("instructions", {})
    instructions = _table({"system": written} if isinstance(written, str) else written)
    if isinstance(instructions, dict) and "files" in instructions:
        instructions["files"] = _listed(instructions["files"])
    fields |= {
        "uid": name,
        "identity": identity | {"name": name} if isinstance(identity, dict) else identity,
        "instructions": instructions,
        "skills": [_reference(item, "skill") for item in _listed(fields.get("skills", []))],
        "mcp": [_reference(item, "mcp") for item in _listed(fields.get("mcp", []))],
        "runtimes": [_runtime(item) for item in _listed(fields.get("runtimes", []))],
    }
    return Agent.model_validate(fields)


def data_of(agent: Agent) -> dict[str, Any]:
    data = agent.model_dump(exclude_defaults=True, exclude={"uid", "id"})
    return {key: value for key, value in data.items() if value != {}}


def _table(value: Any) -> Any:
    """A key with nothing after it is one that is not set."""
    table = lower_case(value, "kind")
    if not isinstance(table, dict):
        return table
    return {key: inner for key, inner in cast("dict[str, Any]", table).items() if inner is not None}


def _listed(value: Any) -> list[Any]:
    return [item for item in cast("list[Any]", value) if item is not None] if isinstance(value, list) else [value]


def _reference(item: Any, kind: Kind) -> Any:
    reference: dict[str, Any] = _table(item) if isinstance(item, dict) else {"id": item}
    if reference.setdefault("kind", kind) != kind:
        raise ValueError(f"kind: it should be {kind} in that list")
    return reference


def _runtime(item: Any) -> Any:
    choice: dict[str, Any] = _table(item) if isinstance(item, dict) else {"runtime": item}
    if isinstance(typed := choice.get("runtime"), str):
        choice["runtime"] = runtime_name(typed)
    return choice
