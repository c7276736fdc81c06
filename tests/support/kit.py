"""Skills, servers and packages for tests to work with."""

import hashlib
import json
import zipfile
from pathlib import Path

from foredeck.backend.library.store import Library
from foredeck.backend.model.library import McpServer


def write(path, text):
    (path := Path(path)).parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def skill(parent, name, body="Use tabs.", script=None):
    write(parent / name / "SKILL.md", f"---\nname: {name}\ndescription: About {name}\n---\n{body}\n")
    if script:
        write(parent / name / "bin" / "run.sh", script).chmod(0o755)
    return parent / name


def add_server(deck, name, **fields):
    with Library(deck.folders).edit() as draft:
        return draft.put_server(McpServer(name=name, **fields), replace=True)


def agent_file(deck, name):
    return Path(deck.folders.config, "agents", f"{name}.yaml")


def avm_package(path, *, skill_text="Be brief.\n", server=None, agent_lines="", extra=(), checksum=None):
    """As AVM lays one out. `extra` are further entries, each a name or a ZipInfo with its content."""
    payloads = [("skill", "brief", "capabilities/skill/brief/SKILL.md", skill_text)]
    if server:
        payload = json.dumps({"kind": "mcp", "name": "my db", **server})
        payloads.append(("mcp", "my db", "capabilities/mcp/my%20db/mcp.json", payload))
    manifest = 'schema_version: "1"\nname: helper\nversion: 0.0.0+20260501\ncreated_at: 2026-05-01T10:00:00.5Z\n'
    manifest += "agents:\n    - name: helper\n      path: agents/helper.yaml\ncapabilities:\n"
    agent = "identity:\n    name: helper\nruntimes:\n    - runtime: claude-code\n      default: true\n" + agent_lines
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for kind, name, where, content in payloads:
            digest = checksum or hashlib.sha256(content.encode()).hexdigest()
            manifest += f"    - kind: {kind}\n      name: {name}\n      source_id: cap_{kind}\n"
            manifest += f"      path: {where}\n      checksum: {digest}\n"
            agent += f"{'skills' if kind == 'skill' else 'mcp'}:\n    - id: cap_{kind}\n      kind: {kind}\n"
            archive.writestr(where, content)
        for name, content in (("manifest.yaml", manifest), ("agents/helper.yaml", agent), *extra):
            archive.writestr(name, content)
    return path


def failure(ran):
    """The error of a command that was run with --json."""
    assert ran.returncode != 0, ran.stdout
    return json.loads(ran.stdout)["error"]
