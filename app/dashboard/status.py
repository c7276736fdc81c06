"""The top bar, the banner under it, and the keys at the bottom."""

from collections import Counter

from ...backend.model.events import Event
from ...backend.model.views import by_urgency
from ...widgets.bars import Fact, Hint
from ...widgets.drawing.wording import money, session_badge
from .desk import Desk
from .managing import is_in_turn, shows_a_turn
from .navigation import Navigation
from .tabs import SESSIONS, TABS


class Status:
    def __init__(self, desk: Desk, navigation: Navigation) -> None:
        self._desk = desk
        self._navigation = navigation
        self._hinted_for: object = None

    def redraw(self, news: list[Event]) -> None:
        desk, frame, hint = self._desk, self._desk.frame, self._desk.keymap.hint
        waiting = len(desk.proposals())
        names = (SESSIONS, *TABS)
        numbers = {name: tab.count for name, tab in desk.tabs.mounted.items()} | {"inbox": waiting}
        tabs = [
            Hint(next(iter(desk.keymap.keys(id)), ""), f"{name.title()} {numbers.get(name) or ''}".strip(), action=id)
            for name in names
            if (id := f"{name}_tab")
        ]
        lively = (session for session in desk.sessions.values() if session_badge(session).tone != "quiet")
        counts = [
            Fact(f"{badge.mark} {count}", badge.word.replace("needs", "need") if count > 1 else badge.word, badge.tone)
            for badge, count in Counter(map(session_badge, sorted(lively, key=by_urgency))).items()
        ]
        spent = " + ".join(money(cost, currency) for currency, cost in desk.feed.overview.spent_today.items() if cost)
        facts = counts + [Fact(spent, "today", "quiet")] * bool(spent)
        facts[:0] = [Fact(host, "", "bad" if desk.lost else "accent")] if (host := desk.window.opening.host) else []
        frame.top_bar.show(tabs, names.index(desk.tabs.name), facts)
        if desk.lost and desk.lost.details.get("stopped"):
            frame.alarm.show("✗ The daemon has been stopped. Nothing is lost.", "bad", hint("remedy", "start it"))
        elif desk.lost:
            frame.alarm.show(f"✗ Reconnecting; nothing is lost. {desk.lost.message}", "bad")
        elif desk.dialogs.held:
            frame.alarm.show(f"! {desk.dialogs.held[0][0]}", "attention", hint("next_waiting", "open"))
        elif steps := list(desk.underway.steps.values()):
            frame.alarm.show(steps[-1], "busy", None if shows_a_turn(desk) else hint("interrupt", "stop"))
        else:
            frame.alarm.show()
        self._show_keys(waiting)

    def _show_keys(self, waiting: int) -> None:
        desk, frame, hint, session = self._desk, self._desk.frame, self._desk.keymap.hint, self._desk.session
        busy, steers = bool(session and is_in_turn(session)), bool(session and session.can_steer)
        focused, navigation = frame.focused, self._navigation
        state = (focused, waiting, busy, steers, len(desk.sides), frame.maximized, frame.size, desk.keymap.chosen)
        has_tree = bool(session and session.worktree)
        of_tab = tab.hints() if (tab := desk.tabs.current) else None
        if (state := (*state, has_tree, of_tab, frame.is_taken())) == self._hinted_for:
            return None
        self._hinted_for = state
        if frame.is_taken():
            return frame.key_bar.show([each for each in of_tab or () if each])
        if of_tab is not None:
            own = list(of_tab)
        elif focused is frame.composer:
            own = [
                hint("interrupt", "cancel") if busy else None,
                hint("composer.steer", "steer") if busy and steers else None,
                hint("session_list", "sessions") if frame.has_class("-narrow") else None,
            ]
        elif focused is navigation.sidebar.list:
            named = ("filter", *["merge"] * has_tree, "rename", "split", "fork", "stop", "delete", "import")
            own = [hint("list.open", "open"), *(hint(f"sessions.{id}", id) for id in named)]
        else:
            active = (each for each in frame.active_bindings.values() if each.node is focused and each.binding.show)
            shown = {each.binding.id: each.binding.description.lower() for each in active if each.binding.id}
            own = [] if navigation.is_on_card else [hint(id, label) for id, label in shown.items()]
            own.append(hint("back", "back"))
        hints: list[Hint | None] = [
            hint("next_waiting", f"{waiting} waiting", "attention") if waiting else None,
            hint("zoom", "restore") if frame.maximized else None,
            *own,
            hint("other_side", "other side") if len(desk.sides) > 1 else None,
            hint("new_session", "new"),
            hint("palette", "commands"),
            hint("next_tab", "next tab"),
            None if waiting else hint("next_waiting", "next waiting"),
            hint("composer.newline", "new line") if focused is frame.composer else None,
            hint("session_list", "sessions") if focused is frame.composer and not frame.has_class("-narrow") else None,
            hint("quit", "quit"),
            hint("help", "help"),
        ]
        return frame.key_bar.show([each for each in hints if each])
