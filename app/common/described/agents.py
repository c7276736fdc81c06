from collections.abc import Sequence
from typing import cast

from rich.text import Text

from ....backend.commands.agents import AgentDetail, ListAgents, RuntimeMapping
from ....backend.commands.base import AnyCommand
from ....backend.model.agents import Agent, AgentSummary
from ....backend.model.base import Model, Page
from ....backend.model.safe_text import one_line, visible
from ....widgets.drawing.layout import Cell, facts, lines, table
from ..listings import Layout, paged

NONE_YET = "No named agents. Make one with `agent create`."
STATUSES: dict[str, Cell] = {
    "native": ("native", "green"),
    "rendered_as_instructions": ("as text", "yellow"),
    "ignored": ("ignored", "dim"),
    "unsupported": ("unsupported", "red"),
}


def describe(command: AnyCommand, result: Model, width: int) -> Text | None:
    if isinstance(command, ListAgents):
        page = cast("Page[AgentSummary]", result)
        return lines([paged(_LAYOUT, page, width), *problems(page.items)])
    match result:
        case Agent():
            return _agent(result)
        case AgentDetail():
            return _detail(result, width)
        case _:
            return None


def problems(summaries: Sequence[AgentSummary]) -> list[Text]:
    return [Text(one_line(f"✗ {one.name}: {one.problem}"), "red") for one in summaries if one.problem]


def name_cell(summary: AgentSummary) -> Cell:
    return (summary.name, "red" if summary.problem else "") if summary.enabled else (f"{summary.name} (off)", "dim")


def _row(summary: AgentSummary) -> Sequence[Cell]:
    counts = (str(count or "") for count in (summary.skill_count, summary.mcp_count))
    return name_cell(summary), ", ".join(summary.runtimes), *counts, (summary.description, "dim")


def _agent(agent: Agent, path: str | None = None) -> Text:
    runtimes = (choice.runtime + " (default)" * choice.default for choice in agent.runtimes)
    return facts(
        [
            ("agent", (agent.name + " (off)" * (not agent.enabled), "bold")),
            ("about", " · ".join(filter(None, (agent.identity.role, agent.identity.description)))),
            ("runtimes", ", ".join(runtimes)),
            ("model", " · ".join(filter(None, (agent.model, agent.provider)))),
            ("skills", ", ".join(reference.id.removeprefix("skill/") for reference in agent.skills)),
            ("servers", ", ".join(reference.id.removeprefix("mcp/") for reference in agent.mcp)),
            *(("reads", file) for file in agent.instructions.files),
            ("file", path),
        ]
    )


def _detail(detail: AgentDetail, width: int) -> Text:
    instructions = detail.agent.instructions
    texts = [visible(text).strip("\n") for text in (instructions.system, instructions.inline) if text]
    grid = _mappings(detail.mapping, width)
    warnings = dict.fromkeys(warning for mapping in detail.mapping for warning in mapping.warnings)
    return lines(
        [
            _agent(detail.agent, detail.source_path),
            *(line for text in texts for line in ("", text)),
            *(["", grid] if grid else []),
            *(Text(one_line(f"✗ {problem}"), "red") for problem in detail.problems or warnings),
        ]
    )


def _mappings(mappings: Sequence[RuntimeMapping], width: int) -> Text:
    """A field on each line, and a runtime in each column. `run --preview` has the notes."""
    statuses = [{field.field: STATUSES[field.status] for field in mapping.fields} for mapping in mappings]
    fields = dict.fromkeys(field for of_one in statuses for field in of_one)
    rows = [(field, *(of_one.get(field, "") for of_one in statuses)) for field in fields]
    return table(("FIELD", *(mapping.runtime for mapping in mappings)), rows, width) if rows else Text()


_LAYOUT = Layout(NONE_YET, ("AGENT", "RUNTIMES", "SKILLS", "SERVERS", "ABOUT"), _row, ("SERVERS", "SKILLS"))
