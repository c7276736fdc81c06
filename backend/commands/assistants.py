"""Named agents for programs, which call them assistants."""

from typing import Annotated

from pydantic import ConfigDict, Field

from ..model.base import Change, Model, Page
from ..model.secrets import Redacted
from .base import Command, Flag, Paging, Spec

GROUPS = {
    "config assistants": "Read and change named agents.",
    "config assistants rule": "An agent's instructions.",
    "config assistants skill": "An agent's further instructions: how to do its work.",
}

_Locale = Annotated[str | None, Flag("Accepted and not used: an agent has one text.")]


class Assistant(Model):
    id: str
    name: str
    description: str = ""
    role: str = ""
    agent_id: str | None = Field(default=None, description="The runtime that it usually runs on.")
    runtimes: list[str] = []
    enabled_skills: list[str] = []
    mcp_servers: list[str] = []
    provider_id: str | None = None
    model: str | None = None
    enabled: bool = True
    rule: Redacted | None = None
    skill: Redacted | None = None
    builtin: bool = Field(default=False, description="It is a plain runtime, with nothing to change.")
    problem: str | None = None


class Selected(Model):
    assistant_id: Annotated[str, Flag("An agent's name, or current.", "named_agent")]
    locale: _Locale = None


class AssistantFields(Model):
    description: Annotated[str | None, Flag("What it is for.")] = None
    agent_id: Annotated[str | None, Flag("The runtime that it usually runs on.", "runtime")] = None
    enabled_skills: Annotated[list[str] | None, Flag("All its skills, from the library.", "library_skill")] = None
    mcp_servers: Annotated[list[str] | None, Flag("All its MCP servers, from the library.", "server")] = None
    provider_id: Annotated[str | None, Flag("A model provider, in place of the runtime's login.", "provider")] = None
    model: Annotated[str | None, Flag("The model to use.")] = None


class NewAssistant(AssistantFields):
    model_config = ConfigDict(extra="forbid")

    name: Annotated[str, Flag("Its name. `Code Reviewer` becomes code-reviewer.")]
    rule: Annotated[str | None, Flag("Its instructions.")] = None
    locale: _Locale = None


class ListAssistants(Command[Page[Assistant]], Paging):
    """List named agents."""

    spec = Spec("config assistants list", ("config assistants list",), agents=True, alias_of="agent list")


class GetAssistant(Command[Assistant], Selected):
    """Give one agent, without the text of its instructions."""

    spec = Spec(
        "config assistants get", ("config assistants get --assistant-id current",), agents=True, alias_of="agent show"
    )


class CreateAssistant(Command[Change[Assistant]], NewAssistant):
    """Make an agent."""

    spec = Spec(
        "config assistants create",
        ("config assistants create --name reviewer --agent-id claude",),
        writes=True,
        agents="ask",
        alias_of="agent create",
    )


class UpdateAssistant(Command[Change[Assistant]], AssistantFields, Selected):
    """Change the fields that are given."""

    spec = Spec(
        "config assistants update",
        ("config assistants update --assistant-id reviewer --enabled-skills style",),
        writes=True,
        agents="ask",
        alias_of="agent edit",
    )
    name: Annotated[str | None, Flag("A new name, which is also its new id.")] = None


class DeleteAssistant(Command[Change[Assistant]], Selected):
    """Delete an agent."""

    spec = Spec(
        "config assistants delete",
        ("config assistants delete --assistant-id reviewer",),
        writes=True,
        agents="ask",
        alias_of="agent delete",
    )


class NotImported(Model):
    id: str
    code: str
    reason: str


class AssistantsImported(Model):
    imported: list[Assistant]
    skipped: list[NotImported]


class ImportAssistants(Command[AssistantsImported]):
    """Make several agents. One whose name is taken, or that is faulty, is skipped and reported."""

    spec = Spec(
        "config assistants import",
        ("""config assistants import --assistants '{"name": "reviewer", "agent_id": "claude"}'""",),
        writes=True,
        agents="ask",
    )
    assistants: Annotated[
        list[NewAssistant] | NewAssistant, Flag("The agents, each with the fields of `config assistants create`.")
    ]


class SetAssistantState(Command[Change[Assistant]], Selected):
    """Switch an agent on or off. One that is off cannot be started."""

    spec = Spec(
        "config assistants state",
        ("config assistants state --assistant-id reviewer --enabled",),
        writes=True,
        agents="ask",
    )
    enabled: Annotated[bool | None, Flag("true or false.")] = None


class AssistantText(Model):
    id: str = Field(description="The agent.")
    content: str | Redacted
    note: str | None = None


class _Written(Selected):
    content: Annotated[str, Flag("The whole text.")]


class ReadRule(Command[AssistantText], Selected):
    """Give an agent's instructions in full."""

    spec = Spec("config assistants rule read", ("config assistants rule read --assistant-id current",), agents=True)


class WriteRule(Command[Change[AssistantText]], _Written):
    """Replace an agent's instructions. New sessions get them."""

    spec = Spec(
        "config assistants rule write",
        ("config assistants rule write --assistant-id reviewer --content 'Review; never edit.'",),
        writes=True,
        agents="ask",
    )


class DeleteRule(Command[Change[AssistantText]], Selected):
    """Empty an agent's instructions."""

    spec = Spec(
        "config assistants rule delete",
        ("config assistants rule delete --assistant-id reviewer",),
        writes=True,
        agents="ask",
    )


class ReadSkillText(Command[AssistantText], Selected):
    """Give an agent's further instructions in full."""

    spec = Spec("config assistants skill read", ("config assistants skill read --assistant-id current",), agents=True)


class WriteSkillText(Command[Change[AssistantText]], _Written):
    """Replace an agent's further instructions. New sessions get them."""

    spec = Spec(
        "config assistants skill write",
        ("config assistants skill write --assistant-id reviewer --content 'Run the tests first.'",),
        writes=True,
        agents="ask",
    )


class DeleteSkillText(Command[Change[AssistantText]], Selected):
    """Empty an agent's further instructions."""

    spec = Spec(
        "config assistants skill delete",
        ("config assistants skill delete --assistant-id reviewer",),
        writes=True,
        agents="ask",
    )
