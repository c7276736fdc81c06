"""A list of records as a table that stays readable on a narrow terminal."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from rich.cells import cell_len
from rich.text import Text

from ...backend.commands.runtimes import RuntimeCheck
from ...backend.commands.sessions import RemoteSession
from ...backend.commands.settings import Setting
from ...backend.commands.watch import Candidate
from ...backend.model.base import Model, Page
from ...backend.model.proposals import Proposal, Rule
from ...backend.model.sessions import AgentCommand, Option, Session
from ...widgets.drawing.layout import Cell, badge, lines, table
from ...widgets.drawing.wording import age, proposal_badge, session_badge

_READABLE = 24
"""A column is not cut below this many cells while another could be left out instead."""
_GAP = 2
_HOW = "WHERE, OR HOW TO INSTALL"


class Layout(NamedTuple):
    nothing: str
    headings: Sequence[str]
    row: Callable[[Any], Sequence[Cell]]
    spare: Sequence[str] = ()
    """The columns to leave out when there is no room, the least important first."""
    whole: str | None = None
    """A column that people copy from. Only the end of a line is then cut."""


def paged(layout: Layout, page: Page[Any], width: int) -> Text:
    more = f"{len(page.items)} of {page.total}; this is page {page.page}." if len(page.items) < page.total else None
    return lines([laid_out(layout, page.items, width), more and Text(more, "dim")])


def layout_of(kind: type[Model]) -> Layout:
    return _LAYOUTS[kind]


def listing(kind: type[Model], items: Sequence[Model], width: int) -> Text:
    return laid_out(_LAYOUTS[kind], items, width)


def laid_out(layout: Layout, items: Sequence[Model], width: int) -> Text:
    if not items:
        return Text(layout.nothing, "dim")
    columns = dict(zip(layout.headings, zip(*map(layout.row, items), strict=True), strict=True))
    if width and "WORKSPACE" in columns:
        columns["WORKSPACE"] = tuple((_tail(_text(cell)), "dim") for cell in columns["WORKSPACE"])
    for heading in layout.spare if width else ():
        if sum(_room(name, cells, name == layout.whole) for name, cells in columns.items()) - _GAP > width:
            del columns[heading]
    rows = table(list(columns), zip(*columns.values(), strict=True), 0 if layout.whole else width).split()
    for row in rows if width else ():
        row.truncate(width, overflow="ellipsis")
    return lines(rows)


def option_value(option: Option) -> str:
    return option.value if isinstance(option.value, str) else "on" if option.value else "off"


def _room(heading: str, cells: Sequence[Cell], whole: bool) -> int:
    widest = max(cell_len(_text(cell)) for cell in cells)
    return widest and max(widest if whole else min(widest, _READABLE), len(heading)) + _GAP


def _text(cell: Cell) -> str:
    return cell if isinstance(cell, str) else cell[0]


def _tail(path: str) -> str:
    """It is the end of a path that tells one workspace from another."""
    return path if len(path) <= _READABLE else "…" + path[1 - _READABLE :]


def _session(session: Session) -> Sequence[Cell]:
    state, title, since = badge(session_badge(session)), session.name or session.title or "", age(session.active_at)
    where = (session.workspace, "dim")
    return (session.id, "dim"), state, title, session.agent_label, (since, "dim"), session.activity, where


def _proposal(proposal: Proposal) -> Sequence[Cell]:
    title, since = "(stale) " * proposal.stale + proposal.title, age(proposal.created_at)
    return str(proposal.id), badge(proposal_badge(proposal)), proposal.session_label, (since, "dim"), title


def _rule(rule: Rule) -> Sequence[Cell]:
    where = f"session {rule.session}" if rule.session else rule.project or "everywhere"
    effect = (rule.effect, "green" if rule.effect == "allow" else "red")
    return (rule.id, "dim"), effect, rule.kind or "", rule.command or "", rule.path or "", rule.tool or "", where


def _runtime(found: RuntimeCheck) -> Sequence[Cell]:
    if found.available:
        where = found.title if found.source == "bundled" else found.binary or "through npx"
        return found.id, ("✓ ready", "green"), found.version or "", where
    if not found.enabled:
        return found.id, ("· off", "dim"), found.version or "", f"foredeck config agents enable {found.id}"
    if found.install_command and not found.binary:
        return found.id, ("· missing", "dim"), "", found.install_command
    return found.id, ("✗ faulty", "red"), found.version or "", " ".join(found.issues)


def _setting(setting: Setting) -> Sequence[Cell]:
    value = f"{setting.value:g}" if isinstance(setting.value, float) else str(setting.value)
    return setting.id, (value, "dim" if setting.value == setting.default else "bold"), setting.description


def _option(option: Option) -> Sequence[Cell]:
    choices = ", ".join(choice.id for choice in option.choices) or "on, off"
    return option.id, (option_value(option), "bold"), (choices, "dim")


def _command(command: AgentCommand) -> Sequence[Cell]:
    return command.id, (command.hint or "", "dim"), command.description


def _remote(session: RemoteSession) -> Sequence[Cell]:
    updated = (session.updated_at or "")[:16].replace("T", " ")
    return session.id, (updated, "dim"), session.session_id or "", session.title or ""


def _candidate(candidate: Candidate) -> Sequence[Cell]:
    return candidate.id, (candidate.help, "dim")


_LAYOUTS: dict[type[Model], Layout] = {
    Session: Layout(
        "No sessions. Start one with `session create`.",
        ("ID", "STATE", "NAME", "AGENT", "AGE", "LAST", "WORKSPACE"),
        _session,
        spare=("WORKSPACE", "LAST", "AGE", "AGENT"),
    ),
    Proposal: Layout("Nothing here.", ("ID", "STATUS", "SESSION", "AGE", "WHAT"), _proposal, ("AGE", "SESSION")),
    Rule: Layout("No rules.", ("ID", "EFFECT", "KIND", "COMMAND", "PATH", "TOOL", "WHERE"), _rule),
    RuntimeCheck: Layout("", ("RUNTIME", "STATE", "VERSION", _HOW), _runtime, ("VERSION",), whole=_HOW),
    Setting: Layout("", ("SETTING", "VALUE", "MEANING"), _setting, ("MEANING",)),
    Option: Layout("The agent offers no options.", ("OPTION", "VALUE", "CHOICES"), _option),
    AgentCommand: Layout("The agent offers none.", ("NAME", "INPUT", "ABOUT"), _command, ("INPUT",)),
    RemoteSession: Layout(
        "The agent remembers none here.",
        ("ID", "UPDATED", "SESSION", "TITLE"),
        _remote,
        ("UPDATED", "SESSION"),
        whole="ID",
    ),
    Candidate: Layout("", ("VALUE", "ABOUT"), _candidate),
}
