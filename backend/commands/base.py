"""How a command is declared. Flags, help, completion, slash commands and HTTP routes are all derived from this."""

import inspect
import json
from dataclasses import dataclass
from functools import cache, reduce
from types import UnionType
from typing import Annotated, Any, ClassVar, Generic, Literal, TypeVar, Union, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, GetJsonSchemaHandler, ValidationError
from pydantic.fields import FieldInfo

from ..errors import Code, ForedeckError
from ..model.base import Model, Page, T

Source = Literal[
    "agent",
    "session",
    "proposal",
    "rule",
    "model",
    "mode",
    "option",
    "command",
    "skill",
    "setting",
    "file",
    "path",
    "terminal",
    "forward",
    "runtime",
    "named_agent",
    "library_skill",
    "server",
    "package",
    "registry",
    "provider",
    "job",
    "task",
    "worker",
    "team",
]
"""Where the live values of a field come from."""


def json_domain(path: str) -> str | None:
    return top if (top := path.partition(" ")[0]) in ("config", "diagnose") else None


def in_domain(path: str, error: ForedeckError) -> ForedeckError:
    """In `config` and `diagnose`, bad input has codes of its own."""
    if not ((domain := json_domain(path)) and (ending := _DOMAIN_CODES.get(error.code))):
        return error
    return ForedeckError(Code(f"{domain.upper()}_{ending}"), error.message, **error.details)


_DOMAIN_CODES = {
    Code.VALIDATION: "PAYLOAD_INVALID",
    Code.MISSING_INPUT: "PAYLOAD_MISSING",
    Code.CONFIG_ENV_MISSING: "ENV_MISSING",
}

Place = Literal["store", "anywhere", "caller", "terminal"]
"""Where a command runs: beside the store (the daemon, or `--via local`); in the daemon if one is up, and else in the
caller; in the caller, with no daemon; or taking over the caller's process."""


@dataclass(frozen=True)
class Spec:
    path: str
    examples: tuple[str, ...]
    """Command lines, without the leading `foredeck`."""
    writes: bool = False
    agents: bool | Literal["ask"] = False
    """Whether an agent's process may call it. With `ask`, the call waits as a proposal until a person approves it."""
    runs: Place = "store"
    streams: bool = False
    reports_progress: bool = False
    """Whether what it streams is `Progress`, which the interactive front ends then show."""
    urgent: bool = False
    """Whether a busy daemon of another build still takes it."""
    short: str | None = None
    """What a person types for it, in a shell or after a slash. It prints text, whatever the path would."""
    format: Literal["text", "json", "yaml"] = "text"
    hidden: bool = False
    """For front ends; left out of help and completion."""
    escape_hatch: bool = False
    """It is for what no named command covers."""
    alias_of: str | None = None
    """The path of the same operation, which is the one that lists for people show."""

    @property
    def json_domain(self) -> str | None:
        """`config` and `diagnose` are for programs: they read JSON on stdin and print JSON, with no flag."""
        return json_domain(self.path)

    @property
    def usual_format(self) -> Literal["text", "json", "yaml"]:
        return "json" if self.json_domain else self.format

    @property
    def destructive(self) -> bool:
        """Whether it discards something of the user's. A command that does is named with one of these verbs."""
        return self.path.rpartition(" ")[2] in ("delete", "remove", "drop", "uninstall")


