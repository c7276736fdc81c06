"""Commands that make and change named agents."""

from typing import Annotated, Literal

from pydantic import Field

from ..model.agents import Agent, AgentSummary
from ..model.base import Model, Page
from ..model.boundaries import FieldMapping
from ..model.library import Capability
from .base import Argument, Command, Done, Flag, Paging, Spec

GROUPS = {"agent": "Define an agent once, and run it on any runtime."}

AgentName = Annotated[str, Argument("The agent.", "named_agent")]
OnConflict = Literal["rename", "skip", "overwrite", "cancel"]
OnConflictFlag = Annotated[OnConflict, Flag("What to do if an agent has that name.")]


class AgentFields(Model):
    """None leaves a field as it is."""

    description: Annotated[str | None, Flag("What it is for.")] = None
    role: Annotated[str | None, Flag("A word for its kind of work.")] = None
    system: Annotated[str | None, Flag("Its instructions.")] = None
    inline: Annotated[str | None, Flag("More instructions, after those.")] = None
    file: Annotated[list[str] | None, Flag("A file of instructions, read at each start.", "path")] = None
    skill: Annotated[list[str] | None, Flag("A skill from the library.", "library_skill")] = None
    mcp: Annotated[list[str] | None, Flag("An MCP server from the library.", "server")] = None
    runtime: Annotated[list[str] | None, Flag("A runtime that it runs on, or a command line.", "runtime")] = None
    default_runtime: Annotated[str | None, Flag("The one to use when it has several.", "runtime")] = None
    provider: Annotated[str | None, Flag("A model provider, in place of the runtime's login.", "provider")] = None
    model: Annotated[str | None, Flag("The model to use.")] = None


class _Named(Model):
    name: Annotated[str, Flag("A name for the agent: small letters, digits and hyphens.")]


class CreateAgent(Command[Agent], AgentFields, _Named):
    """Make an agent from instructions, skills and MCP servers.

    It needs a --name and at least one --runtime. It is stored as a YAML file that you can edit.
    """

    spec = Spec(
        "agent create",
        (
            "agent create --name reviewer --runtime claude --system 'Review; never edit.'",
            "agent create --name docs --runtime codex --runtime gemini --default-runtime codex --skill style",
        ),
        writes=True,
        agents="ask",
    )
    on_conflict: OnConflictFlag = "cancel"


class ListAgents(Command[Page[AgentSummary]], Paging):
    """List named agents, and any problem that one has."""

    spec = Spec("agent list", ("agent list",), agents=True)


class RuntimeMapping(Model):
    runtime: str
    fields: list[FieldMapping] = []
    warnings: list[str] = []


class AgentDetail(Model):
    id: str
    agent: Agent
    source_path: str
    capabilities: list[Capability] = Field(description="The library's records of its skills and MCP servers.")
    mapping: list[RuntimeMapping]
    problems: list[str]


class ShowAgent(Command[AgentDetail]):
    """Show an agent, and how each of its runtimes takes each field."""

    spec = Spec("agent show", ("agent show reviewer",), agents=True)
    name: AgentName


class EditAgent(Command[Agent], AgentFields):
    """Change an agent. Its next start has the change.

    A flag that can be repeated replaces the whole list, and '' empties a field. Comments in the file stay.
    """

    spec = Spec(
        "agent edit",
        ("agent edit reviewer --skill style --skill security", "agent edit reviewer --mcp ''"),
        writes=True,
        agents="ask",
    )
    name: AgentName
    enable: Annotated[bool, Flag("Switch it on.")] = False
    disable: Annotated[bool, Flag("Switch it off: it then cannot be started.")] = False


class DeleteAgent(Command[Done]):
    """Delete an agent and the defaults that name it. Its skills and servers stay in the library."""

    spec = Spec("agent delete", ("agent delete reviewer --yes",), writes=True, agents="ask")
    name: AgentName
    yes: Annotated[bool, Flag("Confirm the deletion.")] = False


class CloneAgent(Command[Agent], _Named):
    """Copy an agent. The copy has boundaries, and so logins, of its own."""

    spec = Spec("agent clone", ("agent clone reviewer --name strict-reviewer",), writes=True, agents="ask")
    source: Annotated[str, Argument("The agent to copy.", "named_agent")]
    on_conflict: OnConflictFlag = "cancel"


class RenameAgent(Command[Agent]):
    """Rename an agent. Its logins, sessions and defaults follow."""

    spec = Spec("agent rename", ("agent rename reviewer critic",), writes=True, agents="ask")
    old: AgentName
    name: Annotated[str, Argument("Its new name.")]
