"""Every session: those that need a person first, then the rest by workspace."""

import os
from collections.abc import Iterable, Mapping

from rich.text import Text

from ..backend.model.safe_text import one_line
from ..backend.model.sessions import Session
from ..backend.model.views import by_urgency
from .drawing.wording import age, session_badge
from .rows import Heading, RowList, spread

_NEEDED = "Waiting for you"
_ROOM_FOR_AGENT = 36


def needs_person(session: Session) -> bool:
    return session.state in ("needs_you", "needs_login", "crashed", "paused")


def matches(session: Session, typed: str) -> bool:
    about = (
        session.label,
        session.title,
        session.agent_label,
        session.runtime,
        session.home,
        _branch(session),
        session_badge(session).word,
    )
    text = " ".join(filter(None, about)).casefold()
    return all(word in text or word == session.id for word in typed.casefold().split())


class SessionList(RowList):
    ROW_HEIGHT = 2

    _sessions: Mapping[str, Session] = {}
    _groups: dict[str, str] = {}
    """The group that each session is listed in, in the order listed."""

    def show(self, sessions: Mapping[str, Session], wanted: str = "", *, hold: bool = False) -> None:
        """With `hold`, no row changes its place, and a new one comes last."""
        self._sessions = sessions
        shown = {id: session for id, session in sessions.items() if not wanted or matches(session, wanted)}
        held = {id: group for id, group in self._groups.items() if hold and id in shown}
        self._groups = held | _grouped(session for id, session in shown.items() if id not in held)
        names = _short_names({session.home for session in shown.values()})
        entries: list[str | Heading] = []
        above = None
        for id, group in self._groups.items():
            if group != above and len(names) > 1:
                entries.append(Heading(names.get(above := group, group)))
            entries.append(id)
        self.set_rows(entries)

    def draw(self, key: str, part: int, width: int) -> Text:
        if not (session := self._sessions.get(key)):
            return Text()
        badge, quiet = session_badge(session), self.palette.style("quiet")
        tone = self.palette.style(badge.tone)
        if part:
            state = Text.assemble(
                "  ", (badge.word, tone), (f" · {one_line(session.activity or session.runtime)}", quiet)
            )
            has_room = width >= _ROOM_FOR_AGENT and session.activity
            return spread(state, Text(one_line(session.agent_label[:10]) if has_room else "", quiet), width)
        name = Text.assemble((badge.mark, tone), " ", (one_line(session.label), "bold" * (key == self.cursor)))
        if branch := _branch(session):
            name.append(f" ⎇ {one_line(branch)}", quiet)
        return spread(name, Text(age(session.active_at), quiet), width)


def _branch(session: Session) -> str:
    return session.worktree.branch.removeprefix("foredeck/") if session.worktree else ""


def _grouped(sessions: Iterable[Session]) -> dict[str, str]:
    groups: dict[str, list[str]] = {}
    for session in sorted(sessions, key=by_urgency):
        groups.setdefault(_NEEDED if needs_person(session) else session.home, []).append(session.id)
    return {id: group for group, ids in groups.items() for id in ids}


def _short_names(folders: set[str]) -> dict[str, str]:
    """Each folder's own name, with its parent's where two are alike."""
    names = [os.path.basename(folder) for folder in folders]
    return {
        folder: "/".join(folder.split("/")[-2 if names.count(name) > 1 or not name else -1 :]) + "/" * bool(name)
        for folder, name in zip(folders, names, strict=True)
    }