@dataclass(frozen=True)
class Flag:
    """Marks a field as `--its-name`."""

    help: str
    complete: Source | None = None
    secret: bool = False
    name: str | None = None
    """Where the flag cannot have the field's name."""
    letter: str | None = None
    """A short form, such as `-f`."""
    value: str | None = None
    """What help calls its value, where its type does not say enough."""
    from_context: bool = False
    """Whether the Active Context fills it in."""

    def __get_pydantic_json_schema__(self, schema: Any, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        return {**handler(schema), "description": self.help}


@dataclass(frozen=True)
class Argument(Flag):
    """Marks a field as positional."""

    words: bool = False
    """It takes all the remaining words as one text, and `-` reads it from stdin."""


R = TypeVar("R", bound=Model)


class Command(Model, Generic[R]):
    """A request whose result is an `R`. The docstring of a subclass is its help: a summary line, then the rest."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)
    spec: ClassVar[Spec]

    @classmethod
    def summary(cls) -> str:
        return cls.help_text().partition("\n")[0]

    @classmethod
    def help_text(cls) -> str:
        return inspect.cleandoc(cls.__doc__ or "")

    @classmethod
    def feature(cls) -> str:
        """The name of its module. Its handler and its human form are in modules of the same name."""
        return cls.__module__.rpartition(".")[2]

    def for_agents(self) -> bool | Literal["ask"]:
        """A command overrides this where it depends on the fields. To name a board is to choose where data goes."""
        board = str(getattr(self, "vault", None) or "")
        return self.spec.agents and ("ask" if "://" in board or (board and self.spec.writes) else self.spec.agents)

    def failure_in(self, result: R) -> ForedeckError | None:
        """A check overrides this: a screen shows what it found, and a command line must fail with it."""
        return None

    @classmethod
    def result_type(cls) -> type[R]:
        origins = (getattr(base, "__pydantic_generic_metadata__", None) for base in cls.__mro__)
        return next(meta["args"][0] for meta in origins if meta and meta["origin"] is Command)


AnyCommand = Command[Any]


@dataclass(frozen=True, eq=False)
class Parameter:
    """One field of a command, as a front end offers it."""

    name: str
    marker: Flag
    info: FieldInfo

    @property
    def positional(self) -> bool:
        return isinstance(self.marker, Argument)

    @property
    def words(self) -> bool:
        return isinstance(self.marker, Argument) and self.marker.words

    @property
    def required(self) -> bool:
        return self.info.is_required()

    @property
    def label(self) -> str:
        return self.name.upper() if self.positional else self.marker.name or "--" + self.name.replace("_", "-")

    @property
    def type(self) -> Any:
        """Its annotation, less `| None`."""
        members = [member for member in get_args(self.info.annotation) if member is not type(None)]
        return (
            reduce(lambda union, member: union | member, members)
            if type(None) in get_args(self.info.annotation)
            else self.info.annotation
        )

    @property
    def is_switch(self) -> bool:
        return self.type is bool

    @property
    def is_list(self) -> bool:
        return get_origin(self.type) is list

    @property
    def takes_json(self) -> bool:
        """Whether its value is an object, which is typed as JSON."""
        members = get_args(self.type) if get_origin(self.type) in (Union, UnionType) else (self.type,)
        return any(get_origin(m) is dict or (isinstance(m, type) and issubclass(m, BaseModel)) for m in members)

    @property
    def choices(self) -> tuple[str, ...]:
        return get_args(self.type) if get_origin(self.type) is Literal else ()


@cache
def parameters(command: type[Model]) -> tuple[Parameter, ...]:
    """Positional fields first, then flags, each in the order declared."""
    found = [
        Parameter(name, marker, info)
        for name, info in command.model_fields.items()
        for marker in info.metadata
        if isinstance(marker, Flag)
    ]
    return tuple(sorted(found, key=lambda parameter: not parameter.positional))


def build(command: type[T], fields: dict[str, Any]) -> T:
    """A request from untyped values, or an error that names the field. It never repeats a value: one may be secret."""
    offered = {parameter.name: parameter for parameter in parameters(command)}
    spec: Spec | None = getattr(command, "spec", None)
    suggestion = f"foredeck {spec.path} --help" if spec else "foredeck --help"

    def refusal(name: str, why: str) -> ForedeckError:
        label = offered[name].label if name in offered else name
        message = f"{label}: {why}." if name in command.model_fields else f"There is no field named {name!r}."
        return ForedeckError(Code.VALIDATION, message, field=name, suggested_command=suggestion)

    for name, value in fields.items():
        if not is_text(name + (written := json.dumps(value, ensure_ascii=False, default=str))):
            raise refusal(name.encode(errors="replace").decode(), "It is not UTF-8 text")
        if "\\u0000" in written and name in offered and offered[name].marker.complete in ("path", "agent"):
            raise refusal(name, "It cannot hold a NUL character")
        if name in offered and offered[name].takes_json and isinstance(value, str) and value.lstrip()[:1] in ("{", "["):
            try:
                fields = {**fields, name: json.loads(value)}
            except (ValueError, RecursionError) as error:
                raise refusal(name, f"It is not JSON: {error}") from None
    try:
        return command.model_validate(fields)
    except ValidationError as invalid:
        problem = invalid.errors()[0]
    problem["msg"] = problem["msg"].removeprefix("Value error, ")
    name = str(problem["loc"][0]) if problem["loc"] else ""
    if not (parameter := offered.get(name)):
        raise refusal(name, problem["msg"])
    if inner := ".".join(map(str, problem["loc"][1:])) * parameter.takes_json:
        raise refusal(name, f"{inner}: {problem['msg']}")
    if problem["type"] == "missing":
        hint = parameter.marker.help
        message = f"{parameter.label} is needed. {hint}"
        raise ForedeckError(Code.MISSING_INPUT, message, field=name, hint=hint, suggested_command=suggestion)
    raise refusal(name, f"It must be {parameter.marker.value}" if parameter.marker.value else problem["msg"])


def is_text(value: str) -> bool:
    """Bytes that are not UTF-8 reach Python as lone surrogates, which could be neither stored nor sent on."""
    return value.isascii() or value == value.encode(errors="replace").decode()


class Paging(Model):
    """For commands that return a list."""

    page: Annotated[int, Flag("Which page to return, from 1."), Field(ge=1)] = 1
    page_size: Annotated[int | None, Flag("Items on a page. By default there is one page."), Field(ge=1)] = None

    def paged(self, items: list[T]) -> Page[T]:
        size = self.page_size or len(items)
        shown = items[(self.page - 1) * size : self.page * size]
        return Page[Any](items=shown, total=len(items), page=self.page, page_size=self.page_size)


class Done(Model):
    """The result of a command that has nothing to return but what it did."""

    message: str


SESSION_IN_USE = Flag(
    "A session's id or name. By default the one in use, else the workspace's only live one.",
    "session",
    from_context=True,
)
"""An interactive front end fills this in with the session on its screen."""
SessionFlag = Annotated[str | None, SESSION_IN_USE]
AgentFlag = Annotated[
    str | None,
    Flag("An agent's or a runtime's name, or the command line of any ACP agent.", "agent", from_context=True),
]
WorkspaceFlag = Annotated[
    str | None, Flag("The folder that the agent works in. By default the current one.", "path", from_context=True)
]
VaultFlag = Annotated[
    str | None, Flag("The board: a folder, or a postgresql:// address. By default this project's own.", "path")
]
GitRemoteFlag = Annotated[
    str | None, Flag("Hand agents' branches over through this git remote.", name="--git-remote", value="NAME")
]
DownloadFlag = Annotated[bool, Flag("Allow a missing runtime to be downloaded through npx.")]
TrustFlag = Annotated[bool, Flag("Agree, unseen, to the workspace's own agent settings. See `workspace trust`.")]
TimeoutFlag = Annotated[float | None, Flag("Give up after this many seconds, with exit code 124."), Field(gt=0)]
Selector = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_.-]*=[^\n]*$")]
