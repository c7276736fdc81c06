"""Agents at work on a board: what one is given to do, and teams of them."""

from collections import Counter
from datetime import datetime
from typing import Annotated

from pydantic import BeforeValidator, ConfigDict, Field

from .base import Model
from .sessions import Approve

LEAD = "lead"
MOST_MEMBERS = 64

TeamWord = Annotated[
    str,
    Field(pattern=r"^[a-z0-9][a-z0-9._-]{0,39}$"),
    BeforeValidator(lambda word: word.strip().lower() if isinstance(word, str) else word),
]
"""A team's name or a role. A worker's id is made of the two."""


class Prerequisite(Model):
    id: str
    branch: str
    commit: str


class Post(Model):
    """Where and how a worker's agent works, whatever the task."""

    agent: str
    workspace: str
    base: str = Field(description="The branch that was checked out when the worker started.")
    remote: str | None = None


class Assignment(Model):
    """One try at a task."""

    task: str
    title: str
    brief: str
    check: str | None = None
    branch: str
    prerequisites: list[Prerequisite] = []
    post: Post
    worker: str
    approve: Approve | None = None
    model: str | None = None
    plans: bool = Field(default=False, description="The task is a goal, to be split into others.")


class Seat(Model):
    model_config = ConfigDict(extra="forbid")
    role: TeamWord
    agent: Annotated[str, Field(pattern=r"\S")]


class Member(Model):
    id: str = Field(description="Its id as a worker.")
    roles: list[str]
    agent: str
    is_lead: bool = False
    running: bool = False
    task: str | None = None
    session_id: str | None = None
    problem: str | None = Field(default=None, description="Why it has stopped by itself.")


class Lineup(Model):
    """A team as it is saved."""

    model_config = ConfigDict(extra="forbid")
    members: Annotated[list[Seat], Field(min_length=1, max_length=MOST_MEMBERS)]
    wip: Annotated[int | None, Field(ge=1)] = None
    approve: Approve | None = None
    remote: str | None = None

    def as_team(self, name: str) -> "Team":
        roles, seen, members = [seat.role for seat in self.members], Counter[str](), list[Member]()
        for place, seat in enumerate(self.members):
            seen[seat.role] += 1
            id = f"{name}-{seat.role}" + f"-{seen[seat.role]}" * (seen[seat.role] > 1)
            is_lead = place == (roles.index(LEAD) if LEAD in roles else 0)
            members.append(Member(id=id, roles=[seat.role], agent=seat.agent, is_lead=is_lead))
        return Team(id=name, members=members, wip=self.wip, approve=self.approve, remote=self.remote)


class Team(Model):
    id: str
    members: list[Member]
    wip: int | None = Field(default=None, description="The most tasks that it does at once. None is one a member.")
    approve: Approve | None = Field(default=None, description="None is the `approve` setting.")
    remote: str | None = None
    saved: bool = Field(default=True, description="False for a worker that was started by itself.")
    running: bool = False
    started_at: datetime | None = None
    workspace: str | None = None
    board: str | None = None
    goal: str | None = Field(default=None, description="The task that holds the goal that it was started with.")
    problem: str | None = Field(default=None, description="Why its file cannot be read.")

    @property
    def goal_role(self) -> str:
        """Only this team's lead claims a task with it."""
        return f"{self.id}-{LEAD}"
