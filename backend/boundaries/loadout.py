"""All that a named agent brings to a runtime, read from its file and the library."""

import os
import re
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ..agents.store import Agents
from ..errors import ForedeckError
from ..folders import Folders
from ..library.built_in import built_in_skills
from ..library.skills import MAIN
from ..library.store import Library
from ..model.agents import Agent
from ..model.library import McpServer

BRIEFING_TAG = "agent-setup"


class Passage(NamedTuple):
    """One source of instructions."""

    field: Literal["system", "files", "inline"]
    text: str
    file: str = ""


class PackedSkill(NamedTuple):
    checksum: str
    folder: str
    description: str
    is_built_in: bool = False


@dataclass(frozen=True)
class Loadout:
    agent: Agent
    passages: list[Passage]
    skills: dict[str, PackedSkill]
    servers: dict[str, McpServer]
    """By a name that every runtime takes. Those that are switched off are among them."""

    @classmethod
    def of(cls, agent: Agent, folders: Folders) -> "Loadout":
        library, given, agents = Library(folders), agent.instructions, Agents(folders)
        shelf, skills, servers = library.read(), _built_in_skills(), dict[str, McpServer]()
        for reference in agent.references:
            try:
                found = shelf.get(reference.id, reference.kind)
            except ForedeckError as error:
                message = f"{agent.name} cannot start. {error.message}"
                raise ForedeckError(error.code, message, **error.details, agent=agent.name) from None
            if found.kind == "mcp":
                server = shelf.server(found.id).model_copy(update={"name": found.deliver_as})
                name = re.sub(r"[^A-Za-z0-9_-]", "-", server.name)
                while servers.setdefault(name, server) != server:
                    name += "-"
            elif found.enabled:
                skills[found.deliver_as] = PackedSkill(found.checksum, library.skill_folder(found), found.description)
        files = (Passage("files", plain(agents.instruction_file(agent, file)), file) for file in given.files)
        passages = [Passage("system", plain(given.system)), *files, Passage("inline", plain(given.inline))]
        return cls(agent, passages, skills, servers)

    @property
    def instructions(self) -> str:
        return "\n".join(passage.text for passage in self.passages if passage.text)

    @property
    def briefing(self) -> str:
        """The instructions and the skills as one text, for a runtime that has no boundary to find them in."""
        skills = "".join(
            f"- {name} ({os.path.join(skill.folder, MAIN)}): {skill.description}\n"
            for name, skill in self.skills.items()
        )
        advice = "You have these skills. When one fits the task, read its file first and follow it.\n"
        parts = (self.instructions, skills and advice + skills)
        return f"<{BRIEFING_TAG}>\n" + "\n".join(filter(None, parts)) + f"</{BRIEFING_TAG}>"


def plain(text: str) -> str:
    """Without what an editor may add or change unasked: a BOM, the kind of line end, blank lines at either end."""
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").rstrip().lstrip("\n")
    return text and text + "\n"


def _built_in_skills() -> dict[str, PackedSkill]:
    return {
        name: PackedSkill(skill.checksum, skill.path or "", skill.description, is_built_in=True)
        for name, skill in built_in_skills().items()
    }
