"""Commands about which program a runtime starts."""

from typing import Annotated, Literal

from pydantic import Field

from ..model.base import Change, Model, Page
from ..model.programs import Source, Variables, Word
from ..model.secrets import Redacted
from .base import Argument, Command, Flag, Paging, Spec
from .runtimes import RuntimeCheck

GROUPS = {
    "config agents": "Change runtimes, and add your own.",
    "config agents overrides": "Replace a runtime's program, arguments or variables.",
    "config agents custom": "Give any ACP program a runtime's name.",
}


class Overrides(Model):
    id: str
    agent_id: str
    command_override: str | None = None
    args_override: list[str] | None = None
    env_override: dict[str, Redacted] = {}
    warnings: list[str] = []


class RuntimeProgram(RuntimeCheck):
    agent_id: str
    command: str = ""
    args: list[str] = Field(default=[], description="With those that make it ask.")
    env: dict[str, Redacted] = Field(default={}, description="What it gets beside the caller's own variables.")
    overridden: list[Literal["command", "args", "env"]] = []
    made_to_ask: bool = Field(default=False, description="Whether Foredeck knows how to make it ask before it acts.")
    sessions: list[str] = Field(default=[], description="Those that are running it. A change reaches new ones.")
    warnings: list[str] = []


class ProgramCandidate(Model):
    id: str = Field(description="The program, or the package that npx would run.")
    runtime: str
    source: Source
    version: str | None = None
    selected: bool = Field(description="Whether it is the one that its runtime starts.")
    use: str = Field(description="A value for --agent that starts it.")


class Connection(Model):
    id: str = Field(description="The program.")
    name: str | None = None
    version: str | None = None
    protocol_version: int


_Runtime = Annotated[
    str | None,
    Flag("A runtime, or an agent that has one. By default the one that new sessions use.", "agent", from_context=True),
]
_Id = Annotated[str, Argument("The runtime's name.", "runtime")]
_COMMAND = Flag("The program: a path, or a name on PATH.", "path")
_ARGS = Flag("An argument of the program.")
_ENV = Flag("Variables for the program, by name. They replace those that were set.", secret=True)
_Command = Annotated[Word, Field(min_length=1)]


class ShowProgram(Command[RuntimeProgram]):
    """Show the program and arguments that a runtime starts."""

    spec = Spec("agent status", ("agent status", "agent status --agent codex"), agents=True)
    agent: _Runtime = None


class ListPrograms(Command[Page[ProgramCandidate]], Paging):
    """List the ACP programs on this machine, and which each runtime starts."""

    spec = Spec("agent candidates", ("agent candidates", "agent candidates --agent gemini"), agents=True)
    agent: Annotated[str | None, Flag("Only for this runtime, or this agent's.", "agent")] = None


class SetExecutable(Command[RuntimeProgram]):
    """Have a runtime start another program.

    It holds for every agent that runs on the runtime, which is still made to ask.
    """

    spec = Spec(
        "agent set-executable",
        ("agent set-executable ~/src/gemini/cli.js --agent gemini", "agent set-executable --reset --agent gemini"),
        writes=True,
        agents="ask",
    )
    executable: Annotated[_Command | None, Argument(_COMMAND.help, "path")] = None
    agent: _Runtime = None
    reset: Annotated[bool, Flag("Go back to its usual program.")] = False


class SetArguments(Command[RuntimeProgram]):
    """Replace the arguments of a runtime's program.

    Include those that put it in ACP mode. One that would stop it from asking is refused.
    """

    spec = Spec(
        "agent set-args",
        ("agent set-args --agent gemini -- --acp --debug", "agent set-args --reset --agent gemini"),
        writes=True,
        agents="ask",
    )
    args: Annotated[list[Word], Argument("All of them, after `--`.")] = []
    agent: _Runtime = None
    none: Annotated[bool, Flag("Give it no arguments.")] = False
    reset: Annotated[bool, Flag("Go back to its usual arguments.")] = False


class ListRuntimePrograms(Command[Page[RuntimeProgram]], Paging):
    """List the runtimes, each with its program."""

    spec = Spec("config agents list", ("config agents list",), agents=True)


class EnableRuntime(Command[Change[RuntimeProgram]]):
    """Switch a runtime on or off. No session starts on one that is off."""

    spec = Spec(
        "config agents enable",
        ("config agents enable qwen", "config agents enable qwen --off"),
        writes=True,
        agents="ask",
    )
    agent_id: _Id
    enabled: Annotated[bool, Flag("Whether it may start.")] = True
    off: Annotated[bool, Flag("The same as `enabled` being false.")] = False


class GetOverrides(Command[Overrides]):
    """Give what you have changed about a runtime."""

    spec = Spec("config agents overrides get", ("config agents overrides get codex",), agents=True)
    agent_id: _Id


class SetOverrides(Command[Change[Overrides]]):
    """Change a runtime's program, arguments or variables.

    A field that is left out stays, and a null puts one back. What would stop the runtime from asking is refused.
    """

    spec = Spec(
        "config agents overrides set",
        ("config agents overrides set codex --command-override /opt/codex/codex-acp",),
        writes=True,
        agents="ask",
    )
    agent_id: _Id
    command_override: Annotated[Word | None, _COMMAND] = None
    args_override: Annotated[list[Word] | None, _ARGS] = None
    env_override: Annotated[Variables | None, _ENV] = None


class CreateCustomRuntime(Command[Change[RuntimeProgram]]):
    """Add a runtime of your own."""

    spec = Spec(
        "config agents custom create",
        ("config agents custom create --name Goose --command goose --args acp",),
        writes=True,
        agents="ask",
    )
    name: Annotated[str, Flag("Its title. In small letters, with hyphens, it is the name."), Field(max_length=200)]
    command: Annotated[_Command, _COMMAND]
    args: Annotated[list[Word], _ARGS] = []
    env: Annotated[Variables, _ENV] = {}
    agent_id: Annotated[str | None, Flag("Another name for --agent.")] = None


class UpdateCustomRuntime(Command[Change[RuntimeProgram]]):
    """Change a runtime of your own. A field that is left out stays."""

    spec = Spec(
        "config agents custom update",
        ("config agents custom update goose --command /opt/goose/goose",),
        writes=True,
        agents="ask",
    )
    agent_id: _Id
    name: Annotated[str | None, Flag("Its title."), Field(max_length=200)] = None
    command: Annotated[_Command | None, _COMMAND] = None
    args: Annotated[list[Word] | None, _ARGS] = None
    env: Annotated[Variables | None, _ENV] = None


class DeleteCustomRuntime(Command[Change[RuntimeProgram]]):
    """Forget a runtime of your own. Its program stays."""

    spec = Spec("config agents custom delete", ("config agents custom delete goose",), writes=True, agents="ask")
    agent_id: _Id


class TryProgram(Command[Connection]):
    """Start a program, and see whether it answers as an ACP agent. Nothing is stored."""

    spec = Spec(
        "config agents custom try-connect",
        ("config agents custom try-connect --command goose --args acp",),
        agents="ask",
    )
    command: Annotated[_Command, _COMMAND]
    args: Annotated[list[Word], _ARGS] = []
    env: Annotated[Variables, _ENV] = {}
