"""Help, capabilities and folders: all that can be said without a store."""

import os
from typing import Any, get_args

from pydantic import TypeAdapter

from ..adapter.selectors import SELECTORS
from ..build import VERSION
from ..commands.base import AnyCommand, Done, parameters
from ..commands.completion import Candidate
from ..commands.discovery import (
    CapabilityIndex,
    CompleteOffline,
    Contract,
    Domain,
    DomainContract,
    Help,
    Paths,
    Safety,
    ShellScript,
    ShowCapabilities,
    ShowCompletion,
    ShowHelp,
    ShowPaths,
)
from ..commands.manual import known_path, manual
from ..commands.shell_scripts import SCRIPTS
from ..commands.table import COMMANDS, children, under
from ..errors import Code, exit_code
from ..folders import Folders
from ..model.base import Change, Listing, Page
from ..model.settings import Settings
from .dispatch import Here, in_caller


@in_caller.of(ShowHelp)
async def show_help(request: ShowHelp, here: Here) -> Help:
    return manual(known_path(request.path))


@in_caller.of(ShowCapabilities)
async def capabilities(request: ShowCapabilities, here: Here) -> DomainContract | CapabilityIndex:
    if path := known_path(request.path):
        return DomainContract(**dict(_domain(path)), commands=[_contract(command) for command in under(path)])
    domains = [_domain(name) for name in children("")]
    return CapabilityIndex(
        version=VERSION,
        domains=domains,
        non_agent_subcommands=[domain.name for domain in domains if not domain.safety.open_to_agents],
        error_codes={code.value: exit_code(code) for code in Code},
    )


def _domain(path: str) -> Domain:
    specs = [command.spec for command in under(path)]
    return Domain(
        id=path,
        name=path,
        mode="read-write" if any(spec.writes or spec.runs == "terminal" for spec in specs) else "read-only",
        description=manual(path).summary,
        contract_command=f"foredeck capabilities {path}" if path in COMMANDS else f"foredeck {path} capabilities",
        safety=Safety(
            open_to_agents=[spec.path for spec in specs if spec.agents],
            people_only=[spec.path for spec in specs if not spec.agents],
            destructive=[spec.path for spec in specs if spec.destructive],
        ),
    )


def _contract(command: type[AnyCommand]) -> Contract:
    spec, described, result = command.spec, manual(command.spec.path), _data_schema(command)
    return Contract(
        id=spec.path,
        path=spec.path,
        description=described.description,
        input="none" if not command.model_fields else "stdin_json" if spec.json_domain else "arguments_or_stdin",
        stdin_fields=list(command.model_fields),
        selectors=[p.name for p in parameters(command) if p.marker.from_context or p.name in SELECTORS],
        writes=spec.writes,
        readback=spec.writes and command.result_type() is not Done,
        destructive=spec.destructive,
        redacted_fields=[p.name for p in parameters(command) if p.marker.secret or _redacts(result, p.name)],
        open_to_agents=bool(spec.agents),
        needs_approval=spec.agents == "ask",
        escape_hatch=spec.escape_hatch,
        alias_of=spec.alias_of,
        runs=spec.runs,
        streams=spec.streams,
        examples=described.examples,
        request_schema=command.model_json_schema(),
        result_schema=result,
    )


def _redacts(schema: dict[str, Any], field: str) -> bool:
    """Instructions are no secret, so a flag may carry them; but a result gives only their length."""
    records = (schema, *schema.get("$defs", {}).values())
    return any("#/$defs/Redacted" in str(record.get("properties", {}).get(field)) for record in records)


def _data_schema(command: type[AnyCommand]) -> dict[str, Any]:
    """The envelope holds a page's items, not the page."""
    result: Any = command.result_type()
    if not get_args(result) and issubclass(result, Listing):
        result = result.model_fields["items"].annotation
    elif not get_args(result) and issubclass(result, Change):
        result = result.model_fields["after"].annotation
    return TypeAdapter[Any](result).json_schema(mode="serialization")


@in_caller.of(ShowPaths)
async def paths(request: ShowPaths, here: Here) -> Paths:
    folders = here.folders
    return Paths(
        **{f"{name}_dir": path for name, path in folders._asdict().items()},
        daemon_dir=os.path.dirname(folders.daemon_file("daemon.pid")),
        scope="user_scoped_default" if folders == Folders.find({}) else "overridden",
        override_mechanisms=[*(f"--{name}-dir" for name in Folders._fields), *folders.as_env(), "FOREDECK_HOME"],
    )


@in_caller.of(ShowCompletion)
async def completion(request: ShowCompletion, here: Here) -> ShellScript:
    return ShellScript(shell=request.shell, script=SCRIPTS[request.shell])


@in_caller.of(CompleteOffline)
async def complete_offline(request: CompleteOffline, here: Here) -> Page[Candidate]:
    from ..runtimes.catalogue import RUNTIMES

    known = {
        "agent": {name: runtime.title for name, runtime in RUNTIMES.items()},
        "setting": {name: field.description or "" for name, field in Settings.model_fields.items()},
    }
    found = [Candidate(id=id, help=help) for id, help in known.get(request.source, {}).items()]
    return Page[Candidate](items=found, total=len(found))
