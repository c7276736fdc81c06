"""Commands by which a person, a script or a shell learns what Foredeck offers. None starts a daemon."""

from typing import Annotated, Any, Literal

from pydantic import Field

from ..model.base import Model, Page
from .base import Argument, Command, Place, Source, Spec
from .completion import Candidate

CommandPath = Annotated[str, Argument("A command or a group, such as `session prompt`.", words=True)]


class OptionHelp(Model):
    id: str = Field(description="The field's name, for --stdin.")
    usage: str
    description: str
    required: bool
    repeats: bool
    choices: list[str]
    default: str | float | int | None


class Entry(Model):
    id: str
    summary: str


class Help(Model):
    path: str
    summary: str
    synopsis: str
    description: str
    commands: list[Entry] = Field(description="What is under a group.")
    options: list[OptionHelp] = Field(description="A command's own, or at the top the global flags.")
    formats: list[str]
    default_format: str
    examples: list[str]
    exit_codes: dict[str, str]


class ShowHelp(Command[Help]):
    """Give a command's help as data; --help gives it as a page."""

    spec = Spec("help", ("help session prompt", "help run --json"), agents=True, runs="caller", format="yaml")
    path: CommandPath = ""


class Safety(Model):
    open_to_agents: list[str]
    people_only: list[str]
    destructive: list[str]


class Domain(Model):
    id: str
    name: str
    mode: Literal["read-only", "read-write"]
    description: str
    contract_command: str
    safety: Safety


class CapabilityIndex(Model):
    version: str
    domains: list[Domain] = Field(description="Each group, and each command that is in none.")
    non_agent_subcommands: list[str] = Field(description="The domains in which an agent may call nothing.")
    error_codes: dict[str, int] = Field(description="The exit code of each.")


class Contract(Model):
    id: str
    path: str
    description: str
    input: Literal["none", "arguments_or_stdin", "stdin_json"]
    stdin_fields: list[str]
    selectors: list[str] = Field(description="The fields that the Active Context fills in, or that take `current`.")
    writes: bool
    readback: bool = Field(description="Whether it is a write that returns the record as it then stands.")
    destructive: bool
    redacted_fields: list[str] = Field(description="The fields of the request that its result does not repeat.")
    open_to_agents: bool
    needs_approval: bool = Field(description="Whether an agent's call waits for a person.")
    escape_hatch: bool
    alias_of: str | None
    runs: Place
    streams: bool
    examples: list[str]
    request_schema: dict[str, Any]
    result_schema: dict[str, Any] = Field(description="Of the envelope's `data`.")


class DomainContract(Domain):
    commands: list[Contract]


class ShowCapabilities(Command[DomainContract | CapabilityIndex]):
    """Describe the commands for a program, with JSON Schemas.

    Alone it lists the domains. With a PATH it gives each command's contract, and so does `capabilities` after any
    group.
    """

    spec = Spec(
        "capabilities",
        ("capabilities", "session capabilities", "capabilities run"),
        agents=True,
        runs="caller",
        format="json",
    )
    path: CommandPath = ""


class Paths(Model):
    config_dir: str
    data_dir: str
    state_dir: str
    cache_dir: str
    log_dir: str
    daemon_dir: str = Field(description="The daemon's runtime files.")
    scope: Literal["user_scoped_default", "overridden"]
    override_mechanisms: list[str]


class ShowPaths(Command[Paths]):
    """Show the folders in which Foredeck keeps things."""

    spec = Spec("paths", ("paths", "paths --json"), agents=True, runs="caller")


class ShellScript(Model):
    shell: str
    script: str


class ShowCompletion(Command[ShellScript]):
    """Print the script that completes commands in a shell.

    Load it from the shell's start-up file: `source <(foredeck completion bash)`, the same for zsh after `compinit`,
    or `foredeck completion fish | source`. Sessions, proposals and models are offered while a daemon is running.
    """

    spec = Spec("completion", ("completion zsh",), agents=True, runs="caller")
    shell: Annotated[Literal["bash", "zsh", "fish"], Argument("The shell.")]


class CompleteOffline(Command[Page[Candidate]]):
    """Offer those values of a field that are known without a daemon."""

    spec = Spec("complete-offline", ("complete-offline agent",), agents=True, runs="caller", hidden=True)
    source: Annotated[Source, Argument("The kind of value.")]
