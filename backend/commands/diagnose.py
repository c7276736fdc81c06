"""Commands that find out what is wrong. None of them changes anything."""

from typing import Annotated

from pydantic import Field

from ..model.base import Page
from ..model.diagnosis import (
    BackendHealth,
    Conversation,
    Cost,
    Diagnosis,
    JobsSummary,
    LogTail,
    Message,
    ProvidersSummary,
    RawReply,
    ServersSummary,
    TeamsSummary,
)
from .base import Argument, Command, Flag, Place, Spec
from .configuration import AgentContext

GROUPS = {
    "diagnose": "Find out what is stuck or broken, and why. It only reads.",
    "diagnose conversations": "Look into sessions.",
    "diagnose providers": "See how model providers stand.",
    "diagnose mcp": "See how MCP servers stand.",
    "diagnose cron": "See how scheduled jobs stand.",
    "diagnose teams": "See how teams stand.",
    "diagnose logs": "Read the daemon's log.",
    "diagnose http": "Read what no named command covers.",
}

ConversationId = Annotated[str, Argument("A session's id or name, or `current`.", "session")]
ErrorsOnly = Annotated[bool, Flag("Only what went wrong.")]


def _reading(name: str, example: str = "-f text", runs: Place = "store", short: str | None = None) -> Spec:
    return Spec(f"diagnose {name}", (f"diagnose {name} {example}",), agents=True, runs=runs, urgent=True, short=short)


class DiagnoseContext(Command[AgentContext]):
    """Say which conversation, agent and user this process runs for."""

    spec = Spec("diagnose context", ("diagnose context",), agents=True, alias_of="config context")


class DiagnoseHealth(Command[BackendHealth]):
    """Show the backend's version, build, memory and store."""

    spec = _reading("health")


class DiagnoseOverview(Command[Diagnosis]):
    """Show everything at once, with the cause of each trouble and the command that mends it."""

    spec = _reading("overview", short="health")


class ListConversations(Command[Page[Conversation]]):
    """List sessions and what holds them up, the most urgent first."""

    spec = _reading("conversations list", "--stuck -f text")
    limit: Annotated[int, Flag("The most to return."), Field(ge=1, le=100_000)] = 50
    stuck: Annotated[bool, Flag("Only those that cannot go on as they are.")] = False


class GetConversation(Command[Conversation]):
    """Say how a session stands and, if it is stuck, why."""

    spec = _reading("conversations get", "fix-login -f text")
    conversation_id: ConversationId


class ListMessages(Command[Page[Message]]):
    """Give the end of a session's transcript, each part cut to 2,000 characters."""

    spec = _reading("conversations messages", "fix-login --errors-only")
    conversation_id: ConversationId
    limit: Annotated[int, Flag("The most to return."), Field(ge=1, le=1000)] = 30
    errors_only: ErrorsOnly = False


class SummarizeProviders(Command[ProvidersSummary]):
    """Show each provider as of its last health check. It calls none."""

    spec = _reading("providers summary")


class SummarizeServers(Command[ServersSummary]):
    """Show each MCP server as of its last test, and those with no tools. It starts none."""

    spec = _reading("mcp summary")


class SummarizeJobs(Command[JobsSummary]):
    """Show each scheduled job, and why a last run failed or did not happen."""

    spec = _reading("cron summary")


class SummarizeTeams(Command[TeamsSummary]):
    """Show each team and the state of its members' sessions."""

    spec = _reading("teams summary")


class ListCosts(Command[Page[Cost]]):
    """Show what was spent, by day and agent, as far as agents report it."""

    spec = _reading("costs", "--days 7 -f text", short="costs")
    days: Annotated[int, Flag("How many days, today included."), Field(ge=1, le=3660)] = 30


class TailLog(Command[LogTail]):
    """Give the last entries of the daemon's log. It works without the daemon."""

    spec = _reading("logs tail", "--errors-only -f text", runs="anywhere")
    lines: Annotated[int, Flag("The most entries to return."), Field(ge=1, le=10_000)] = 100
    errors_only: Annotated[bool, Flag("Only errors and warnings.")] = False
    conversation_id: Annotated[str | None, Flag("Only about this session, even a deleted one.", "session")] = None
    contains: Annotated[str | None, Flag("Only entries with this text, in any case.")] = None


class HttpGet(Command[RawReply]):
    """Read by path what no named command covers. Prefer the named ones.

    /api/session/show?session=fix-login is `session show --session fix-login`. It reaches only commands that read, and
    makes no network request. The reply is cut at 200,000 bytes.
    """

    spec = Spec("diagnose http get", ("diagnose http get /api/proposal/list",), agents=True, escape_hatch=True)
    path: Annotated[str, Argument("/health, or /api/ and a command's words."), Field(max_length=2000)]
    reason: Annotated[str | None, Flag("Why no named command will do. It is not stored.")] = None
