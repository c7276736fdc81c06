"""Failures that a person can put right by answering a question. The dashboard and the REPL ask by this one rule."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, Protocol

from rich.text import Text

from ...backend.adapter.base import Backend
from ...backend.commands.accounts import Authenticate, Login
from ...backend.commands.base import AnyCommand, Command, R
from ...backend.commands.changes import Undo
from ...backend.commands.proposals import ApproveProposal, RejectProposal
from ...backend.commands.server_logins import CheckServerLogin, LogInToServer
from ...backend.commands.trust import TrustWorkspace
from ...backend.errors import Code, ForedeckError
from ...backend.model.events import Event
from ...backend.model.servers import ServerLogin
from ...backend.model.sessions import Choice
from .agent_questions import DRIFT_CODES, pick_runtime, settle_drift
from .described.trust import powers
from .login import finished_login
from .progress import Underway


class Asker(Protocol):
    """How a front end puts a question. None or False means that the person backed out."""

    async def confirm(self, question: str) -> bool: ...
    async def choose(self, question: str, choices: Sequence[Choice]) -> str | None: ...
    async def review(self, question: str, text: Text, choices: Sequence[Choice]) -> str | None: ...
    def tell(self, news: str) -> None: ...
    async def ask_text(self, question: str) -> str | None: ...
    async def run_on_terminal(self, argv: Sequence[str], env: Mapping[str, str]) -> int: ...


async def call_asking(backend: Backend, command: Command[R], asker: Asker, underway: Underway | None = None) -> R:
    """The command's result, after any questions. If the person backs out of one, the failure behind it is raised."""
    command = command.model_copy(update=await _confirm_undo(backend, command, asker))
    while True:
        try:
            if underway and command.spec.reports_progress:
                return await underway.call(backend, command)
            return await _attempt(backend, command, asker)
        except ForedeckError as error:
            if (changes := await _remedy(backend, command, error, asker)) is None:
                raise
            command = command.model_copy(update=changes)


async def _attempt(backend: Backend, command: AnyCommand, asker: Asker) -> Any:
    if isinstance(command, LogInToServer) and not command.no_wait:
        return await _log_in_to_server(backend, command, asker)
    return await (_log_in(backend, command, asker) if isinstance(command, Authenticate) else backend.call(command))


async def _confirm_undo(backend: Backend, command: AnyCommand, asker: Asker) -> dict[str, Any]:
    """A person always sees what an undo will do before it is done."""
    if not isinstance(command, Undo) or command.yes or command.preview:
        return {}
    plan = await backend.call(command.model_copy(update={"preview": True}))
    only = f"Hunk {', '.join(map(str, command.hunk))} only. " * bool(command.hunk)
    if not await asker.confirm(f"{only}{plan.summary} Go ahead?"):
        raise ForedeckError(Code.CANCELLED, "Nothing was undone.")
    return {"turn": plan.turn, "yes": True}


async def _remedy(backend: Backend, command: AnyCommand, error: ForedeckError, asker: Asker) -> dict[str, Any] | None:
    """What to change in the command before it is tried again."""
    details, field = error.details, str(error.details.get("field"))
    if error.code == Code.AUTH_REQUIRED and "agent" in details and "turn" not in details:
        if isinstance(command, Authenticate):  # The login itself has failed; asking again would never end.
            return None
        workspace = getattr(command, "workspace", None)
        login = Authenticate(agent=details["agent"], runtime=details.get("agent_runtime"), workspace=workspace)
        return {} if (await call_asking(backend, login, asker)).status == "logged_in" else None
    if error.code == Code.WORKSPACE_UNTRUSTED and "turn" not in details:
        shown = await backend.call(TrustWorkspace(workspace=details["workspace"]))
        if not await asker.confirm(f"{powers(shown).plain}\nTrust them?"):
            return None
        await backend.call(TrustWorkspace(workspace=shown.workspace, yes=True, seen=shown.digest))
        return {}
    if error.code in DRIFT_CODES and "turn" not in details:
        return await settle_drift(backend, command, error, asker)
    if error.code == Code.RUNTIME_AMBIGUOUS and field == "runtime" and "agent" in details:
        return await pick_runtime(backend, command, error, asker)
    if field not in type(command).model_fields:
        return None
    answer: str | bool | None
    match error.code:
        case _ if field in ("yes", "force") and "hint" in details:
            answer = await asker.confirm(details["hint"] + " Go ahead?" * (field == "force"))
        case Code.FILE_EXISTS | Code.TEAM_CONFLICT | Code.MERGE_CONFLICT if field in ("overwrite", "send_back"):
            answer = await asker.confirm(details["hint"])
        case Code.RUNTIME_AMBIGUOUS:
            answer = await asker.choose("Which agent?", [Choice(id=name, name=name) for name in details["runtimes"]])
        case Code.SESSION_AMBIGUOUS:
            answer = await asker.choose(
                "Which session?",
                [Choice(id=s["id"], name=s["label"], description=s["id"]) for s in details["sessions"]],
            )
        case _ if "choices" in details:
            without_flags = error.message.partition(" --on-conflict")[0]
            question = "Which answer?" if error.code == Code.MISSING_INPUT else without_flags
            answer = await asker.choose(question, [Choice.model_validate(choice) for choice in details["choices"]])
        case Code.SESSION_CONFLICT | Code.AGENT_CONFLICT if field in ("name", "new"):
            answer = await asker.ask_text(f"{error.message} Another name:")
        case _:
            answer = None
    seen = {"seen": details["seen"]} if "seen" in details else {}  # The yes is to what was shown, and nothing else.
    return {field: answer, **seen} if answer else None


async def _log_in(backend: Backend, command: Authenticate, asker: Asker) -> Login:
    async def ask_about_links(events: list[Event]) -> None:
        for event in events:
            if event.type == "proposal_opened" and (link := event.proposal).kind == "link":
                question = "\n".join(filter(None, (link.title, link.detail, link.url, "Open that page. Go on?")))
                answer = ApproveProposal(id=link.id) if await asker.confirm(question) else RejectProposal(id=link.id)
                with suppress(ForedeckError):  # A visit to the page can answer it first.
                    await backend.call(answer)

    login = await backend.stream(command, ask_about_links)
    if login.status == "choose" and login.methods:
        methods = [Choice(id=method.id, name=method.name, description=method.description) for method in login.methods]
        if method := await asker.choose(f"Log in to {login.runtime}", methods):
            login = await backend.stream(command.model_copy(update={"method": method}), ask_about_links)
    if login.terminal:
        return finished_login(login, await asker.run_on_terminal(login.terminal.argv, login.terminal.env))
    return login


async def _log_in_to_server(backend: Backend, command: LogInToServer, asker: Asker) -> ServerLogin:
    """The login goes on in the browser whatever the answer is."""
    begun = await backend.call(command.model_copy(update={"no_wait": True}))
    waits = await asker.confirm(f"Open this page to log in:\n{begun.link}\nWait here until that is done?")
    return await backend.call(CheckServerLogin(server_url=command.server_url, wait=waits))
