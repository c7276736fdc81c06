"""The forms that add and edit a provider or an MCP server. A stored secret never comes into one."""

import shlex
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, cast, get_args

from ...backend.commands.base import AnyCommand, build
from ...backend.commands.providers import CreateProvider, UpdateProvider
from ...backend.commands.servers import CreateServer, UpdateServer
from ...backend.errors import Code, ForedeckError
from ...backend.model.library import Transport
from ...backend.model.proposals import FormField
from ...backend.model.providers import Platform, Provider
from ...backend.model.servers import Server
from ...backend.model.sessions import Choice
from ..dialogs.form import FormDialog, Values
from ..drawing.connections import whereabouts

CarryOut = Callable[[AnyCommand], Awaitable[object]]
"""It is given the request. A ForedeckError from it shows in the form, which stays open."""

_UNSAID = "auto"


def provider_form(old: Provider | None, carry_out: CarryOut, models: Sequence[str] = ()) -> FormDialog:
    """`models` are suggested."""
    has_key = bool(old and old.key_source != "none")
    kept = f"Leave both empty to keep {old.api_key_env or 'the stored key'}." if old and has_key else None
    platforms = choices_of(*[_UNSAID] * (not old), *get_args(Platform))
    fields = [
        text_field("name", "Name", old and old.name, required=True),
        text_field("platform", "Platform", old.platform if old else _UNSAID, choices=platforms),
        text_field("base_url", "Base URL", old and old.base_url, None if old else "Empty for the platform's own."),
        text_field("api_key", "Key", None, secret=True),
        text_field("api_key_env", "Or variable", None, kept or "One that holds the key."),
        FormField(id="models", title="Models", type="array", default=old.models if old else None),
        *([FormField(id="forget", title="Remove key", type="boolean")] if has_key else []),
    ]

    async def submit(values: Values) -> None:
        given: dict[str, Any] = {name: value for name, value in values.items() if name != "forget"}
        if given.get("platform") == _UNSAID:
            del given["platform"]
        if values.get("forget"):
            given.setdefault("api_key", "")
        await carry_out(build(UpdateProvider, given | {"provider_id": old.id}) if old else build(CreateProvider, given))

    async def suggest(field: str, typed: str, _: Values) -> list[Choice]:
        return [Choice(id=name, name=name) for name in models if field == "models" and typed.lower() in name.lower()]

    return FormDialog(f"Edit {old.name}" if old else "Add a provider", fields, suggest=suggest, submit=submit)


def server_form(old: Server | None, carry_out: CarryOut) -> FormDialog:
    held = [*old.transport.env, *old.transport.headers] if old else []
    fields = [
        text_field("name", "Name", old and old.name, required=True),
        text_field("target", "Command or URL", old and whereabouts(old), required=True),
        text_field("type", "Type", _UNSAID, choices=choices_of(_UNSAID, *get_args(Transport))),
        text_field("description", "About", old and old.description),
        *(text_field(f"={name}", name, None, "Empty keeps the stored value.", secret=True) for name in held),
        text_field("new_name", "New secret", None, "The name of a variable, or for a URL of a header."),
        text_field("new_value", "Its value", None, secret=True),
        *([FormField(id="unset", title="Remove", type="array", choices=choices_of(*held))] if held else []),
    ]

    async def submit(values: Values) -> None:
        given: dict[str, Any] = {name: values[name] for name in ("name", "description", "unset") if name in values}
        target, secrets = str(values["target"]).strip(), _secrets(values)
        is_url = "://" in target.partition(" ")[0] or bool(old and target == old.transport.url)
        given |= {"url": target} if is_url else {"command": _words(target)}
        given |= {"headers" if is_url else "env": secrets} if secrets else {}
        given |= {} if values["type"] == _UNSAID else {"type": values["type"]}
        await carry_out(build(UpdateServer, given | {"server_id": old.id}) if old else build(CreateServer, given))

    return FormDialog(f"Edit {old.name}" if old else "Add an MCP server", fields, submit=submit)


def _secrets(values: Values) -> dict[str, str]:
    typed = cast("dict[str, str]", values)
    if ("new_name" in typed) != ("new_value" in typed):
        raise ForedeckError(Code.VALIDATION, "A new secret needs both a name and a value.")
    new = {typed["new_name"].strip(): typed["new_value"]} if "new_name" in typed else {}
    return {name[1:]: value for name, value in typed.items() if name.startswith("=")} | new


def _words(line: str) -> list[str]:
    try:
        return shlex.split(line)
    except ValueError:
        raise ForedeckError(Code.VALIDATION, "A quote in the command is not closed.") from None


def text_field(id: str, title: str, default: str | None, about: str | None = None, **more: Any) -> FormField:
    return FormField(id=id, title=title, type="string", default=default or None, description=about, **more)


def choices_of(*names: str) -> dict[str, str]:
    return {name: name for name in names}
