"""The agent's mode, model and other options as one list, whichever of ACP's three ways it offers them in."""

from collections.abc import Iterator

from ..acp import wire
from ..acp.agent import Agent
from ..errors import Code, ForedeckError
from ..model import events
from ..model.sessions import Choice, Option
from .journal import Journal

_BY_CATEGORY = ("mode", "model")


class Options:
    def __init__(self, journal: Journal) -> None:
        self.all: list[Option] = []
        self.settled = False
        """The agent is set up, so a change of mode or model from now on is one to keep through a restart."""
        self._journal = journal
        self._config: list[Option] = []
        self._older: dict[str, Option] = {}  # From `modes` and `models`. A config option of the category wins.

    def find(self, key: str) -> Option | None:
        """By id, or by category for "mode" and "model"."""
        by_category = [option for option in self.all if key in _BY_CATEGORY and option.category == key]
        return next(iter(by_category or [option for option in self.all if option.id == key]), None)

    def require(self, key: str) -> Option:
        if option := self.find(key):
            return option
        offered = [option.id for option in self.all]
        message = f"{self._journal.record.runtime} offers no {key} option. It has: {', '.join(offered) or 'none'}."
        raise ForedeckError(Code.OPTION_UNAVAILABLE, message, field=key, available=offered)

    def reset(self) -> None:
        self.settled, self._config, self._older = False, [], {}

    def absorb(self, state: wire.SessionState) -> None:
        if state.config_options is not None:
            known = (option for option in state.config_options if option.type in ("select", "boolean"))
            self._config = [_config_option(option) for option in known]
        if state.modes:
            self._older["mode"] = _older_option("mode", state.modes.current_mode_id, state.modes.available_modes)
        if state.models:
            self._older["model"] = _older_option("model", state.models.current_model_id, state.models.available_models)
        covered = {option.category for option in self._config}
        self._publish([*self._config, *(option for name, option in self._older.items() if name not in covered)])

    def note(self, key: str, value: str | bool) -> None:
        """The option has this value now."""
        if option := self.find(key):
            changed = option.model_copy(update={"value": value})
            self._config = [changed if other is option else other for other in self._config]
            self._older = {name: changed if other is option else other for name, other in self._older.items()}
            self._publish([changed if other is option else other for other in self.all])

    async def set(self, key: str, typed: str | bool, agent: Agent | None) -> Option:
        """With no agent running, the choice is kept for its next start."""
        option = self.require(key)
        key = next((name for name in _BY_CATEGORY if self.find(name) is option), option.id)
        value = _value(option, typed)
        if agent and value != option.value:
            await self._send(agent, option, value)
        else:
            self.note(key, value)
        if (option := self.require(key)).value != value:
            raise ForedeckError(Code.OPTION_UNAVAILABLE, f"The agent kept {key} at {option.value}.", field=key)
        self._journal.update(chosen={**self._journal.record.chosen, key: value})
        return option

    async def _send(self, agent: Agent, option: Option, value: str | bool) -> None:
        session_id = self._journal.record.remote_id
        if any(option is other for other in self._config):
            typed = {"type": "boolean"} if isinstance(value, bool) else {}
            method = "session/set_config_option"
            state = await agent.call_for(
                wire.SessionState, method, sessionId=session_id, configId=option.id, value=value, **typed
            )
            if state.config_options is not None:
                return self.absorb(state)
        else:
            await agent.call(f"session/set_{option.id}", sessionId=session_id, **{f"{option.id}Id": value})
        return self.note(option.id, value)

    def _publish(self, options: list[Option]) -> None:
        changed, self.all = options != self.all, options
        if changed:
            self._journal.emit(events.OptionsChanged(options=options))
        record = self._journal.record
        values = {name: str(option.value) for name in _BY_CATEGORY if (option := self.find(name))}
        kept = {name: value for name, value in values.items() if self.settled and value != getattr(record, name)}
        self._journal.update(**values, chosen={**record.chosen, **kept})


def _value(option: Option, typed: str | bool) -> str | bool:
    if typed == option.value:
        return typed
    if isinstance(option.value, bool):
        offered = {"true": True, "on": True, "false": False, "off": False}
    else:
        offered = {choice.name.casefold(): choice.id for choice in option.choices}
        offered |= {choice.id.casefold(): choice.id for choice in option.choices}
    if any(choice.id == typed for choice in option.choices):
        return typed
    if (value := offered.get(str(typed).casefold())) is not None:
        return value
    available = [choice.id for choice in option.choices] or ["true", "false"]
    message = f"{typed} is not offered as {option.name.lower()}. There is: {', '.join(available)}."
    raise ForedeckError(Code.OPTION_UNAVAILABLE, message, field=option.category or option.id, available=available)


def _choices(offered: list[wire.Named]) -> Iterator[Choice]:
    for item in offered:
        yield from _choices(item.options)
        if (value := next((v for v in (item.value, item.model_id, item.id) if v is not None), None)) is not None:
            yield Choice(id=value, name=item.name or value, description=item.description)


def _config_option(option: wire.ConfigOption) -> Option:
    return Option(
        id=option.id,
        name=option.name or option.id,
        description=option.description,
        category=option.category or (option.id if option.id in _BY_CATEGORY else None),
        value=bool(option.current_value) if option.type == "boolean" else str(option.current_value or ""),
        choices=list(_choices(option.options)),
    )


def _older_option(name: str, value: str, offered: list[wire.Named]) -> Option:
    return Option(id=name, name=name.capitalize(), category=name, value=value, choices=list(_choices(offered)))
