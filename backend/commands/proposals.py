"""Commands that answer proposals and keep rules. None that decides is open to agents."""

from typing import Annotated, Literal

from pydantic import Field

from ..model.base import Model, Page
from ..model.proposals import Answer, Proposal, Rule, Scope, ToolKind
from .base import Argument, Command, Flag, Paging, SessionFlag, Spec, WorkspaceFlag

GROUPS = {"proposal": "Answer what agents ask for.", "proposal rules": "Keep the rules that answer for you."}

ProposalId = Annotated[int, Argument("The proposal's number.", "proposal"), Field(ge=1, le=2**53)]
StatusFilter = Literal["pending", "approved", "rejected", "edited", "answered", "cancelled", "all"]
ForceFlag = Annotated[bool, Flag("Go ahead even though a file has changed since the diff was proposed.")]


class Decided(Model):
    proposal: Proposal
    rules: list[Rule] = Field(default=[], description="The rules that were saved.")
    delivery: Literal["applied", "instructed"] | None = Field(
        default=None,
        description="Whether Foredeck carried out the person's version, or sent it to the agent as a prompt.",
    )


class ProposalDetail(Proposal):
    editable: Literal["command", "content"] | None = Field(default=None, description="What `proposal edit` replaces.")
    original: str | None = Field(default=None, description="The agent's version of it.")


class ListProposals(Command[Page[Proposal]], Paging):
    """List what waits for you, in all sessions."""

    spec = Spec("proposal list", ("proposal list", "proposal list --status all --json"), agents=True, urgent=True)
    status: Annotated[StatusFilter, Flag("Which proposals to list.")] = "pending"
    session: Annotated[str | None, Flag("Only this session's.", "session")] = None


class ShowProposal(Command[ProposalDetail]):
    """Show a proposal with its whole diff, command or question."""

    spec = Spec("proposal show", ("proposal show 7",), agents=True, urgent=True)
    id: ProposalId


class ApproveProposal(Command[Decided]):
    """Allow what a proposal asks for.

    --always saves a rule of Foredeck's own, which works for every agent and writes nothing into the workspace.
    """

    spec = Spec(
        "proposal approve",
        ("proposal approve 7", "proposal approve 7 --always --scope project"),
        writes=True,
        urgent=True,
        short="approve",
    )
    id: ProposalId
    always: Annotated[bool, Flag("Also allow the same from now on.")] = False
    scope: Annotated[Scope, Flag("Where --always holds.")] = "session"
    option: Annotated[str | None, Flag("Answer with this one of the agent's options, by id or name.")] = None
    force: ForceFlag = False


class RejectProposal(Command[Decided]):
    """Refuse what a proposal asks for, or decline a question."""

    spec = Spec(
        "proposal reject",
        ("proposal reject 7", "proposal reject 7 --reason 'Keep the old name'"),
        writes=True,
        urgent=True,
        short="reject",
    )
    id: ProposalId
    reason: Annotated[str | None, Flag("What to tell the agent.")] = None


class EditProposal(Command[Decided]):
    """Replace a proposal's command or file content with your own.

    ACP cannot carry an edited approval. Where Foredeck itself would have written the file or run the command, it
    uses your version (`delivery` is `applied`). Otherwise it rejects the original and sends your version as the
    agent's next instruction (`instructed`).
    """

    spec = Spec(
        "proposal edit",
        ("proposal edit 7 --command 'pytest -q tests/unit'", "proposal edit 7 --file fixed.py"),
        writes=True,
        short="edit",
    )
    id: ProposalId
    command: Annotated[str | None, Flag("The shell command to run instead."), Field(min_length=1)] = None
    content: Annotated[str | None, Flag("What the whole file should hold instead.")] = None
    file: Annotated[str | None, Flag("Read the content from this file.", "path")] = None
    force: ForceFlag = False


class AnswerProposal(Command[Decided]):
    """Answer a question.

    For a form, give FIELD=VALUE for each field, or just the value if there is one field. For a choice, give the option.
    """

    spec = Spec(
        "proposal answer",
        ("proposal answer 7 strategy=balanced retries=3", "proposal answer 8 postgres"),
        writes=True,
        urgent=True,
        short="answer",
    )
    id: ProposalId
    answers: Annotated[list[str], Argument("FIELD=VALUE, or an option. Repeat a field that takes several values.")] = []
    values: Annotated[dict[str, Answer], Field(description="The answers as typed values, by field.")] = {}


class ListRules(Command[Page[Rule]], Paging):
    """List the saved rules."""

    spec = Spec("proposal rules list", ("proposal rules list",), agents=True)


class AddRule(Command[Rule]):
    """Save a rule that allows or denies without asking.

    Rules come before --approve, and deny wins. In --command, a last `*` stands for any arguments. An allow rule
    matches a compound command only letter for letter; a deny rule matches any part of one.
    """

    spec = Spec(
        "proposal rules add",
        ("proposal rules add allow --command 'git status *'", "proposal rules add deny --path '**/.env' --scope user"),
        writes=True,
    )
    effect: Annotated[Literal["allow", "deny"], Argument("What the rule does.")]
    kind: Annotated[ToolKind | None, Flag("The kind of tool.")] = None
    command: Annotated[str | None, Flag("A command pattern."), Field(pattern=r"\S")] = None
    path: Annotated[str | None, Flag("A path pattern, relative to the workspace or absolute."), Field(min_length=1)] = (
        None
    )
    tool: Annotated[str | None, Flag("The agent's name for a tool."), Field(min_length=1)] = None
    scope: Annotated[Scope, Flag("Where the rule holds.")] = "project"
    session: SessionFlag = None
    workspace: WorkspaceFlag = None


class RemoveRule(Command[Rule]):
    """Remove a saved rule."""

    spec = Spec("proposal rules remove", ("proposal rules remove 3fa2c1",), writes=True)
    id: Annotated[str, Argument("The rule's id.", "rule")]
