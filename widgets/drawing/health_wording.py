"""The words for what `diagnose` finds, the same in every front end."""

from ...backend.model.diagnosis import BackendHealth, Diagnosis, Hint, Tally
from ...backend.model.safe_text import one_line
from .layout import Cell
from .wording import STATES, age, money, plural

ALL_WELL = "Nothing is stuck or failing."
_SUBJECTS = {"daemon": "", "conversation": "session", "mcp": "MCP server"}


def hint_subject(hint: Hint) -> str:
    return f"{_SUBJECTS.get(hint.subject, hint.subject)} {one_line(hint.label)}".strip()


def overview_facts(found: Diagnosis) -> list[tuple[str, Cell]]:
    states = ", ".join(f"{count:,} {STATES[state].word}" for state, count in found.conversations.items())
    spent = " + ".join(money(amount, currency) for currency, amount in found.spent_today.items())
    counts = ((name, _tally(tally)) for name, tally in tallies(found).items())
    return [*health_facts(found.health), ("sessions", states or "none"), *counts, ("spent today", spent)]


def tallies(found: Diagnosis) -> dict[str, Tally]:
    return {"providers": found.providers, "MCP servers": found.mcp, "jobs": found.cron, "teams": found.teams}


def health_facts(health: BackendHealth) -> list[tuple[str, Cell]]:
    up = (
        f"up {age(health.started_at)}, pid {health.pid}"
        if health.via == "daemon" and health.started_at
        else "no daemon"
    )
    state = f"{'✓' if health.status == 'ok' else '!'} {health.status} · {health.version} · {up}"
    room = f"{health.memory_bytes / 1e6:,.0f} MB of memory, {health.store_bytes / 1e6:,.1f} MB of store"
    return [
        ("Foredeck", (state, "green" if health.status == "ok" else "yellow")),
        ("uses", f"{room}, {plural(health.agents, 'running agent')}"),
    ]


def _tally(tally: Tally) -> Cell:
    notes = {"failing": tally.failing, "off": tally.total - tally.enabled}
    some = ", ".join(f"{count} {word}" for word, count in notes.items() if count)
    return (f"{tally.total} ({some})" if some else str(tally.total or "none"), "red" * bool(tally.failing))
