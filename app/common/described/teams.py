from collections.abc import Sequence

from rich.text import Text

from ....backend.commands.base import AnyCommand
from ....backend.commands.teams import CreateTeam, ListMessages, ListTeams, StopTeam
from ....backend.model.base import Model, Page
from ....backend.model.board import Message
from ....backend.model.crew import Member, Team
from ....backend.model.safe_text import one_line
from ....widgets.drawing.layout import Cell, facts, lines
from ....widgets.drawing.wording import age
from ..listings import Layout, laid_out, paged


def describe(command: AnyCommand, result: Model, width: int) -> Text | None:
    if isinstance(result, Page):
        page: Page[Model] = result  # pyright: ignore[reportUnknownVariableType]
        if isinstance(command, ListMessages):
            said = [line for message in page.items if isinstance(message, Message) for line in _message(message)]
            return lines(said) if said else Text("No messages.", "dim")
        return paged(_TEAMS, page, width) if isinstance(command, ListTeams) else None
    if not isinstance(result, Team):
        return None
    if isinstance(command, StopTeam):
        stopped = "has stopped. Tasks that it had begun are pending again." if result.started_at else "was not running."
        return lines([f"{result.id} {stopped}"])
    advice = Text(f"Start it with: foredeck team start {result.id} [GOAL]", "dim")
    problems = [Text(one_line(f"{m.id}: {m.problem}"), "red") for m in result.members if m.problem]
    members = laid_out(_MEMBERS, result.members, width)
    return lines([_facts(result), "", members, *problems, advice if isinstance(command, CreateTeam) else None])


def _facts(team: Team) -> Text:
    return facts(
        [
            ("team" if team.saved else "worker", (team.id, "bold")),
            ("state", _state(team)),
            ("workspace", team.workspace),
            ("goal", team.goal and f"task {team.goal}"),
            ("allows", f"{team.approve or 'what your `approve` setting does'}; the rest waits for you"),
            ("at once", (team.wip and str(team.wip)) or None),
            ("remote", team.remote),
        ]
    )


def _state(team: Team) -> Cell:
    if team.problem or (not team.running and any(member.problem for member in team.members)):
        return "✗ broken" if team.problem else "✗ gave up", "red"
    if team.running and team.started_at:
        return f"● running {age(team.started_at)}", "green"
    return ("● starting", "cyan") if team.running else ("· stopped", "dim")


def _team(team: Team) -> Sequence[Cell]:
    doing = ", ".join(member.task for member in team.members if member.task)
    problem = team.problem or next((member.problem for member in team.members if member.problem), None)
    roles = ", ".join(role for member in team.members for role in member.roles)
    return team.id, _state(team), doing, (problem, "red") if problem else roles, (team.workspace or "", "dim")


def _member(member: Member) -> Sequence[Cell]:
    idle = ("✗ gave up", "red") if member.problem else ("idle" * member.running, "dim")
    roles = ", ".join(dict.fromkeys([*member.roles, *["lead"] * member.is_lead]))
    doing = (f"task {member.task}", "cyan") if member.task else idle
    return member.id, roles, doing, (member.session_id or "", "dim"), member.agent


def _message(message: Message) -> list[Text | str]:
    who = one_line(f"{message.sender} → {message.to or 'everyone'}")
    heading = Text.assemble((who, "bold"), (f" · {age(message.at)} · id {message.id}", "dim"))
    return [heading, *(f"  {line}" for line in message.text.strip().split("\n"))]


_TEAMS = Layout(
    "No teams. `team create` saves one; `team start-worker` starts one agent.",
    ("TEAM", "STATE", "TASKS", "ROLES", "WORKSPACE"),
    _team,
    spare=("WORKSPACE",),
)
_MEMBERS = Layout("", ("WORKER", "ROLES", "DOING", "SESSION", "AGENT"), _member)
