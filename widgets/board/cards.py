"""Lists of tasks: one column of cards, or every column in one list where there is no room for five."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rich.text import Text
from textual import events

from ...backend.model.board import Card
from ...backend.model.phrases import headline
from ...backend.model.safe_text import one_line
from ...backend.model.sessions import Session
from ..drawing.board_wording import task_badge, task_note
from ..drawing.lines import wrap
from ..drawing.wording import Badge, age, session_badge
from ..rows import Heading, RowList, spread
from ..session_list import needs_person

_PRIORITY_TONES = {"critical": "bad", "high": "attention"}
_LONGEST_TITLE = 200


class Seen(NamedTuple):
    """A task, with what its session and its worker are at."""

    card: Card
    session: Session | None = None
    is_deserted: bool = False
    """Its worker has died."""

    @property
    def needs_person(self) -> bool:
        is_under_way = self.card.status == "doing" and not self.is_deserted
        return is_under_way and self.session is not None and needs_person(self.session)

    @property
    def badge(self) -> Badge:
        if self.card.status == "doing" and self.is_deserted:
            return Badge("✗", "worker gone", "bad")
        if self.card.status == "doing" and self.session and session_badge(self.session).tone in ("attention", "bad"):
            return session_badge(self.session)
        return task_badge(self.card)

    @property
    def title(self) -> str:
        return one_line(headline(self.card.description, _LONGEST_TITLE))

    @property
    def note(self) -> str:
        """What its column does not say already."""
        card, badge = self.card, self.badge
        if card.status == "doing":
            activity = self.session.activity if self.session and not self.is_deserted else ""
            return " · ".join(filter(None, (badge.word * (badge.word != "doing"), task_note(card), activity)))
        return "" if card.in_column == "review" else task_note(card)

    def matches(self, typed: str) -> bool:
        card = self.card
        about = (card.id, card.description, card.role, card.priority, card.agent or "", card.in_column, self.badge.word)
        text = " ".join(about).casefold()
        return all(word in text for word in typed.casefold().split())


class CardList(RowList):
    ROW_HEIGHT = 4

    _seen: Mapping[str, Seen] = {}
    _title = Text()

    def entitle(self, title: Text) -> None:
        """Setting a title repaints the whole pane, even if it is the same."""
        if title != self._title:
            self.border_title = self._title = title

    def show(self, seen: Mapping[str, Seen], entries: Sequence[str | Heading]) -> None:
        self._seen = seen
        self.set_rows(entries)

    def point_in_view(self) -> None:
        """Without scrolling, since a click that brought the focus here has yet to land."""
        in_view = (key for key in self.keys if self._tops[key] >= self.scroll_offset.y)
        self.point_at(next(in_view, None))

    def on_click(self, event: events.Click) -> None:
        """One click chooses what the keys act on, and two open it."""
        if event.chain == 1:
            event.prevent_default()
            if (at := event.get_content_offset(self)) and isinstance(key := self._entry(at.y)[0], str):
                self.point_at(key)
                self.post_message(self.Moved(self, key))

    def draw(self, key: str, part: int, width: int) -> Text:
        seen = self._seen[key]
        room = max(width - self._named(seen, "").cell_len, 1)
        first = "".join(text for line in wrap([(seen.title, "")], room)[:1] for text, _ in line.runs)
        facts = spread(self._facts(seen.card), self._age(seen.card), width - 2)
        below = filter(None, (Text(seen.title.removeprefix(first).strip()), self._note(seen), facts))
        lines = [self._named(seen, first), *(Text("  ") + line for line in below)]
        return lines[part] if part < len(lines) else Text()

    def _named(self, seen: Seen, title: str) -> Text:
        badge, style = seen.badge, self.palette.style
        return Text.assemble((badge.mark, style(badge.tone)), " ", (one_line(seen.card.id), "bold"), " ", title)

    def _note(self, seen: Seen) -> Text:
        tone = seen.badge.tone if seen.badge.tone in ("attention", "bad") else "quiet"
        return Text.assemble((one_line(seen.note), self.palette.style(tone)))

    def _facts(self, card: Card) -> Text:
        style, is_open = self.palette.style, card.status != "done"
        priority = card.priority * (card.priority != "normal" and is_open)
        worker = f"@{card.agent}" if card.agent and card.status != "pending" else ""
        facts = ((priority, _PRIORITY_TONES.get(priority, "quiet")), (card.role, "quiet"), (worker, "quiet"))
        return Text(" ").join(Text(one_line(fact), style(tone)) for fact, tone in facts if fact)

    def _age(self, card: Card) -> Text:
        return Text(f"{age(card.updated_at):>3}", self.palette.style("quiet"))


class CardRows(CardList):
    """A line for each task. What is said about it takes no more than its share, so that the title can be read."""

    ROW_HEIGHT = 1

    def draw(self, key: str, part: int, width: int) -> Text:
        seen = self._seen[key]
        title, note, facts = self._named(seen, seen.title), self._note(seen), self._facts(seen.card)
        facts.truncate(width // 3, overflow="ellipsis")
        note.truncate(max(width // 4, width - title.cell_len - facts.cell_len - 9), overflow="ellipsis")
        return spread(title, Text("  ").join(filter(None, (note, facts, self._age(seen.card)))), width)
