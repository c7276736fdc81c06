"""What holds across the `config` domain: its context, and the settings."""

from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from ..model.base import Change, Model
from ..model.settings import EditingMode, Notify, Preferences, Settings
from .base import Command, Flag, Spec

GROUPS = {
    "config": "Configure Foredeck from a program or an agent: JSON in, JSON out.",
    "config settings": "Read and change settings.",
    "config settings client": "Read and change how the front ends look and sound.",
}


class AgentContext(Model):
    id: str = Field(description="The conversation.")
    user_id: str
    conversation_id: str
    assistant_id: str
    runtime: str
    workspace: str
    base_url: str
    helper_bin: str | None = None
    log_dir: str


class ConfigContext(Command[AgentContext]):
    """Say which conversation, agent and user this process runs for."""

    spec = Spec("config context", ("config context",), agents=True)


class GetSettings(Command[Settings]):
    """Give every setting."""

    spec = Spec("config settings get", ("config settings get",), agents=True, alias_of="settings list")


class PatchSettings(Command[Change[Settings]]):
    """Change some settings. A null puts one back to its default.

    On stdin they may also stand at the top level. An agent can never change `approve` or `spending_cap`.
    """

    spec = Spec(
        "config settings patch",
        ("""config settings patch --settings '{"stalled_seconds": 300}'""",),
        writes=True,
        agents="ask",
    )
    settings: Annotated[dict[str, Any], Flag("The settings to change, by name.")]

    @model_validator(mode="before")
    @classmethod
    def _gathered(cls, fields: Any) -> Any:
        return fields if not fields or "settings" in fields else {"settings": fields}

    def for_agents(self) -> bool | Literal["ask"]:
        return not self.settings.keys() & {"approve", "spending_cap"} and "ask"


class GetPreferences(Command[Preferences]):
    """Give the front ends' preferences."""

    spec = Spec("config settings client get", ("config settings client get",), agents=True)


class PutPreferences(Command[Change[Preferences]]):
    """Change some of the front ends' preferences."""

    spec = Spec("config settings client put", ("config settings client put --theme light",), writes=True, agents=True)
    theme: Annotated[str | None, Flag("dark, light, terminal, or a file in the themes folder.")] = None
    notify: Annotated[Notify | None, Flag("How an open window says that a session needs you.")] = None
    editing_mode: Annotated[EditingMode | None, Flag("The keys of the REPL.")] = None
