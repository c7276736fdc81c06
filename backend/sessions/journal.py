"""One session's part of the event log, and its record as of the last event."""

from collections.abc import Callable
from typing import Any

from ..model import events
from ..model.blocks import Level
from ..model.events import Event
from ..model.fold import fold_session
from ..model.proposals import FileDiff
from ..model.sessions import Session
from ..paths import shorten
from ..pulse import Pulse
from ..redaction import knows_secrets, scrub, scrub_data, stream_tail
from ..store.payloads import INLINE_LIMIT
from ..workspace.diffs import Edit, unified
from .surroundings import Surroundings
from .turn import Turn


class Journal:
    def __init__(self, record: Session, around: Surroundings, derive: Callable[[], dict[str, Any]]) -> None:
        """`derive` gives the fields of the record that follow from what is running."""
        self.record = record
        self.around = around
        self.turn: Turn | None = None
        self.changed = Pulse()
        self._derive = derive
        self._turn_number = record.turns
        self._closed = False
        self._tail = (-1, "")

    @property
    def next_block(self) -> int:
        return self.record.blocks

    def begin(self, turn: Turn) -> None:
        self.turn, self._turn_number = turn, turn.number

    def emit(self, event: Event, turn: int | None = None) -> None:
        """What comes between turns belongs to the turn before."""
        if not self._closed:
            event = self._scrubbed(event)
            logged = self.around.log.append(event, self.record.id, self._turn_number if turn is None else turn)
            self.record = fold_session(self.record, logged)

    def _scrubbed(self, event: Event) -> Event:
        if isinstance(event, events.TextAdded | events.ToolOutput):
            before = self._tail[1] if self._tail[0] == event.block else ""
            self._tail = event.block, stream_tail(before + event.text)
            text = scrub(event.text, before)
            return event if text is event.text else event.model_copy(update={"text": text})
        # The record is read back, to start the agent and to run its queue. The rest of it comes from scrubbed events.
        if isinstance(event, events.SessionUpdated) or not knows_secrets():
            return event
        clean = scrub_data(data := event.model_dump())
        return event if clean == data else type(event).model_validate(clean)

    def update(self, **changes: Any) -> None:
        """Log the record if it differs, by these changes or in what is derived."""
        before = self.record
        self.record = before.model_copy(update=changes)
        self.record = self.record.model_copy(update=self._derive())
        if self.record != before:
            self.emit(events.SessionUpdated(session=self.record))
        self.changed.notify()

    def notice(self, level: Level, text: str) -> None:
        self.emit(events.Notice(block=self.next_block, level=level, text=text[:INLINE_LIMIT]))

    def close(self) -> None:
        """The session is deleted. What its agent still sends must not bring it back."""
        self.emit(events.SessionDeleted())
        self._closed = True
        self.changed.notify()

    def file_changed(self, path: str) -> None:
        if self.turn:
            self.turn.files[self.shown(path)] = None

    def shown(self, path: str) -> str:
        return shorten(path, self.record.workspace)

    def diff_of(self, edit: Edit) -> FileDiff:
        patch, added, removed = unified(edit)
        payload = self.around.payloads.keep(self.record.id, patch)
        return FileDiff(
            path=self.shown(edit.path),
            patch=patch[:INLINE_LIMIT],
            added=added,
            removed=removed,
            created=not edit.old,
            payload=payload,
        )
