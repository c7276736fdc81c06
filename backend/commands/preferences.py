"""Commands that choose the agent, runtime and drift policy that a run uses when no flag says."""

from typing import Annotated, Literal

from pydantic import Field

from ..model.agents import AgentSummary, Choice, DriftPolicy, Preference, Resolution
from ..model.base import Model, Page
from .base import Argument, Command, Flag, Paging, Spec, WorkspaceFlag

GROUPS = {"defaults": "Show and set the usual agent, runtime and drift policy."}

Scope = Literal["global", "project", "agent"]
_ProjectFlag = Annotated[bool, Flag("Only in this project. Nothing is written into it.")]
_RuntimeFlag = Annotated[str | None, Flag("The runtime to run it on.", "runtime")]
_DriftFlag = Annotated[DriftPolicy | None, Flag("What to do with changes made in its boundary.")]


class Profile(AgentSummary):
    active: bool = Field(description="Whether a run here uses it.")
    runtime: Choice
    drift: Choice


class ListProfiles(Command[Page[Profile]], Paging):
    """List named agents, with the one in use here and the runtime that each would get."""

    spec = Spec("list", ("list",), agents=True)
    workspace: WorkspaceFlag = None


class Used(Model):
    active_profile: str
    scope: Scope
    resolution: Resolution = Field(description="What a run here uses now. A stronger choice may still come first.")
    next: str


class Use(Command[Used]):
    """Choose the agent that runs when none is named."""

    spec = Spec("use", ("use reviewer", "use reviewer --runtime codex --drift merge --project"), writes=True)
    profile: Annotated[str, Argument("An agent's or a runtime's name, or a command line.", "agent")]
    runtime: _RuntimeFlag = None
    drift: _DriftFlag = None
    project: _ProjectFlag = False
    workspace: WorkspaceFlag = None


class SelectAgent(Use):
    """Choose the agent that runs when none is named."""

    spec = Spec("agent select", ("agent select claude",), writes=True, alias_of="use")


class PreferencesView(Model):
    path: str
    project_path: str
    everywhere: Preference
    project: Preference
    agents: dict[str, Preference]
    resolution: Resolution


class ShowDefaults(Command[PreferencesView]):
    """Show the defaults: everywhere, in this project, and for each agent."""

    spec = Spec("defaults", ("defaults",), agents=True)
    workspace: WorkspaceFlag = None


class Place(Model):
    key: Annotated[Literal["agent", "profile", "runtime", "drift"], Argument("Which default. profile is agent.")]
    profile: Annotated[str | None, Flag("Only for this agent.", "named_agent")] = None
    agent: Annotated[str | None, Flag("The same as --profile.", "named_agent")] = None
    project: _ProjectFlag = False
    workspace: WorkspaceFlag = None


class SetDefault(Command[PreferencesView], Place):
    """Set a default: everywhere, in this project, or for one agent."""

    spec = Spec(
        "defaults set",
        ("defaults set runtime codex --profile reviewer", "defaults set agent reviewer --project"),
        writes=True,
    )
    value: Annotated[str, Argument("An agent; a runtime; or keep, discard or merge.")]


class UnsetDefault(Command[PreferencesView], Place):
    """Take a default away."""

    spec = Spec("defaults unset", ("defaults unset drift --profile reviewer",), writes=True)


class Explanation(Model):
    project_path: str
    resolution: Resolution
    considered: dict[str, list[Choice]] = Field(
        description="For agent, runtime and drift: each place, strongest first."
    )
    problem: str | None = Field(default=None, description="Why a run would not start.")


class ExplainDefaults(Command[Explanation]):
    """Say which agent, runtime and drift policy a run here would use, and why."""

    spec = Spec("defaults explain", ("defaults explain", "defaults explain --profile reviewer"), agents=True)
    profile: Annotated[str | None, Flag("As if this agent were named.", "agent")] = None
    agent: Annotated[str | None, Flag("The same as --profile.", "agent")] = None
    runtime: _RuntimeFlag = None
    drift: _DriftFlag = None
    workspace: WorkspaceFlag = None
