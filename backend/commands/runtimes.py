"""Commands about the programs that Foredeck runs, and how all of it stands."""

from typing import Annotated, Literal

from pydantic import Field

from ..model.agents import AgentSummary
from ..model.base import Model, Page
from ..model.board import Column, Worker
from ..model.programs import Source
from ..model.sessions import Session
from .base import Argument, Command, Flag, Paging, Spec, VaultFlag

GROUPS = {"runtime": "See which agent programs are installed."}


class RuntimeCheck(Model):
    id: str
    runtime: str
    title: str
    available: bool = Field(description="Whether it starts without a new download.")
    enabled: bool = True
    source: Source | None = None
    binary: str | None = None
    version: str | None = None
    install_command: str | None = None
    issues: list[str] = []


class ListRuntimes(Command[Page[RuntimeCheck]], Paging):
    """List the known runtimes, and which are installed."""

    spec = Spec("runtime list", ("runtime list",), agents=True)


class StatusReport(Model):
    agents: list[AgentSummary]
    runtimes: list[RuntimeCheck]
    sessions: list[Session] = Field(description="The first 20 that are not stopped, with those that need you first.")
    session_counts: dict[str, int] = Field(description="Of all of them, by state.")
    board: str | None = None
    tasks: dict[Column, int] = {}
    workers: list[Worker] = []
    issues: list[str] = Field(default=[], description="What could not be read. The rest is still true.")


class ShowStatus(Command[StatusReport]):
    """Show agents, runtimes, sessions, tasks and workers at a glance."""

    spec = Spec("status", ("status", "status reviewer"), agents=True)
    name: Annotated[str | None, Argument("Only what concerns this agent or runtime.", "agent")] = None
    vault: VaultFlag = None


class Check(Model):
    id: str
    status: Literal["ok", "warning", "error"]
    message: str
    fix: str | None = None


class DoctorReport(Model):
    healthy: bool = Field(description="Whether no check found an error.")
    checks: list[Check]
    runtimes: list[RuntimeCheck]


class Doctor(Command[DoctorReport]):
    """Check the installation, and say how to fix what is wrong.

    Each installed runtime is started and asked whether it has a login. No prompt is sent.
    """

    spec = Spec("doctor", ("doctor", "doctor --agent codex"))
    agent: Annotated[str | None, Flag("Start only this runtime, command line or agent's runtimes.", "agent")] = None
    vault: VaultFlag = None
