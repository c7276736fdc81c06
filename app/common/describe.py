"""Each command's result in words, for a person."""

import shlex
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

from rich.text import Text

from ...backend.commands import (
    base,
    context,
    daemon,
    discovery,
    front_ends,
    proposals,
    sessions,
    turns,
    watch,
)
from ...backend.model.base import Model, Page
from ...backend.model.boundaries import RunPreview
from ...backend.model.context import Context
from ...backend.model.proposals import Proposal, Rule
from ...backend.model.sessions import Option, Session, TurnResult
from ...backend.model.views import SessionSnapshot, StateSnapshot
from ...widgets.drawing.layout import badge, facts, lines, table
from ...widgets.drawing.plain import block_text, how_to_answer, proposal_text
from ...widgets.drawing.wording import age, meters, plural, proposal_badge, session_badge
from .described import changes, files, history, terminals, trust
from .help import help_page
from .listings import layout_of, listing, option_value, paged


def describe(command: base.AnyCommand, result: Model, width: int = 0) -> Text:
    own = _own_forms("drift" if isinstance(result, RunPreview) else command.feature())
    for feature in (*own, changes, files, history, terminals, trust):
        if (text := feature.describe(command, result, width)) is not None:
            return text
    if isinstance(result, Page):
        page: Page[Model] = result  # pyright: ignore[reportUnknownVariableType]
        return paged(layout_of(command.result_type().__pydantic_generic_metadata__["args"][0]), page, width)
    match result:
        case base.Done():
            return lines([result.message])
        case Session():
            return _session(result)
        case SessionSnapshot():
            start = result.blocks[0].id if result.blocks else 0
            earlier = Text(f"… {plural(start, 'earlier block')}", "dim") if start else None
            return lines(
                [
                    _session(result.session),
                    *([""] if result.blocks else []),
                    earlier,
                    *map(block_text, result.blocks),
                ]
            )
        case StateSnapshot():
            waiting = ["", listing(Proposal, result.proposals, width)] if result.proposals else []
            return lines(
                [listing(Session, result.sessions, width), *waiting, "", Text(f"As of event {result.seq}.", "dim")]
            )
        case TurnResult():
            return lines([result.text])
        case turns.Prompted():
            return lines(
                [f"{'Joined' if result.steered else 'Queued as'} turn {result.turn} of session {result.session_id}."]
            )
        case turns.Waited():
            state = Text.assemble(badge(session_badge(result.session)))
            return lines([state, *map(_proposal, result.proposals), result.last_turn and result.last_turn.text])
        case Proposal():
            return _proposal(result)
        case proposals.Decided():
            return _decided(result)
        case Option():
            return _option(result, width)
        case sessions.Login():
            return _login(result, command, width)
        case daemon.DaemonStatus():
            return _daemon(result)
        case context.ActiveContext():
            return _context(result)
        case discovery.Help():
            return help_page(result.path, width)
        case discovery.CapabilityIndex():
            domains = [(domain.name, (domain.mode, "dim"), domain.description) for domain in result.domains]
            return table(("DOMAIN", "MODE", "ABOUT"), domains, width)
        case discovery.DomainContract():
            return table(("COMMAND", "DOES", "FOR", "FIELDS"), map(_contract, result.commands), width)
        case discovery.Paths():
            return facts((name.removesuffix("_dir"), path) for name, path in result if name.endswith("_dir"))
        case discovery.ShellScript():
            return Text(result.script.removesuffix("\n"))
        case front_ends.DemoWorkspace():
            return lines([result.workspace])
        case watch.Followed():
            return Text()
        case _:
            return listing(type(result), [result], width)


def _own_forms(feature: str) -> list[ModuleType]:
    name = f"{__package__}.described.{feature}"
    return [import_module(name)] if find_spec(name) else []


