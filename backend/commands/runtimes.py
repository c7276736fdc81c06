"""Commands about the programs that Foredeck runs."""

from typing import Annotated, Literal

from pydantic import Field

from ..model.base import Model, Page
from ..model.programs import Source
from .base import Command, Flag, Paging, Spec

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
    agent: Annotated[str | None, Flag("Start only this runtime or command line.", "agent")] = None
