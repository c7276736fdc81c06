"""The user's settings. Every field is a key of `settings.toml`."""

from typing import Literal

from pydantic import ConfigDict, Field

from .base import Model
from .sessions import Approve

Notify = Literal["bell", "desktop", "both", "none"]
EditingMode = Literal["emacs", "vi"]


class Preferences(Model):
    """The settings of the front ends."""

    notify: Notify = Field(default="bell", description="How an open window says that a session needs you.")
    theme: str = Field(default="dark", description="dark, light, terminal, or a file in the themes folder.")
    editing_mode: EditingMode = Field(default="emacs", description="The keys of the REPL.")


class Settings(Preferences):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    default_agent: str = Field(default="", description="The agent to use when none is named.")
    approve: Approve = Field(default="reads", description="What a new session may do unasked.")
    spending_cap: float = Field(default=0, ge=0, description="A new session pauses at this cost. 0 is no cap.")
    max_running_agents: int = Field(
        default=0, ge=0, description="More sessions than this wait their turn. 0 is no cap."
    )
    idle_agent_seconds: float = Field(
        default=900, gt=0, description="An agent that can resume is stopped after this long without a prompt."
    )
    stalled_seconds: float = Field(default=120, gt=0, description="A turn that is silent this long shows as stalled.")
    cancel_seconds: float = Field(default=5, gt=0, description="An agent that ignores a cancel this long is stopped.")
    start_seconds: float = Field(
        default=60, gt=0, description="How long an agent may take to start or to set an option."
    )
    idle_daemon_seconds: float = Field(default=1800, gt=0, description="The daemon leaves after this long unused.")
    checkpoint_days: float = Field(default=14, ge=0, description="How long a turn can be undone. 0 takes no snapshots.")
    worktree_files: str = Field(default=".env", description="Ignored files to copy into a new worktree, as patterns.")
    worktree_setup: str = Field(default="", description="A shell command to run in a new worktree before its agent.")
    registry_url: str = Field(
        default="https://cdn.agentclientprotocol.com/registry/v1/latest/registry.json",
        description="Where `registry` finds the list of ACP agents.",
    )
    notify_command: str = Field(
        default="", description="A shell command to run when a session needs you and no window is open."
    )
