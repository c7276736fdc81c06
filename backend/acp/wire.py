"""What agents send, read leniently.

The SDK's models refuse a tool kind or an option kind that is newer than they are. These take any, and treat null as
absent, as real agents mean it.
"""

from typing import Any, cast

from pydantic import ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel

from ..model.base import Model
from .transport import Json


class Wire(Model):
    model_config = ConfigDict(alias_generator=to_camel, coerce_numbers_to_str=True, allow_inf_nan=False)
    meta: Json = Field(default={}, alias="_meta")

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, data: Any) -> Any:
        if isinstance(data, dict):
            return {key: value for key, value in cast("Json", data).items() if value is not None}
        return data


def dig(data: Any, *keys: str) -> Any:
    """The value at a path of keys, or None."""
    for key in keys:
        data = cast("Json", data).get(key) if isinstance(data, dict) else None
    return data


class AuthMethod(Wire):
    id: str
    name: str = ""
    description: str | None = None
    type: str = "agent"
    args: list[str] = []
    env: dict[str, str] = {}


class Initialized(Wire):
    protocol_version: int
    agent_capabilities: Json = {}
    agent_info: Json = {}
    auth_methods: list[AuthMethod] = []

    def offers(self, *capability: str) -> bool:
        return dig(self.agent_capabilities, *capability) not in (None, False)


class Named(Wire):
    """A mode, a model, a value of an option, or a group of such values."""

    id: str | None = None
    model_id: str | None = None
    value: str | None = None
    name: str = ""
    description: str | None = None
    options: list["Named"] = []


class ConfigOption(Wire):
    id: str
    name: str = ""
    description: str | None = None
    category: str | None = None
    type: str = "select"
    current_value: Any = None
    options: list[Named] = []


class Modes(Wire):
    current_mode_id: str = ""
    available_modes: list[Named] = []


class Models(Wire):
    current_model_id: str = ""
    available_models: list[Named] = []


class SessionState(Wire):
    """The reply to opening a session or setting an option, and a `config_option_update`."""

    session_id: str | None = None
    modes: Modes | None = None
    models: Models | None = None
    config_options: list[ConfigOption] | None = None


class Content(Wire):
    type: str = "text"
    text: str = ""
    name: str | None = None
    uri: str | None = None
    mime_type: str | None = None
    resource: Json = {}

    def as_text(self) -> str:
        if self.type == "text":
            return self.text
        if isinstance(text := self.resource.get("text"), str):
            return text
        return f"[{self.type}: {self.uri or self.name or self.resource.get('uri') or self.mime_type}]"


class Chunk(Wire):
    content: Content
    message_id: str | None = None


class ToolContent(Wire):
    type: str
    content: Content | None = None
    path: str | None = None
    old_text: str | None = None
    new_text: str = ""
    terminal_id: str | None = None


class Location(Wire):
    path: str


class ToolCallUpdate(Wire):
    tool_call_id: str
    title: str | None = None
    name: str | None = None
    kind: str | None = None
    status: str | None = None
    content: list[ToolContent] | None = None
    locations: list[Location] | None = None
    raw_input: Any = None
    raw_output: Any = None


class PermissionOption(Wire):
    option_id: str
    name: str = ""
    kind: str = ""


class PermissionRequest(Wire):
    tool_call: ToolCallUpdate
    options: list[PermissionOption] = []


class Elicitation(Wire):
    message: str = ""
    mode: str
    requested_schema: Json = {}
    url: str | None = None
    elicitation_id: str | None = None
    tool_call_id: str | None = None


class PlanEntry(Wire):
    content: str
    status: str = "pending"


class Plan(Wire):
    plan_id: str = ""
    entries: list[PlanEntry] = []
    content: str = ""


class AvailableCommand(Wire):
    name: str
    description: str = ""
    input: Json = {}


class AvailableCommands(Wire):
    available_commands: list[AvailableCommand]


class Cost(Wire):
    amount: float
    currency: str = "USD"


class UsageUpdate(Wire):
    used: int
    size: int
    cost: Cost | None = None


class Tokens(Wire):
    input_tokens: int | None = None
    output_tokens: int | None = None
    cached_read_tokens: int | None = None
    thought_tokens: int | None = None
    total_tokens: int | None = None


class Notice(Wire):
    severity: str = "info"
    title: str
    description: str | None = None


class Meter(Wire):
    meter_id: str
    label: str | None = None
    used_percent: float | None = None
    resets_at: str | None = None
    status: str | None = None


class Pool(Wire):
    pool_id: str
    label: str | None = None
    state: str | None = None
    meters: list[Meter] = []


class Quotas(Wire):
    pools: list[Pool]


class SessionInfo(Wire):
    session_id: str
    cwd: str | None = None
    title: str | None = None
    updated_at: str | None = None


class SessionList(Wire):
    sessions: list[SessionInfo] = []
    next_cursor: str | None = None
