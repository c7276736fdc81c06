"""How teams stand, and the sessions of their members."""

from ..adapter.base import Backend
from ..commands.teams import ListTeams
from ..model.crew import Team
from ..model.diagnosis import MemberState, Part, TeamPart, TeamsSummary
from ..sessions.registry import Sessions
from .conversations import STUCK
from .summaries import Trouble, standing, summed


async def teams(backend: Backend, sessions: Sessions) -> TeamsSummary:
    found: list[tuple[Part, Trouble | None]] = []
    for team in (await backend.call(ListTeams())).items:
        members = [
            MemberState(
                id=member.id, task=member.task, conversation_id=member.session_id, state=live and live.record.state
            )
            for member in team.members
            for live in [sessions.by_id.get(member.session_id or "")]
        ]
        trouble, busy = _trouble(team, members), sum(bool(member.task) for member in members)
        stands = standing(team.running, trouble, f"{busy} of {len(members)} have a task.")
        found.append((TeamPart(id=team.id, name=team.id, members=members, **stands), trouble))
    return TeamsSummary(**summed("team", found))


def _trouble(team: Team, members: list[MemberState]) -> Trouble | None:
    if team.problem:
        return "invalid", team.problem, None
    if stopped := next((member for member in team.members if member.problem), None):
        command = f"foredeck team {'start' if team.saved and not team.running else 'show'} {team.id}"
        return "member_stopped", f"{stopped.id} has stopped: {stopped.problem}", command
    if stuck := next((member for member in members if member.state in STUCK), None):
        command = f"foredeck diagnose conversations get {stuck.conversation_id}"
        return "member_stuck", f"The session of {stuck.id} is stuck on task {stuck.task}.", command
    return None
