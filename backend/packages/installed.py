"""Which packages are installed and what each made, so that exactly that can be taken away again."""

import os
from pathlib import Path

from ..agents import editing
from ..agents.equipment import users
from ..agents.store import Agents
from ..config.stored_json import StoredJson
from ..errors import Code, ForedeckError
from ..folders import Folders
from ..library.store import Library
from ..model.base import Model
from ..model.packages import Kept, PackageDetail, PackageSummary, Uninstalled
from .reading import sha256


class Receipt(Model):
    detail: PackageDetail
    agents: dict[str, str] = {}
    """The checksum of each file that it wrote, by the agent's uid."""
    capabilities: dict[str, str] = {}
    """Checksums, by id."""


class _Receipts(Model):
    packages: dict[str, Receipt] = {}


class Receipts:
    def __init__(self, folders: Folders) -> None:
        self._folders, self._agents = folders, Agents(folders)
        self._file = StoredJson(os.path.join(folders.data, "packages", "installed.json"), _Receipts.model_validate)

    def find(self, name: str) -> Receipt | None:
        return self._file.read().packages.get(name)

    def get(self, name: str) -> Receipt:
        if receipt := self.find(name):
            return receipt
        message = f"No package named {name!r} is installed."
        raise ForedeckError(Code.PACKAGE_NOT_FOUND, message, name=name, suggested_command="foredeck package list")

    def summaries(self) -> list[PackageSummary]:
        return [
            PackageSummary(
                id=name,
                name=name,
                version=receipt.detail.manifest.version,
                description=receipt.detail.manifest.description,
                source=receipt.detail.source,
                agents=list(filter(None, map(self._agents.name_of, receipt.agents))),
            )
            for name, receipt in sorted(self._file.read().packages.items())
        ]

    def put(self, name: str, receipt: Receipt | None) -> None:
        with self._file.edit() as saved:
            saved.setdefault("packages", {}).pop(name, None)
            if receipt:
                saved["packages"][name] = receipt.model_dump(mode="json")

    def checksum(self, agent: str) -> str:
        return sha256(Path(self._agents.path(agent)).read_bytes())

    def uninstall(self, name: str, *, preview: bool = False) -> Uninstalled:
        with Library(self._folders).edit() as draft:
            receipt, kept, agents = self.get(name), list[Kept](), list[str]()
            for uid, checksum in receipt.agents.items():
                if (agent := self._agents.name_of(uid)) and self.checksum(agent) == checksum:
                    agents.append(agent)
                elif agent:
                    kept.append(Kept(id=agent, reason="It has been changed."))
            using, capabilities = users(self._folders, draft), list[str]()
            unread = [broken.name for broken in self._agents.all()[1]]
            for id, checksum in receipt.capabilities.items():
                if not (capability := draft.find(id)):
                    continue
                if others := [agent for agent in using.get(id, []) if agent not in agents]:
                    kept.append(Kept(id=id, reason=f"It is used by {', '.join(others)}."))
                elif capability.checksum != checksum:
                    kept.append(Kept(id=id, reason="It has been changed."))
                elif unread:
                    kept.append(Kept(id=id, reason=f"{unread[0]} cannot be read, and may use it."))
                else:
                    capabilities.append(id)
            if not preview:
                for agent in agents:
                    editing.delete(agent, self._folders)
                for id in capabilities:
                    draft.remove(id)
                self.put(name, None)
        return Uninstalled(id=name, removed=agents + capabilities, kept=kept)
