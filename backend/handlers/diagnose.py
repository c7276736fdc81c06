import asyncio
import re
from collections import Counter
from collections.abc import Awaitable
from datetime import date, datetime, time

from ..commands.configuration import AgentContext
from ..commands.diagnose import (
    DiagnoseContext,
    DiagnoseHealth,
    DiagnoseOverview,
    GetConversation,
    HttpGet,
    ListConversations,
    ListCosts,
    ListMessages,
    SummarizeJobs,
    SummarizeProviders,
    SummarizeServers,
    SummarizeTeams,
    TailLog,
)
from ..commands.sessions import ShowSession
from ..daemon.start import log_path
from ..diagnosis import escape_hatch, logs, summaries
from ..diagnosis.conversations import STUCK, as_message, examine
from ..diagnosis.costs import costs
from ..diagnosis.health import health
from ..diagnosis.teams import teams
from ..errors import ForedeckError
from ..model.base import Page
from ..model.diagnosis import (
    BackendHealth,
    Conversation,
    Cost,
    Diagnosis,
    Hint,
    JobsSummary,
    LogTail,
    Message,
    ProvidersSummary,
    RawReply,
    ServersSummary,
    Subject,
    Summary,
    Tally,
    TeamsSummary,
)
from ..model.sessions import State
from ..model.views import by_urgency
from ..sessions.live import LiveSession
from ..store import queries
from .call import Call, at_store
from .configuration import agent_context
from .dispatch import Here, in_caller

_MOST_IN_OVERVIEW = 50


@at_store.of(DiagnoseContext)
async def context(request: DiagnoseContext, call: Call) -> AgentContext:
    return agent_context(call)


@at_store.of(DiagnoseHealth)
async def backend_health(request: DiagnoseHealth, call: Call) -> BackendHealth:
    services = call.services
    return await asyncio.to_thread(health, services.lifetime.status(), call.around, services.scheduler.in_daemon)


@at_store.of(DiagnoseOverview)
async def overview(request: DiagnoseOverview, call: Call) -> Diagnosis:
    sessions = _most_urgent_first(call)
    states = Counter[State](session.record.state for session in sessions)
    at_work = [session for session in sessions if session.record.state not in ("idle", "stopped")]
    running = await examine(at_work[:_MOST_IN_OVERVIEW], call.around)
    own = await backend_health(DiagnoseHealth(), call)
    parts = {
        "providers": await _or_why_not("provider", providers(SummarizeProviders(), call)),
        "mcp": await _or_why_not("mcp", servers(SummarizeServers(), call)),
        "cron": await _or_why_not("job", jobs(SummarizeJobs(), call)),
        "teams": await _or_why_not("team", summarize_teams(SummarizeTeams(), call)),
    }
    midnight = datetime.combine(date.today(), time()).timestamp()
    return Diagnosis(
        health=own,
        conversations=states,
        running_conversations=running,
        **{name: Tally(total=part.total, enabled=part.enabled, failing=part.failing) for name, part in parts.items()},
        spent_today=await call.around.database.run(queries.spent_since, midnight),
        hints=[hint for source in (own, *running, *parts.values()) for hint in source.hints],
    )


@at_store.of(ListConversations)
async def list_conversations(request: ListConversations, call: Call) -> Page[Conversation]:
    wanted = [session for session in _most_urgent_first(call) if not request.stuck or session.record.state in STUCK]
    items = await examine(wanted[: request.limit], call.around)
    return Page[Conversation](items=items, total=len(wanted), page_size=request.limit)


@at_store.of(GetConversation)
async def get_conversation(request: GetConversation, call: Call) -> Conversation:
    return (await examine([call.sessions.get(request.conversation_id)], call.around))[0]


@at_store.of(ListMessages)
async def messages(request: ListMessages, call: Call) -> Page[Message]:
    record = call.sessions.get(request.conversation_id).record
    await call.around.log.flush()
    found = await call.around.database.run(queries.last_blocks, record.id, request.limit, request.errors_only)
    total = len(found) if request.errors_only else record.blocks
    return Page[Message](items=[as_message(*entry) for entry in found], total=total, page_size=request.limit)


@at_store.of(SummarizeProviders)
async def providers(request: SummarizeProviders, call: Call) -> ProvidersSummary:
    return await asyncio.to_thread(summaries.providers, call.around.folders)


@at_store.of(SummarizeServers)
async def servers(request: SummarizeServers, call: Call) -> ServersSummary:
    return await asyncio.to_thread(summaries.servers, call.around.folders)


@at_store.of(SummarizeJobs)
async def jobs(request: SummarizeJobs, call: Call) -> JobsSummary:
    return summaries.jobs((await call.services.scheduler.open()).jobs, call.sessions.by_id)


@at_store.of(SummarizeTeams)
async def summarize_teams(request: SummarizeTeams, call: Call) -> TeamsSummary:
    return await teams(call.backend, call.sessions)


@at_store.of(ListCosts)
async def list_costs(request: ListCosts, call: Call) -> Page[Cost]:
    items = await costs(request.days, call.sessions, call.around)
    return Page[Cost](items=items, total=len(items))


@at_store.of(HttpGet)
async def http_get(request: HttpGet, call: Call) -> RawReply:
    return await escape_hatch.get(request.path, call.backend)


@in_caller.of(TailLog)
async def tail_log(request: TailLog, here: Here) -> LogTail:
    session = request.conversation_id
    if session and not re.fullmatch("[0-9a-f]{6}", session):  # An id needs no store, and may be of a deleted session.
        session = (await here.backend.call(ShowSession(session=session, limit=0))).session.id
    needles = [text for text in (session, request.contains) if text]
    return await asyncio.to_thread(logs.tail, log_path(here.folders), request.lines, needles, request.errors_only)


def _most_urgent_first(call: Call) -> list[LiveSession]:
    return sorted(call.sessions.by_id.values(), key=lambda session: by_urgency(session.record))


async def _or_why_not(subject: Subject, summary: Awaitable[Summary]) -> Summary:
    """A file that cannot be read is a finding, and must not hide the others."""
    try:
        return await summary
    except (ForedeckError, OSError) as error:
        hint = Hint(id=subject, subject=subject, label="", cause="unreadable", message=ForedeckError.of(error).message)
        return Summary(total=0, enabled=0, failing=0, hints=[hint])
