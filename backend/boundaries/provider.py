"""An agent that is bound to a provider: what its runtime is given in order to run through it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from string import Template
from typing import Any, cast

from ..errors import Code, ForedeckError
from ..folders import Folders
from ..model.agents import Agent
from ..providers.store import Endpoint, Providers
from ..runtimes.catalogue import RUNTIMES, Runtime
from ..runtimes.launch import Launch
from ..runtimes.wirings import Wiring

_NO_KEY = "none"
"""For a provider that takes no key. Given none at all, a runtime would send the user's own."""


@dataclass(frozen=True)
class Wired:
    wiring: Wiring
    endpoint: Endpoint

    def applied(self, launch: Launch) -> Launch:
        env = {name: value for name, value in launch.env.items() if name not in (*self.wiring.unset, *self.wiring.env)}
        for name, value in self._filled(self.wiring.env).items():
            env[name] = value if isinstance(value, str) else json.dumps(value)
        return replace(launch, argv=(*launch.argv, *self._filled(self.wiring.args)), env=env)

    @property
    def interface_args(self) -> list[str]:
        return self._filled(self.wiring.interface_args)

    def _filled(self, template: Any) -> Any:
        if isinstance(template, Mapping):
            pairs = (map(self._filled, pair) for pair in cast("Mapping[str, Any]", template).items())
            return {key: value for key, value in pairs if value is not None}
        if isinstance(template, list | tuple):
            return [item for item in map(self._filled, cast("list[Any]", template)) if item is not None]
        endpoint = self.endpoint
        if "$model" in template and not endpoint.model:
            return None
        return Template(template).substitute(url=endpoint.base_url, key=endpoint.key or _NO_KEY, model=endpoint.model)


def wiring_for(agent: Agent, runtime: Runtime, folders: Folders, *, shared_home: bool) -> Wiring:
    """It needs no key, so it also serves a preview."""
    provider = Providers(folders).get(agent.provider or "")
    if not (wiring := runtime.wirings.get(provider.protocol)):
        able = [other.name for other in RUNTIMES.values() if provider.protocol in other.wirings]
        message = (
            f"{agent.name} runs through {provider.id}, whose {provider.protocol} protocol {runtime.name} cannot be "
            f"pointed at. These can: {', '.join(able)}."
        )
        raise _refusal(agent, runtime, message, field="runtime", runtimes=able)
    if shared_home:
        message = (
            f"{agent.name} runs through {provider.id} and needs no login. With --shared-home, your own settings could "
            "send its key elsewhere, or your login to it."
        )
        raise _refusal(agent, runtime, message, field="shared_home")
    return wiring


def wire(
    agent: Agent, launch: Launch, folders: Folders, model: str | None, *, shared_home: bool = False
) -> Wired | None:
    if not agent.provider:
        return None
    wiring = wiring_for(agent, launch.runtime, folders, shared_home=shared_home)
    endpoint = Providers(folders).endpoint(agent.provider, launch.env, model or agent.model)
    if wiring.needs_model and not endpoint.model:
        message = f"{launch.runtime.name} must be told which model of {agent.provider} to use. Pass --model."
        suggestion = f"foredeck agent edit {agent.name} --model MODEL"
        raise _refusal(agent, launch.runtime, message, field="model", suggested_command=suggestion)
    return Wired(wiring, endpoint)


def _refusal(agent: Agent, runtime: Runtime, message: str, **details: Any) -> ForedeckError:
    return ForedeckError(Code.RUNTIME_PLAN_FAILURE, message, agent=agent.name, runtime=runtime.name, **details)
