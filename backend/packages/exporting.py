"""From an agent to a package."""

import json
from urllib.parse import quote

from ..agents.document import data_of
from ..agents.store import Agents
from ..config.yaml_text import dump_yaml
from ..errors import Code, ForedeckError
from ..files import write_atomically
from ..folders import Folders
from ..library.skills import MAIN, File
from ..library.store import Library
from ..model.agents import Agent, Instructions, Reference
from ..model.base import now
from ..model.library import Capability, Kind, McpServer
from ..model.packages import Blank, Exported, Manifest, PackedAgent, PackedCapability
from ..providers.store import Providers
from ..redaction import scrub_data
from .archive import zipped
from .reading import MANIFEST, MOST_YAML_BYTES, sha256
from .secrets import blanks, runtime_to_share, server_to_share, skill_to_share


def export(name: str, path: str, kinds: set[Kind], folders: Folders) -> Exported:
    agent, library = (agents := Agents(folders)).get(name), Library(folders)
    Providers(folders).all()  # Reading them makes their keys known, and so masked.
    found = (library.read().get(ref.id, ref.kind) for ref in agent.references if ref.kind in kinds)
    capabilities = list({(one.kind, one.deliver_as): one for one in found}.values())
    files, entries, left_out = dict[str, File](), list[PackedCapability](), list[Blank]()
    for capability in capabilities:
        entry, own, taken = _packed(capability, library)
        entries.append(entry)
        files |= own
        left_out += [Blank(id=capability.id, values=taken)] if taken else []
    data = data_of(_portable(agent, capabilities, agents))
    definition, where = dump_yaml(masked := scrub_data(data)).encode(), f"agents/{name}.yaml"
    manifest = Manifest(
        schema_version="1",
        name=name,
        version=f"0.0.0+{now():%Y%m%d}",
        description=masked["identity"].get("description", ""),
        created_at=f"{now():%Y-%m-%dT%H:%M:%SZ}",
        agents=[PackedAgent(name=name, path=where, checksum=sha256(definition))],
        capabilities=entries,
    )
    listing = dump_yaml(manifest.model_dump(exclude_defaults=True)).encode()
    try:
        if len(listing) + len(definition) > MOST_YAML_BYTES:
            raise ValueError(f"its instructions are over {MOST_YAML_BYTES >> 20} MiB")
        write_atomically(path, zipped({MANIFEST: File(listing), where: File(definition), **files}), private=False)
    except ValueError as error:
        raise ForedeckError(Code.VALIDATION, f"{name} cannot be packed: {error}.", field="agent") from None
    warnings = ["Its provider is left out."] * bool(agent.provider)
    warnings += ["A secret in its instructions is masked."] * (masked != data)
    return Exported(id=name, manifest=manifest, path=path, left_out=left_out, warnings=warnings)


def _portable(agent: Agent, capabilities: list[Capability], agents: Agents) -> Agent:
    """The text of its files goes with it, since their paths mean nothing elsewhere."""
    given = agent.instructions
    texts = [given.inline, *(agents.instruction_file(agent, file) for file in given.files)]
    changes = {
        "instructions": Instructions(system=given.system, inline="\n\n".join(filter(None, texts))),
        "runtimes": [one.model_copy(update={"runtime": runtime_to_share(one.runtime)}) for one in agent.runtimes],
        "provider": None,
    }
    return agent.equipped([Reference(id=one.id, kind=one.kind) for one in capabilities]).model_copy(update=changes)


def _packed(capability: Capability, library: Library) -> tuple[PackedCapability, dict[str, File], list[str]]:
    name, content = capability.deliver_as, library.content(capability)
    folder = f"capabilities/{capability.kind}/{quote(name, safe='')}"
    if isinstance(content, McpServer):
        server = server_to_share(content)
        payload = {"kind": "mcp", **server.model_dump(mode="json", exclude_defaults=True), "name": name}
        main, whole, taken = "mcp.json", "", blanks(server)
        taken += (f"the setting {key}" for key in content.extra if key not in server.extra)
        files = {main: File(json.dumps(payload, indent=2).encode())}
    else:
        skill, taken = skill_to_share(content)
        main, whole, files = MAIN, skill.checksum, skill.files
    entry = PackedCapability(
        kind=capability.kind,
        name=name,
        source_id=capability.id,
        format=capability.format,
        path=f"{folder}/{main}",
        checksum=sha256(files[main].content),
        folder_checksum=whole,
    )
    return entry, {f"{folder}/{inner}": file for inner, file in files.items()}, taken
