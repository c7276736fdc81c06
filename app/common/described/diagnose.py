import json
from collections.abc import Sequence
from typing import cast

from rich.text import Text

from ....backend.commands.base import AnyCommand
from ....backend.commands.diagnose import ListConversations, ListMessages
from ....backend.commands.table import for_people
from ....backend.model import diagnosis
from ....backend.model.base import Model, Page
from ....backend.model.diagnosis import BackendHealth, Conversation, Cost, Diagnosis, Hint, Message, Part
from ....backend.model.safe_text import one_line, visible
from ....widgets.drawing.health_wording import ALL_WELL, health_facts, hint_subject, overview_facts
from ....widgets.drawing.layout import Cell, badge, facts, lines, table
from ....widgets.drawing.wording import STATES, Badge, age, money, plural
from ..listings import Layout, laid_out
from . import configuration

STANDINGS = {
    "ok": Badge("✓", "ok", "good"),
    "failing": Badge("✗", "failing", "bad"),
    "unchecked": Badge("·", "untried", "quiet"),
    "off": Badge("·", "off", "quiet"),
}
_LEVELS = {"INFO": "dim", "WARNING": "yellow"}
_BAR = 24


def describe(command: AnyCommand, result: Model, width: int) -> Text | None:
    if isinstance(result, Page):
        page = cast("Page[Model]", result)
        more = Text(f"{len(page.items)} of {page.total}; --limit gives more.", "dim")
        return lines([_list(command, page.items, width), more if len(page.items) < page.total else None])
    match result:
        case Diagnosis():
            return lines([facts(overview_facts(result)), *(_hints(result.hints) or ["", ALL_WELL])])
        case BackendHealth():
            return lines(
                [facts([*health_facts(result), ("build", result.build), ("log", result.log)]), *_hints(result.hints)]
            )
        case Conversation():
            return _conversation(result)
        case diagnosis.ProvidersSummary() | diagnosis.ServersSummary() | diagnosis.JobsSummary():
            return lines([laid_out(_PARTS, result.items, width), *_hints(result.hints)])
        case diagnosis.TeamsSummary():
            members = [
                (
                    team.name,
                    member.id,
                    badge(STATES[member.state]) if member.state else ("· none", "dim"),
                    member.task or "",
                )
                for team in result.items
                for member in team.members
            ]
            listed = ["", table(("TEAM", "MEMBER", "SESSION", "TASK"), members, width)] if members else []
            return lines([laid_out(_PARTS, result.items, width), *listed, *_hints(result.hints)])
        case diagnosis.LogTail():
            return lines(map(_entry, result.entries)) or Text(f"Nothing of the kind in {result.path}.", "dim")
        case diagnosis.RawReply(truncated=True):
            return lines([result.body, Text(f"Cut: the whole reply has {result.bytes:,} bytes.", "dim")])
        case diagnosis.RawReply():
            return lines([json.dumps(result.body, indent=2, ensure_ascii=False)])
        case _:
            return configuration.describe(command, result, width)


def _list(command: AnyCommand, items: Sequence[Model], width: int) -> Text:
    if isinstance(command, ListMessages):
        return lines(map(_message, cast("Sequence[Message]", items))) or Text("Nothing of the kind.", "dim")
    if isinstance(command, ListConversations):
        hints = [hint for item in cast("Sequence[Conversation]", items) for hint in item.hints]
        return lines([laid_out(_CONVERSATIONS, items, width), *_hints(hints)])
    return _costs(cast("Sequence[Cost]", items), width)


def _hints(hints: Sequence[Hint]) -> list[Text | str]:
    found: list[Text | str] = []
    for hint in hints:
        found += ["", Text.assemble(("! ", "yellow"), (hint_subject(hint), "bold")), f"  {one_line(hint.message)}"]
        found += [Text(f"  {one_line(for_people(hint.suggested_command))}", "cyan")] if hint.suggested_command else []
    return found


def _conversation(found: Conversation) -> Text:
    about = facts(
        [
            ("session", (f"{found.id} · {found.label}", "bold")),
            ("state", badge(STATES[found.state])),
            ("agent", " · ".join(filter(None, (found.runtime, found.model)))),
            ("workspace", found.workspace),
            ("started by", found.origin),
            ("last", f"{age(found.active_at)} ago" + f" · {found.activity}" * bool(found.activity)),
            ("queued", plural(found.queued, "prompt") if found.queued else None),
            ("cost", money(found.cost, found.currency) if found.cost else None),
        ]
    )
    return lines([about, *(_hints(found.hints) or ["", "It is not stuck."])])


def _message(message: Message) -> Text:
    heading = f"{'✗ ' * message.is_error}turn {message.turn} {message.kind.replace('_', ' ')}: "
    return Text.assemble(
        (heading, "red" if message.is_error else "dim"), visible(message.text.rstrip()), "…" * message.truncated
    )


def _entry(entry: diagnosis.LogEntry) -> Text:
    level = (f"{entry.level:7} ", _LEVELS.get(entry.level, "red"))
    return Text.assemble((f"{entry.at[5:]} " if entry.at else "", "dim"), level, visible(entry.text))


def _costs(costs: Sequence[Cost], width: int) -> Text:
    if not costs:
        return Text("No agent has reported a cost in that time.", "dim")
    alike = {unit: [c.amount for c in costs if c.currency == unit] for unit in sorted({c.currency for c in costs})}
    most = {currency: max(amounts) or 1 for currency, amounts in alike.items()}
    rows: list[Sequence[Cell]] = [
        (str(c.day), c.agent, money(c.amount, c.currency), ("▇" * round(_BAR * c.amount / most[c.currency]), "cyan"))
        for c in costs
    ]
    rows += [(("total", "bold"), "", (money(sum(amounts), unit), "bold"), "") for unit, amounts in alike.items()]
    return table(("DAY", "AGENT", "COST", ""), rows, width)


def _conversation_row(found: Conversation) -> Sequence[Cell]:
    since = (age(found.active_at), "dim")
    return (found.id, "dim"), badge(STATES[found.state]), found.label, found.runtime, since, found.activity


def _part_row(part: Part) -> Sequence[Cell]:
    return (
        part.name,
        badge(STANDINGS[part.status]),
        f"{age(part.checked_at)} ago" if part.checked_at else "",
        part.detail,
    )


_CONVERSATIONS = Layout("None.", ("ID", "STATE", "NAME", "AGENT", "AGE", "LAST"), _conversation_row, ("LAST", "AGE"))
_PARTS = Layout("There are none.", ("NAME", "STATUS", "AS OF", "DETAIL"), _part_row)
