"""The saved teams: a TOML file each, in the config folder. These calls block."""

import os
from pathlib import Path
from typing import Any, cast

from ..config.toml_file import TomlFile, lower_case
from ..errors import Code, ForedeckError
from ..folders import Folders
from ..model.crew import Lineup, Team


class Roster:
    def __init__(self, folders: Folders) -> None:
        self._folder = Path(folders.config, "teams")

    def names(self) -> list[str]:
        return sorted(path.stem for path in self._folder.glob("[a-z0-9]*.toml"))

    def all(self) -> list[Team]:
        """One that cannot be read is listed with the reason."""
        found: list[Team] = []
        for name in self.names():
            try:
                found.append(self._file(name).read().as_team(name))
            except (ForedeckError, OSError) as error:
                found.append(Team(id=name, members=[], problem=ForedeckError.of(error).message))
        return found

    def get(self, name: str) -> Team:
        return self._file(self.known(name)).read().as_team(self.known(name))

    def known(self, name: str) -> str:
        if (name := name.strip().lower()) not in self.names():
            message = f"No team is named {name[:80]}."
            raise ForedeckError(Code.TEAM_NOT_FOUND, message, field="name", suggested_command="foredeck team list")
        return name

    def save(self, name: str, lineup: Lineup) -> Team:
        with self._file(name).edit() as document:
            for key in [key for key in document if key.lower() != "format"]:
                del document[key]
            document.update(lineup.model_dump(exclude_none=True))
        return lineup.as_team(name)

    def delete(self, name: str) -> None:
        os.unlink(self._file(self.known(name)).path)

    def _file(self, name: str) -> TomlFile[Lineup]:
        return TomlFile(str(self._folder / f"{name}.toml"), _interpret)


def _interpret(data: dict[str, Any]) -> Lineup:
    data = lower_case(data, "approve")
    if isinstance(members := data.get("members"), list):
        data["members"] = [lower_case(member) for member in cast("list[Any]", members)]
    return Lineup.model_validate(data)
