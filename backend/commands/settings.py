"""Commands about the user's own files."""

from typing import Annotated

from ..model.base import Model, Page
from .base import Argument, Command, Paging, Spec

GROUPS = {"settings": "Read and change settings."}

SettingKey = Annotated[str, Argument("The setting.", "setting")]


class Setting(Model):
    id: str
    value: str | float | int
    default: str | float | int
    choices: list[str] = []
    description: str


class ListSettings(Command[Page[Setting]], Paging):
    """List the settings, with their values."""

    spec = Spec("settings list", ("settings list",), agents=True, runs="caller")


class SetSetting(Command[Setting]):
    """Change a setting. Comments in settings.toml are kept, and a running daemon picks the change up."""

    spec = Spec("settings set", ("settings set default_agent claude",), writes=True, runs="caller")
    key: SettingKey
    value: Annotated[str, Argument("Its new value.", words=True)]


class UnsetSetting(Command[Setting]):
    """Put a setting back to its default."""

    spec = Spec("settings unset", ("settings unset theme",), writes=True, runs="caller")
    key: SettingKey
