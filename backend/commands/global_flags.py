"""The flags that every command takes."""

from typing import Annotated, Literal

from ..model.base import Model
from .base import AgentFlag, Flag, Selector, SessionFlag, VaultFlag, WorkspaceFlag

Format = Literal["text", "json", "yaml", "toml"]


class GlobalFlags(Model):
    as_json: Annotated[bool, Flag("The same as --format json.", name="--json")] = False
    format: Annotated[Format | None, Flag("How to print the result.", letter="-f")] = None
    stream: Annotated[bool, Flag("Print events as they happen, then the result.")] = False
    stdin: Annotated[bool, Flag("Read the fields from one JSON object on stdin.")] = False
    agent: AgentFlag = None
    workspace: WorkspaceFlag = None
    session: SessionFlag = None
    vault: VaultFlag = None
    host: Annotated[str | None, Flag("Work on another machine, through ssh.", value="[USER@]HOST")] = None
    selector: Annotated[list[Selector], Flag("Override one key of the context for this call.", value="KEY=VALUE")] = []
    cwd: Annotated[str | None, Flag("Run as if started in this folder.", "path")] = None
    via: Annotated[Literal["daemon", "local"] | None, Flag("Use a daemon that is already running, or no daemon.")] = (
        None
    )
    ensure_daemon: Annotated[bool, Flag("With --via daemon, start it if need be.")] = False
    config_dir: Annotated[str | None, Flag("The folder of settings and rules.", "path")] = None
    data_dir: Annotated[str | None, Flag("The folder of the store.", "path")] = None
    state_dir: Annotated[str | None, Flag("The folder of runtime files.", "path")] = None
    cache_dir: Annotated[str | None, Flag("The folder of what can be fetched again.", "path")] = None
    log_dir: Annotated[str | None, Flag("The folder of logs.", "path")] = None
    help: Annotated[bool, Flag("Explain a command.", letter="-h")] = False
    version: Annotated[bool, Flag("Print the version.", letter="-V")] = False
