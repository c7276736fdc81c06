"""What has been written and not sent, and the prompts that were sent. Several windows may share the file."""

import os
import threading
from collections.abc import Callable
from pathlib import Path

from pydantic import ValidationError

from ...backend.errors import Code, ForedeckError
from ...backend.files import require_lock, write_atomically
from ...backend.folders import Folders
from ...backend.model.base import Model
from ...backend.model.comments import Comment
from ..common.slash import has_secret

FORMAT_VERSION = 1
_REMEMBERED = 200
OF_A_TASK = "task "
"""Starts the key of comments that are on a task of the board, and so outlast any session."""


class Written(Model):
    format: int = FORMAT_VERSION
    drafts: dict[str, str] = {}
    """By session. The empty key is for a session that is yet to be made."""
    history: list[tuple[str, str]] = []
    """Each prompt, after its session."""
    comments: dict[str, list[Comment]] = {}
    """Those of a review that has not been sent, by session."""

    def with_comments(self, session_id: str, comments: list[Comment]) -> "Written":
        kept = {id: each for id, each in (self.comments | {session_id: comments}).items() if each}
        return self.model_copy(update={"comments": kept})

    def with_drafts(self, drafts: dict[str, str]) -> "Written":
        return self.model_copy(update={"drafts": {id: text for id, text in (self.drafts | drafts).items() if text}})

    def with_prompts(self, prompts: list[tuple[str, str]]) -> "Written":
        latest = {text: id for id, text in reversed([*self.history, *prompts])}
        return self.model_copy(update={"history": [(id, text) for text, id in latest.items()][:_REMEMBERED][::-1]})

    def without(self, is_gone: Callable[[str], bool]) -> "Written":
        drafts = {id: text for id, text in self.drafts.items() if not (id and is_gone(id))}
        history = [(id, text) for id, text in self.history if not (id and is_gone(id))]
        comments = {id: each for id, each in self.comments.items() if not is_gone(id)}
        return Written(drafts=drafts, history=history, comments=comments)


class WrittenFile:
    def __init__(self, folders: Folders) -> None:
        self.path = os.path.join(folders.state, "composer.json")

    def read(self) -> Written:
        try:
            written = Written.model_validate_json(Path(self.path).read_bytes())
        except FileNotFoundError:
            return Written()
        except ValidationError:
            message = f"{self.path} is damaged, so drafts are not being saved. Move it aside."
            raise ForedeckError(Code.CONFIG_INVALID, message, path=self.path) from None
        if written.format != FORMAT_VERSION:
            message = f"{self.path} is from a newer Foredeck, so drafts are not being saved."
            raise ForedeckError(Code.STORE_TOO_NEW, message, path=self.path)
        return written

    def update(self, change: Callable[[Written], Written]) -> None:
        with require_lock(self.path + ".lock", 2, self.path):
            if (after := change(before := self.read())) != before:
                write_atomically(self.path, after.model_dump_json().encode())


class Drafts:
    """This window's view of the file, and the changes that it has yet to save."""

    def __init__(self, folders: Folders) -> None:
        self.file = WrittenFile(folders)
        self.written = Written()
        self._drafts: dict[str, str] = {}
        self._prompts: list[tuple[str, str]] = []
        self._gone: set[str] = set()
        self._unsaved: list[Callable[[Written], Written]] = []
        self._writing = threading.Lock()

    def load(self, is_gone: Callable[[str], bool]) -> None:
        self.written = self.file.read()
        known = (*self.written.drafts, *dict(self.written.history), *self.written.comments)
        self.forget({id for id in known if id and not id.startswith(OF_A_TASK) and is_gone(id)})

    def get(self, session_id: str) -> str:
        return self.written.drafts.get(session_id, "")

    def put(self, session_id: str, text: str) -> None:
        text = "" if has_secret(text) else text
        if text != self.get(session_id):
            self._drafts[session_id] = text
            self.written = self.written.with_drafts({session_id: text})

    def remember(self, session_id: str, text: str) -> None:
        if not has_secret(text):
            self._prompts.append((session_id, text))
            self.written = self.written.with_prompts([(session_id, text)])

    def forget(self, session_ids: set[str]) -> None:
        self._gone |= session_ids
        self.written = self.written.without(session_ids.__contains__)

    def saving(self) -> Callable[[], None]:
        """What saves the changes so far. It may run in another thread."""
        drafts, prompts, gone = self._drafts, self._prompts, self._gone
        self._drafts, self._prompts, self._gone = {}, [], set()

        if drafts or prompts or gone:
            self._unsaved.append(lambda old: old.with_drafts(drafts).with_prompts(prompts).without(gone.__contains__))
        return self._save

    def _save(self) -> None:
        """In order, and also what an earlier save was cancelled before it came to."""
        with self._writing:
            while self._unsaved:
                self.file.update(self._unsaved.pop(0))
