"""Behind the composer: drafts, history, completion, and sending."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, cast

from ...backend.commands.sessions import CreateSession
from ...backend.commands.turns import CancelTurn, PromptSession
from ...backend.errors import Code, ForedeckError
from ...backend.model.events import Event, SessionDeleted
from ...backend.model.phrases import headline
from ...widgets.completion_menu import Completion
from ..common import slash
from .creating import create, new_session
from .desk import Desk
from .drafts import Drafts
from .editor import in_editor
from .managing import shows_a_turn

if TYPE_CHECKING:
    from .terminals import TerminalsTab

_SAVE_SECONDS = 1


def _is_shell(text: str) -> bool:
    return text.startswith("!")


class Writing:
    def __init__(
        self, desk: Desk, run_slash: Callable[[str, slash.Place], Awaitable[None]], own: Mapping[str, str]
    ) -> None:
        """`own` are the dashboard's own slash commands, each with a line of help."""
        self._desk = desk
        self._composer = desk.frame.composer
        self._run_slash = run_slash
        self._own = own
        self._drafts = Drafts(desk.backend.folders)
        self._session_id: str | None = None
        """Whose draft is in the composer: empty for no session's, and None before anything is known."""
        self._addressee = ""
        self._unsaved = asyncio.Event()
        self._typed = asyncio.Event()
        self._outbox: list[tuple[str, str]] = []
        self.in_order = asyncio.Lock()
        """Held while a prompt goes out, and while the session for the first one is made."""
        try:
            self._drafts.load(lambda id: id not in desk.sessions and desk.window.opening.via != "local")
        except (ForedeckError, OSError) as error:
            desk.complain(ForedeckError.of(error))
        self._offer_history()

    def redraw(self, news: list[Event]) -> None:
        session = self._desk.session
        session_id = session.id if session else ""
        if session_id != self._session_id and (session or not self.in_order.locked()):
            self._change_draft(session_id)
        if gone := {event.session_id for event in news if isinstance(event, SessionDeleted)}:
            self._drafts.forget(gone)
            self._offer_history()
        addressee = (
            "" if not session else headline(session.label, 30) if len(self._desk.sides) > 1 else session.agent_label
        )
        if addressee != self._addressee:
            self._addressee = addressee
            self._composer.address(addressee)

    def changed(self) -> None:
        self._unsaved.set()
        self._typed.set()

    def submit(self, text: str, *, steer: bool = False) -> None:
        place = self._desk.place
        self._outbox.append(sending := (place.session or "", text))

        async def send() -> None:
            try:
                await self._send(place, text, steer=steer)
            except ForedeckError:
                if self._outbox and self._outbox[0] is sending:
                    self._hand_back(*self._outbox.pop(0))
                elif not (self._composer.text or self._desk.dialogs.backed_out):  # A command, to put right.
                    self._composer.load(text)
                raise

        self._desk.run(send)

    async def interrupt(self) -> None:
        desk, session = self._desk, self._desk.session
        if session and shows_a_turn(desk):
            await desk.call(CancelTurn(session=session.id))
        elif desk.underway.stop_latest():
            desk.window.notify("Stopped.")
        elif self._composer.text and self._composer.has_focus:
            self._composer.rewrite("")
        else:
            desk.window.notify(f"Nothing to cancel. {desk.keymap.name('quit')} quits.")

    async def use_editor(self) -> None:
        self._composer.rewrite((await in_editor(self._desk, self._composer.text, "prompt")).removesuffix("\n"))

    async def keep_completing(self) -> None:
        """One question at a time, about the latest text, so that no key ever waits for an answer."""
        while await self._typed.wait():
            self._typed.clear()
            typed, found = self._composer.before_cursor, list[slash.Suggestion]()
            if not (self._desk.lost or self._composer.is_recalling):
                with suppress(ForedeckError):
                    found = await slash.suggest(self._desk.backend, typed, self._desk.place, self._own)
            self._composer.offer(typed, [Completion(each.text, each.help, each.replaces) for each in found])

    async def keep_saved(self) -> None:
        """Soon after each change, since a window can be killed. It gives up at the first failure."""
        try:
            while await self._unsaved.wait():
                await asyncio.sleep(_SAVE_SECONDS)
                self._unsaved.clear()
                await asyncio.to_thread(self._saving())
        except (ForedeckError, OSError) as error:
            self._desk.complain(ForedeckError.of(error))

    def close(self) -> None:
        """What has not gone out yet becomes a draft again."""
        self._note_draft()
        for session_id, text in reversed(self._outbox):
            key = session_id or self._session_id or ""
            self._drafts.put(key, f"{text}\n{self._drafts.get(key)}".rstrip("\n"))
        with suppress(ForedeckError, OSError):
            self._drafts.saving()()

    async def _send(self, place: slash.Place, text: str, *, steer: bool) -> None:
        desk = self._desk
        async with self.in_order:
            place = place if place.session else desk.place
            session_id = place.session or ""
            if not (is_command := slash.is_slash(text) or _is_shell(text)):
                session_id = session_id or await self._first_session()
                request = PromptSession(session=session_id, text=text, no_wait=True, steer=steer, mentions=True)
                sent = await desk.call(request)
                if steer and not getattr(sent, "steered", False):
                    desk.window.notify("There was no turn that could be steered, so it was sent as a prompt.")
            self._outbox.pop(0)
            self._drafts.remember(session_id, text)
            self._offer_history()
        if _is_shell(text):
            terminals = cast("TerminalsTab", await desk.tabs.load("terminals"))
            await terminals.run_shell(text[1:].strip(), desk.sessions.get(session_id))
        elif is_command:
            await self._run_slash(text, place)

    async def _first_session(self) -> str:
        opening = self._desk.window.opening
        try:
            return (await create(self._desk, CreateSession(agent=opening.agent, workspace=opening.workspace))).id
        except ForedeckError as error:
            if error.code == Code.RUNTIME_MISSING:
                await new_session(self._desk)
            if not (session := self._desk.session) or session.turns:
                raise
            return session.id

    def _hand_back(self, session_id: str, text: str) -> None:
        if session_id in ("", self._session_id):
            self._composer.keep(text)
        else:
            self._drafts.put(session_id, f"{text}\n{self._drafts.get(session_id)}".rstrip("\n"))

    def _change_draft(self, session_id: str) -> None:
        """What was typed for no session goes with the first one that comes, and outlasts one that is deleted."""
        before, carried = self._session_id, self._composer.draft
        if before and (session_id or before in self._desk.sessions):
            self._drafts.put(before, carried if before in self._desk.sessions else "")
            self._composer.load(self._drafts.get(session_id))
        elif kept := self._drafts.get(session_id):
            self._composer.keep(kept)
        if before == "":
            self._drafts.put("", "")
        self._session_id = session_id

    def _note_draft(self) -> None:
        if self._session_id is not None or self._composer.draft:
            self._drafts.put(self._session_id or "", self._composer.draft)

    def _saving(self) -> Callable[[], None]:
        self._note_draft()
        return self._drafts.saving()

    def _offer_history(self) -> None:
        self._composer.past = [text for _, text in self._drafts.written.history]
        self._unsaved.set()