def _session(session: Session) -> Text:
    return facts(
        [
            ("session", (" · ".join(filter(None, (session.id, session.name, session.title))), "bold")),
            ("state", badge(session_badge(session))),
            (
                "agent",
                " · ".join(
                    filter(None, (session.binding and session.agent, session.runtime, session.model, session.mode))
                ),
            ),
            ("workspace", session.workspace),
            (
                "allows",
                f"{session.approve}; the rest {'waits for you' if session.unanswered == 'wait' else 'is rejected'}",
            ),
            ("used", " · ".join(meters(session))),
            *((f"queued {prompt.id}", prompt.text) for prompt in session.queue),
        ]
    )


def _proposal(proposal: Proposal) -> Text:
    return lines(
        [proposal_text(proposal), Text(how_to_answer(proposal), "dim") if proposal.status == "pending" else None]
    )


def _decided(decided: proposals.Decided) -> Text:
    proposal = decided.proposal
    delivery = {
        "applied": "Foredeck carried out your version itself.",
        "instructed": "The original was rejected, and your words go to the agent as its next instruction.",
    }
    heading = Text.assemble(badge(proposal_badge(proposal)), ": ", lines([proposal.title]))
    saved = [Text("Saved:", "dim"), listing(Rule, decided.rules, 0)] if decided.rules else []
    return lines([heading, delivery.get(decided.delivery or ""), *saved])


def _option(option: Option, width: int) -> Text:
    rows = [
        (
            "●" if c.id == option.value else " ",
            (c.id, "bold" * (c.id == option.value)),
            (c.description or c.name, "dim"),
        )
        for c in option.choices
    ]
    return lines([f"{option.name}: {option_value(option)}", table((), rows, width) if rows else None])


def _login(login: sessions.Login, command: base.AnyCommand, width: int) -> Text:
    if login.terminal:
        settings_ = [f"{name}={shlex.quote(value)}" for name, value in login.terminal.env.items()]
        return lines(["Run this in a terminal:", " ".join([*settings_, shlex.join(login.terminal.argv)])])
    if login.status != "choose":
        return lines([f"{login.runtime}: {login.status.replace('_', ' ')}."])
    rows = [(method.id, method.name, (method.description or "", "dim")) for method in login.methods]
    advice = f"Choose one: {command.spec.path} METHOD" if rows else f"{login.runtime} offers no login through Foredeck."
    return lines(
        [table(("METHOD", "NAME", "ABOUT"), rows, width) if rows else None, advice, login.hint and f"Or {login.hint}."]
    )


def _daemon(status: daemon.DaemonStatus) -> Text:
    if not (status.running and status.started_at):
        return Text("The daemon is not running. It starts when a command needs it.")
    return facts(
        [
            ("daemon", (f"● running for {age(status.started_at)}, pid {status.pid}", "green")),
            ("build", f"{status.build}" + " (outdated: run `foredeck daemon restart --when-idle`)" * status.outdated),
            ("agents", str(status.agents)),
            ("busy", ", ".join(status.busy)),
            ("socket", status.socket),
            ("tcp", status.tcp),
            ("token", status.token_file),
            ("log", status.log),
        ]
    )


def _context(active: context.ActiveContext) -> Text:
    def flat(values: Context) -> dict[str, str]:
        return values.model_dump(exclude={"selectors"}, exclude_none=True) | values.selectors

    saved, effective = flat(active.saved), flat(active.effective)
    rows = [("project", active.project, "")]
    for key in saved | effective:
        value = effective.get(key, "")
        note = "" if key not in saved else "saved" if saved[key] == value else f"in place of {saved[key]}"
        rows.append((key, value, note))
    return table((), [((key, "dim"), (value, "bold" * bool(note)), (note, "dim")) for key, value, note in rows])


def _contract(contract: discovery.Contract) -> tuple[str, ...]:
    effect = "destroys" if contract.destructive else "writes" if contract.writes else "reads"
    return contract.path, effect, "anyone" if contract.open_to_agents else "people", ", ".join(contract.stdin_fields)
