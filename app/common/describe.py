"""Each command's result in words, for a person."""

import shlex
from collections.abc import Callable, Sequence
from typing import Any

from rich.text import Text

from ...backend.commands import base, daemon, proposals, runtimes, sessions, settings, turns, watch
from ...backend.model.base import Model, Page
from ...backend.model.proposals import Proposal, Rule
from ...backend.model.sessions import AgentCommand, Option, Session, TurnResult
from ...backend.model.views import SessionSnapshot, StateSnapshot
from ...widgets.drawing.layout import Cell, badge, facts, lines, table
from ...widgets.drawing.plain import block_text, how_to_answer, proposal_text
from ...widgets.drawing.wording import age, meters, plural, proposal_badge, session_badge

_CHECK_MARKS = {"ok": ("✓", "green"), "warning": ("!", "yellow"), "error": ("✗", "red")}

_LISTS: dict[type[Model], tuple[str, Sequence[str], Callable[[Any], Sequence[Cell]]]] = {}
"""For each kind of item: what to say if there are none, the headings, and its row."""


def describe(command: base.AnyCommand, result: Model, width: int = 0) -> Text:
    if isinstance(result, Page):
        page: Page[Model] = result  # pyright: ignore[reportUnknownVariableType]
        listing = _listing(command.result_type().__pydantic_generic_metadata__["args"][0], page.items, width)
        more = f"{len(page.items)} of {page.total}; this is page {page.page}." if len(page.items) < page.total else None
        return lines([listing, more and Text(more, "dim")])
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
            waiting = ["", _listing(Proposal, result.proposals, width)] if result.proposals else []
            return lines(
                [_listing(Session, result.sessions, width), *waiting, "", Text(f"As of event {result.seq}.", "dim")]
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
        case runtimes.DoctorReport():
            rows = [
                (_CHECK_MARKS[c.status], c.id, c.message + (f" Fix: {c.fix}" if c.fix else "")) for c in result.checks
            ]
            return table((), rows)
        case daemon.DaemonStatus():
            return _daemon(result)
        case watch.Followed():
            return Text()
        case _:
            return _listing(type(result), [result], width)


def _listing(kind: type[Model], items: Sequence[Model], width: int) -> Text:
    nothing, headings, row = _LISTS[kind]
    return table(headings, map(row, items), width) if items else Text(nothing, "dim")


def _session_row(session: Session) -> Sequence[Cell]:
    state, title = badge(session_badge(session)), session.name or session.title or ""
    return (
        (session.id, "dim"),
        state,
        title,
        session.runtime,
        (age(session.active_at), "dim"),
        session.activity,
        (session.workspace, "dim"),
    )


def _proposal_row(proposal: Proposal) -> Sequence[Cell]:
    title = proposal.title + " (stale)" * proposal.stale
    return (
        str(proposal.id),
        badge(proposal_badge(proposal)),
        proposal.session_label,
        (age(proposal.created_at), "dim"),
        title,
    )


def _rule_row(rule: Rule) -> Sequence[Cell]:
    where = f"session {rule.session}" if rule.session else rule.project or "everywhere"
    effect = (rule.effect, "green" if rule.effect == "allow" else "red")
    return (rule.id, "dim"), effect, rule.kind or "", rule.command or "", rule.path or "", rule.tool or "", where


def _runtime_row(found: runtimes.RuntimeCheck) -> Sequence[Cell]:
    state = ("✓ ready", "green") if found.available else ("· missing", "dim")
    where = found.binary if found.source == "path" else found.title if found.source == "bundled" else None
    return (
        found.id,
        state,
        found.version or "",
        where or ("through npx" if found.available else found.install_command or ""),
    )


def _setting_row(setting: settings.Setting) -> Sequence[Cell]:
    value = f"{setting.value:g}" if isinstance(setting.value, float) else str(setting.value)
    return setting.id, (value, "dim" if setting.value == setting.default else "bold"), setting.description


def _option_row(option: Option) -> Sequence[Cell]:
    return option.id, (_value(option), "bold"), (", ".join(choice.id for choice in option.choices) or "on, off", "dim")


_LISTS.update(
    {
        Session: (
            "No sessions. Start one with `session create`.",
            ("ID", "STATE", "NAME", "AGENT", "AGE", "LAST", "WORKSPACE"),
            _session_row,
        ),
        Proposal: ("Nothing here.", ("ID", "STATUS", "SESSION", "AGE", "WHAT"), _proposal_row),
        Rule: ("No rules.", ("ID", "EFFECT", "KIND", "COMMAND", "PATH", "TOOL", "WHERE"), _rule_row),
        runtimes.RuntimeCheck: ("", ("RUNTIME", "STATE", "VERSION", "WHERE, OR HOW TO INSTALL"), _runtime_row),
        settings.Setting: ("", ("SETTING", "VALUE", "MEANING"), _setting_row),
        Option: ("The agent offers no options.", ("OPTION", "VALUE", "CHOICES"), _option_row),
        AgentCommand: (
            "The agent offers none.",
            ("NAME", "INPUT", "ABOUT"),
            lambda c: (c.id, (c.hint or "", "dim"), c.description),
        ),
        sessions.RemoteSession: (
            "The agent remembers none here.",
            ("ID", "UPDATED", "SESSION", "TITLE"),
            lambda s: (s.id, ((s.updated_at or "")[:16].replace("T", " "), "dim"), s.session_id or "", s.title or ""),
        ),
        watch.Candidate: ("", (), lambda candidate: (candidate.id, (candidate.help, "dim"))),
    }
)


def _session(session: Session) -> Text:
    return facts(
        [
            ("session", (" · ".join(filter(None, (session.id, session.name, session.title))), "bold")),
            ("state", badge(session_badge(session))),
            ("agent", " · ".join(filter(None, (session.runtime, session.model, session.mode)))),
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
    saved = [Text("Saved:", "dim"), _listing(Rule, decided.rules, 0)] if decided.rules else []
    return lines([heading, delivery.get(decided.delivery or ""), *saved])


def _value(option: Option) -> str:
    return option.value if isinstance(option.value, str) else "on" if option.value else "off"


def _option(option: Option, width: int) -> Text:
    rows = [
        (
            "●" if c.id == option.value else " ",
            (c.id, "bold" * (c.id == option.value)),
            (c.description or c.name, "dim"),
        )
        for c in option.choices
    ]
    return lines([f"{option.name}: {_value(option)}", table((), rows, width) if rows else None])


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
            ("log", status.log),
        ]
    )
