"""From a checked package to agents and capabilities, whole or not at all."""

import os
from contextlib import ExitStack
from pathlib import Path

from ..agents import editing
from ..agents.equipment import users
from ..agents.names import check_name, runtime_name
from ..agents.store import Agents
from ..commands.agents import OnConflict
from ..errors import Code, ForedeckError
from ..files import write_atomically
from ..folders import Folders
from ..library.store import Draft, Library
from ..model.agents import Agent, Reference
from ..model.library import Capability, McpServer
from ..model.packages import Blank, Installed
from ..model.safe_text import one_line
from ..runtimes.programs import runtime_names
from .installed import Receipt, Receipts
from .reading import Carried, Package, sha256
from .secrets import blanks, masked_parts, server_to_share


class Installation:
    def __init__(self, package: Package, on_conflict: OnConflict, folders: Folders) -> None:
        self._package, self._on_conflict, self._folders = package, on_conflict, folders
        self._agents, self._receipts = Agents(folders), Receipts(folders)
        self._detail = package.detail(runtime_names(folders), whole=False)

    def run(self, *, agreed: bool, seen: str | None) -> Installed:
        package, name = self._package, self._detail.id
        with ExitStack() as undo:
            with Library(self._folders).edit() as draft:
                names = self._names()
                if self._detail.runs and (names or self._carried(names)):
                    self._require_agreement(agreed, seen)
                earlier = self._receipts.find(name)
                receipt = (earlier or Receipt(detail=self._detail)).model_copy(
                    update={"detail": self._detail}, deep=True
                )
                placed = self._place_capabilities(names, receipt, draft)
                for agent in (agent for agent in package.agents if agent.name in names):
                    references = [Reference(id=placed[ref.id].id, kind=ref.kind) for ref in agent.references]
                    self._save(agent.equipped(references).named(names[agent.name]), receipt, undo)
                if names or placed:
                    self._receipts.put(name, receipt)
                    undo.callback(self._receipts.put, name, earlier)
            undo.pop_all()
        servers = ((one.id, draft.server(one.id)) for one in placed.values() if one.kind == "mcp")
        return Installed(
            id=name,
            manifest=package.manifest,
            installed_agents=list(names.values()),
            imported_caps=[capability.id for capability in placed.values()],
            skipped=[agent.name for agent in package.agents if agent.name not in names],
            renamed={old: new for old, new in names.items() if old != new},
            runs=self._detail.runs if names or placed else [],
            missing=[Blank(id=id, values=values) for id, server in servers if (values := blanks(server))],
            warnings=package.warnings,
        )

    def _names(self) -> dict[str, str]:
        """The name that each agent gets here. One that is skipped has none."""
        names, own = dict[str, str](), [agent.name for agent in self._package.agents]
        for name in own:
            is_taken = self._agents.exists(name)
            if self._on_conflict == "rename" and (is_taken or runtime_name(name) in runtime_names(self._folders)):
                names[name] = editing.free_name(name, self._agents, frozenset([*own, *names.values()]))
            elif is_taken and self._on_conflict == "cancel":
                raise editing.conflict(name)
            elif not is_taken or self._on_conflict == "overwrite":
                names[name] = check_name(name, self._folders)
        return names

    def _require_agreement(self, agreed: bool, seen: str | None) -> None:
        runs, name = self._package.detail(runtime_names(self._folders)).runs, self._detail.id
        digest = sha256(repr(runs).encode())
        if agreed and seen in (None, digest):
            return
        hint = "\n".join([f"In the package {name}:", *(f"  {one_line(line)}" for line in runs), "Install it?"])
        message = f"In this package, {'; '.join(runs)}. Add --yes to install it."
        raise ForedeckError(Code.MISSING_INPUT, message, field="yes", hint=hint, runs=runs, seen=digest)

    def _carried(self, names: dict[str, str]) -> list[Carried]:
        """Less what only a skipped agent has."""
        agents = self._package.agents
        wanted = {ref.id for agent in agents if agent.name in names for ref in agent.references}
        unwanted = {ref.id for agent in agents for ref in agent.references} - wanted
        return [one for id, one in self._package.carried.items() if id not in unwanted]

    def _place_capabilities(self, names: dict[str, str], receipt: Receipt, draft: Draft) -> dict[str, Capability]:
        shared = {id for id, using in users(self._folders, draft).items() if not set(using) <= set(names.values())}
        return {one.id: self._place(one, receipt, shared, draft) for one in self._carried(names)}

    def _place(self, one: Carried, receipt: Receipt, shared: set[str], draft: Draft) -> Capability:
        """Only what an earlier version of this package made, and no one else uses or has changed, is replaced."""
        name, content = one.entry.name, one.content
        namesakes = draft.namesakes(one.entry.kind, name)
        if isinstance(content, McpServer):
            if filled := next((held for held in namesakes if _is_filled_in(draft.server(held.id), content)), None):
                return filled
            content = content.model_copy(update={"enabled": content.enabled and not masked_parts(content)})
        if twin := draft.twin(name, content):
            return twin
        ours = (held for held in namesakes if receipt.capabilities.get(held.id) == held.checksum)
        if old := next((held for held in ours if held.id not in shared), None):
            placed = draft.put(old.name, content, replace=True, source="package", import_from=self._detail.id)
        else:
            placed = draft.put_beside(name, content, source="package", import_from=self._detail.id)
        receipt.capabilities[placed.id] = placed.checksum
        return placed

    def _save(self, agent: Agent, receipt: Receipt, undo: ExitStack) -> None:
        """An agent of the user's that is overwritten stays the user's, and so outlives an uninstall."""
        path = self._agents.path(agent.name)
        before = Path(path).read_bytes() if self._agents.exists(agent.name) else None
        saved = self._agents.save(agent, overwrite=before is not None)
        undo.callback(lambda: os.unlink(path) if before is None else write_atomically(path, before))
        if before is None or saved.uid in receipt.agents:
            receipt.agents[saved.uid] = self._receipts.checksum(agent.name)


def _is_filled_in(held: McpServer, offered: McpServer) -> bool:
    """Whether the library has this very server, with the secrets that the package lacks."""
    same = {"name": offered.name, "enabled": offered.enabled, "description": offered.description}
    return server_to_share(held).model_copy(update=same) == offered
