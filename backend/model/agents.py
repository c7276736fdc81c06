"""A named set-up over runtimes, and how a run chooses one."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field, computed_field

from .base import Model
from .library import Kind

NAME_PATTERN = r"^[a-z][a-z0-9-]{0,62}$"

DriftPolicy = Literal["keep", "discard", "merge"]


class _Written(Model):
    """Part of a file that people edit, where a misspelt key must not pass unseen."""

    model_config = ConfigDict(extra="forbid")


class Identity(_Written):
    name: str
    description: str = ""
    role: str = ""


class Instructions(_Written):
    system: str = ""
    files: Annotated[list[str], Field(description="Absolute, or relative to the folder of agents.")] = []
    inline: str = ""


class Reference(_Written):
    id: Annotated[str, Field(description="The id of a skill or an MCP server in the library, or its name.")]
    kind: Kind


class RuntimeChoice(_Written):
    runtime: Annotated[str, Field(description="A runtime's name, or the command line of any ACP agent.")]
    default: bool = False


class Agent(Model):
    identity: Identity
    instructions: Instructions = Field(default_factory=Instructions)
    skills: list[Reference] = []
    mcp: list[Reference] = []
    runtimes: list[RuntimeChoice] = []
    provider: str | None = None
    model: str | None = None
    enabled: bool = True
    uid: Annotated[str, Field(description="Stays the same through a rename, and is safe in a path.")] = ""

    @computed_field
    @property
    def id(self) -> str:
        return self.identity.name

    @property
    def name(self) -> str:
        return self.identity.name

    @property
    def runtime_names(self) -> list[str]:
        return [choice.runtime for choice in self.runtimes]

    @property
    def default_runtime(self) -> str | None:
        """The one marked so, or the only one."""
        marked = [choice for choice in self.runtimes if choice.default] or self.runtimes
        return marked[0].runtime if len(marked) == 1 else None

    @property
    def references(self) -> list[Reference]:
        return [*self.skills, *self.mcp]

    def equipped(self, references: list[Reference]) -> "Agent":
        skills, mcp = ([ref for ref in references if ref.kind == kind] for kind in ("skill", "mcp"))
        return self.model_copy(update={"skills": skills, "mcp": mcp})

    def named(self, name: str) -> "Agent":
        return self.model_copy(update={"identity": self.identity.model_copy(update={"name": name})})


class AgentSummary(Model):
    id: str
    name: str
    description: str = ""
    role: str = ""
    runtimes: list[str] = []
    default_runtime: str | None = None
    skill_count: int = 0
    mcp_count: int = 0
    provider: str | None = None
    model: str | None = None
    enabled: bool = True
    problem: Annotated[str | None, Field(description="Why it cannot run as it is.")] = None

    @property
    def gist(self) -> str:
        """For a list to choose from."""
        state = "✗ faulty" if self.problem else "" if self.enabled else "off"
        return " · ".join(filter(None, (state, ", ".join(self.runtimes), self.description)))


Origin = Literal["flag", "context", "project", "agent_preference", "global", "agent", "installed", "none"]


class Choice(Model):
    value: str | None = None
    source: Origin = "none"


class Resolution(Model):
    """What a run uses, and where each part came from."""

    agent: Choice
    runtime: Choice
    drift: Choice


class _Policy(_Written):
    runtime: str | None = None
    drift: DriftPolicy | None = None


class Preference(_Policy):
    agent: str | None = None


class Saved(_Policy):
    """preferences.yaml"""

    agents: dict[str, Preference] = {}
    projects: dict[str, Preference] = {}
