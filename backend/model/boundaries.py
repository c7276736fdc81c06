"""What a start would write, and how a boundary differs from what was written."""

from typing import Literal

from pydantic import Field

from .agents import DriftPolicy, Resolution
from .base import Model
from .proposals import FileDiff


class FieldMapping(Model):
    field: str
    status: Literal["native", "rendered_as_instructions", "ignored", "unsupported"]
    note: str = ""


class DriftEntry(Model):
    path: str
    field: str = Field(description="`instructions`, `skills.NAME` or `mcp.NAME`.")
    reason: str
    kept: bool = Field(default=False, description="Someone chose to keep it, so it stops no start.")
    diffs: list[FileDiff] = Field(default=[], description="From what Foredeck wrote to what is on disk.")
    agent_diffs: list[FileDiff] = Field(default=[], description="From what Foredeck wrote to what the agent has now.")


class Drift(Model):
    """Of one boundary."""

    id: str = Field(description="AGENT/RUNTIME.")
    agent: str
    runtime: str
    state_dir: str
    entries: list[DriftEntry] = []
    digest: str = Field(default="", description="For --seen.")
    problem: str | None = Field(default=None, description="Why it could not be compared.")


class Resolved(Model):
    id: str = Field(description="AGENT/RUNTIME.")
    agent: str
    runtime: str
    policy: DriftPolicy
    fields: list[str]
    backup: str | None = Field(default=None, description="The folder that holds what was discarded.")
    notes: list[str] = []

    @property
    def summary(self) -> str:
        fields = ", ".join(self.fields)
        if not fields:
            return f"{self.agent} has no drift."
        did = {
            "keep": f"Kept the change to {fields} in the boundary of {self.agent} for {self.runtime}.",
            "discard": f"Discarded the change to {fields}. A backup is in {self.backup}.",
            "merge": f"Merged the change to {fields} into {self.agent}.",
        }
        return " ".join([did[self.policy], *self.notes])


class BoundarySummary(Model):
    state_dir: str
    env_keys: list[str]
    is_new: bool
    still_reads: list[str] = Field(description="What the runtime reads from the real home all the same.")


class RunPreview(Model):
    agent: str
    runtime: str
    write_paths: list[str] = Field(default=[], description="What this start would write or remove.")
    boundary: BoundarySummary | None = None
    mapping: list[FieldMapping] = []
    warnings: list[str] = []
    drift: list[DriftEntry] = []
    digest: str = Field(default="", description="Of the drift, for --seen.")
    resolution: Resolution


class RunResult(Model):
    agent: str
    runtime: str
    exit_code: int
