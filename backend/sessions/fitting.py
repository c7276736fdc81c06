"""What a session's agent is started and opened with. It is worked out again at each start."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace

from ..acp.agent import Agent
from ..acp.transport import Json
from ..background import finish_in_thread
from ..boundaries.choosing import choose_again
from ..boundaries.start import Start, fit_out, lacks_transport
from ..caller import Caller
from ..errors import Code, ForedeckError
from ..model.agents import DriftPolicy
from ..model.library import McpServer
from ..model.server_variables import expanded
from ..runtimes.catalogue import Runtime
from ..runtimes.environment import environment_for
from ..runtimes.launch import Launch, find_program, login_command
from .identity import identity
from .journal import Journal


class Fitting:
    def __init__(self, journal: Journal) -> None:
        self.plain: Launch | None = None
        """The runtime alone, with no boundary and no provider's key."""
        self.start: Start | None = None
        self._journal = journal
        self._folders = journal.around.folders
        self._identity: dict[str, str] = {}
        self._said: dict[str, bool] = {}

    @property
    def env(self) -> Mapping[str, str]:
        """For the commands that Foredeck runs on the agent's behalf."""
        return {**(self.plain.env if self.plain else {}), **self._identity}

    async def renew(self, caller: Caller, drift: DriftPolicy | None = None) -> Launch:
        record, folders, plain = self._journal.record, self._folders, self.plain
        env = plain.env if plain else await environment_for(caller, record.home)

        def work() -> tuple[str, Launch, Start]:
            chosen = choose_again(record, folders, drift)
            launch = plain or chosen.plan(record.workspace, env, folders)
            self._journal.around.trust.require(record.workspace, record.home, launch.runtime)
            self._identity = identity(folders, record.id)
            known = replace(launch, env={**launch.env, **self._identity})
            return chosen.name, launch, fit_out(chosen, known, folders, has_servers=bool(record.servers))

        name, self.plain, self.start = await finish_in_thread(work)
        if name != record.agent:
            self._journal.update(agent=name)
        if not drift:
            self.note(self.start)
        return self.start.launch

    def note(self, start: Start) -> None:
        """What a person should know of it is said when the conversation opens, and once."""
        self._said = dict.fromkeys(start.remarks, False) | self._said

    async def opening(self, agent: Agent) -> Json:
        """The set-up's part of `session/new` and its like."""
        assert self.start
        servers, env = list[Json](), agent.connection.launch.env
        for own in self._journal.record.servers:
            command = self._identity["FOREDECK_HELPER_BIN"] if own.command == "foredeck" else own.command
            server = McpServer(name=own.name, command=command, args=own.args, env=self._identity | own.env)
            servers.append(_stdio(server, env))
        for server in (expanded(server, self.env) for server in self.start.servers):
            if server.transport == "stdio":
                servers.append(_stdio(server, env))
            elif agent.hello.offers("mcpCapabilities", server.transport):
                servers.append(await self._remote(server))
            else:
                self._said.setdefault(lacks_transport(agent.runtime, server.name), False)
        for remark in [remark for remark, is_said in self._said.items() if not is_said]:
            self._journal.notice("warning", remark)
            self._said[remark] = True
        if not (self.start.briefing and agent.offers("systemPrompt")):
            return {"mcpServers": servers}
        return {"mcpServers": servers, "systemPrompt": {"mode": "append", "content": [_text(self.start.briefing)]}}

    def ahead_of(self, prompt: str, agent: Agent) -> list[Json]:
        """The set-up, if this conversation has not had it. It never precedes a slash command, which must lead."""
        briefing, binding = self.start and self.start.briefing, self._journal.record.binding
        if not (briefing and binding) or agent.offers("systemPrompt") or prompt.startswith("/"):
            return []
        if (digest := hashlib.sha256(briefing.encode()).hexdigest()[:12]) == binding.briefed:
            return []
        self._journal.update(binding=binding.model_copy(update={"briefed": digest}))
        return [_text(briefing)]

    def forget_briefing(self) -> None:
        if (binding := self._journal.record.binding) and binding.briefed:
            self._journal.update(binding=binding.model_copy(update={"briefed": ""}))

    def explain(self, error: ForedeckError, runtime: Runtime) -> ForedeckError:
        """A missing login, with what to do about it; a crash, with whose it was."""
        if error.code == Code.RUNTIME_PROCESS_FAILURE:
            error.details.setdefault("agent", self._journal.record.agent)
        if error.code != Code.AUTH_REQUIRED:
            return error
        record, start = self._journal.record, self.start
        details = {**error.details, "agent_message": error.message}
        if start and start.wired:
            message = f"The provider of {record.agent} did not accept its key: {error.message}"
            suggestion = "foredeck config providers list"
            return ForedeckError(Code.PROVIDER_FAILED, message, **details, suggested_command=suggestion)
        if start and start.home_env:
            suggestion = f"{login_command(record.agent)} --runtime {runtime.name}"
            message = (
                f"{record.agent} has a home of its own for {runtime.name}, which needs a login once. "
                f"Run `{suggestion}`, or start it with --shared-home to use your own."
            )
            details |= {"agent": record.agent, "agent_runtime": record.program}
        else:
            suggestion, login = login_command(record.program), runtime.login
            message = f"{record.runtime} needs a login. Run `{suggestion}`" + (f", or {login}." if login else ".")
            details["agent"] = record.program
        return ForedeckError(Code.AUTH_REQUIRED, message, **details, suggested_command=suggestion)

    async def _remote(self, server: McpServer) -> Json:
        from ..servers.logins import Logins

        has_own = "authorization" in map(str.lower, server.headers)
        login = {} if has_own else await Logins(self._folders).headers(server.url, self.env)
        headers = _pairs(server.headers | login)
        return {"type": server.transport, "name": server.name, "url": server.url, "headers": headers}


def _stdio(server: McpServer, env: Mapping[str, str]) -> Json:
    command = server.command if "/" in server.command else find_program(server.command, {**env, **server.env})
    return {"name": server.name, "command": command or server.command, "args": server.args, "env": _pairs(server.env)}


def _pairs(values: Mapping[str, str]) -> list[Json]:
    return [{"name": name, "value": value} for name, value in values.items()]


def _text(text: str) -> Json:
    return {"type": "text", "text": text}
