"""What was spent, by day and agent."""

from collections import defaultdict
from datetime import date, datetime, time, timedelta

from ..model.diagnosis import Cost
from ..model.sessions import Session
from ..sessions.registry import Sessions
from ..sessions.surroundings import Surroundings
from ..store import queries


async def costs(days: int, sessions: Sessions, around: Surroundings) -> list[Cost]:
    """Oldest first. A session's spending goes when the session is deleted."""
    since = datetime.combine(date.today() - timedelta(days=days - 1), time()).timestamp()
    await around.log.flush()
    amounts: defaultdict[tuple[str, str, str], list[float]] = defaultdict(list)
    for day, session_id, currency, amount in await around.database.run(queries.spending_by_day, since):
        if session := sessions.by_id.get(session_id):
            amounts[day, _agent(session.record), currency].append(amount)
    return [
        Cost(
            id=f"{day}/{agent}/{currency}",
            day=date.fromisoformat(day),
            agent=agent,
            amount=round(sum(spent), 6),
            currency=currency,
            sessions=len(spent),
        )
        for (day, agent, currency), spent in sorted(amounts.items())
    ]


def _agent(session: Session) -> str:
    """A command line goes by its program's short name."""
    return session.runtime if {" ", "/"} & set(session.agent) else session.agent
