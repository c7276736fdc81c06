"""The Files tab: the workspace of the current session, as a tree beside a viewer."""

import asyncio
import os
from collections.abc import Sequence

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import Input

from ...backend.commands.completion import Complete
from ...backend.commands.files import Browse, ReadCode
from ...backend.errors import ForedeckError
from ...backend.model.events import Event, Notice, TurnEnded
from ...backend.model.safe_text import one_line
from ...widgets.bars import Hint
from ...widgets.dialogs.editors import LineEditor
from ...widgets.file_tree import TOP, FileTree
from ...widgets.file_viewer import FileViewer
from ...widgets.rows import RowList
from ..common.slash import mention_of
from . import creating
from .desk import Desk
from .tabs import Tab

_MATCHES = 100
_NO_FILE = "Choose a file to read it here."


class _Filter(LineEditor):
    BINDINGS = [Binding("up", "step(-1)", show=False), Binding("down", "step(1)", show=False)]

    def action_step(self, step: int) -> None:
        self.screen.query_one(FileTree).action_step(step)


class FilesTab(Tab):
    DEFAULT_CSS = """
    FilesTab {
        & > Vertical { width: 38; }
        & _Filter { display: none; }
        & FileTree { height: 1fr; }
        & FileViewer { border: round $border-blurred; border-subtitle-color: $text-muted; background: $background; }
        & FileViewer:blur { border-title-color: $foreground; }
        & FileViewer:focus { border: round $border; border-title-color: $border; border-title-style: bold; }
    }
    """
    BINDINGS = [
        Binding("slash", "filter", "Find a file", key_display="/", id="files.filter"),
        Binding("at", "mention", "Mention the file in the composer", key_display="@", id="files.mention"),
        Binding("r", "reload", "Read the files again", id="files.reload"),
    ]

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.files, self.viewer = FileTree(desk.window.palette), FileViewer(desk.window.palette)
        self.filter = _Filter(placeholder="Letters of a file's path")
        self._own_folder = creating.workspace(desk)
        self._workspace: str | None = None
        self._stale: set[str] = set()
        """Folders to read."""
        self._filtered_by = ""
        self._viewed: tuple[str, int] | None = None
        """The file that the viewer is to have, and from which line."""
        self._is_view_stale = self._is_submitted = False
        self._land_on: str | None = None
        self._wanted = asyncio.Event()

    def compose(self) -> ComposeResult:
        yield from (Vertical(self.filter, self.files), self.viewer)

    def on_mount(self) -> None:
        self.run_worker(self._keep_current)

    def enter(self) -> None:
        self._focus(self.files)
        self.redraw([])
        self.action_reload()

    def redraw(self, news: list[Event]) -> None:
        if not self.display:
            return
        session = self.desk.session
        if (workspace := session.workspace if session else self._own_folder) != self._workspace:
            self._workspace, self._viewed, self._filtered_by = workspace, None, ""
            self.files.border_title = Content(one_line(os.path.basename(workspace)) + "/")
            self.files.reset()
            self.viewer.show_remark(_NO_FILE)
            self.action_reload()
        elif any(isinstance(event, TurnEnded | Notice) for event in news):  # An undo comes as a notice.
            self.action_reload()

    def hints(self) -> Sequence[Hint | None]:
        hint = self.desk.keymap.hint
        if self.filter.has_focus:
            return [Hint("enter", "open"), hint("back", "clear")]
        own = (
            [hint("file.find", "find"), hint("file.line", "line")]
            if self.viewer.has_focus
            else [hint("list.open", "open"), hint("files.filter", "find a file")]
        )
        return [*own, hint("files.mention", "mention"), hint("back", "back")]

    def back(self) -> bool:
        if self.viewer.has_focus:
            self._focus(self.files)
        elif self.filter.display:
            self.filter.display, self.filter.value, self._land_on = False, "", self.files.cursor
            self.files.reveal(self._land_on or TOP)
            self._focus(self.files)
            self.action_reload()
        else:
            return False
        return True

    def action_filter(self) -> None:
        self.filter.display = True
        self._focus(self.filter)

    def action_mention(self) -> None:
        if path := self.viewer.file.id if self.viewer.has_focus and self.viewer.file else self.files.cursor:
            self.desk.write(mention_of(path) + " ")

    def action_reload(self) -> None:
        self._stale |= self.files.opened
        self._is_view_stale = True
        self._wanted.set()

    @on(Input.Changed)
    def _typed(self) -> None:
        self._wanted.set()

    @on(Input.Submitted)
    def _submitted(self) -> None:
        self._is_submitted = True
        self._wanted.set()

    @on(FileTree.WantsFolder)
    def _unfolded(self, message: FileTree.WantsFolder) -> None:
        self._stale.add(message.path)
        self._wanted.set()

    @on(FileViewer.WantsLine)
    def _went_to_line(self, message: FileViewer.WantsLine) -> None:
        self._view(message.path, message.line)

    @on(RowList.Moved)
    def _moved(self) -> None:
        if (entry := self.files.entry) and entry.kind != "folder":
            self._view(entry.id)

    @on(RowList.Chosen)
    def _chosen(self) -> None:
        if (entry := self.files.entry) and entry.kind == "folder":
            self.files.toggle(entry.id)
        elif entry:
            self._view(entry.id)
            self._focus(self.viewer)

    def _focus(self, widget: FileTree | FileViewer | LineEditor) -> None:
        self.set_class(widget is self.viewer, "-reading")
        self.screen.set_focus(widget)

    def _view(self, path: str, line: int = 1) -> None:
        self._viewed, self._is_view_stale = (path, line), True
        self._wanted.set()

    async def _keep_current(self) -> None:
        """One call at a time, always for what is wanted now, so that a held key does not pile calls up."""
        while True:
            await self._wanted.wait()
            self._wanted.clear()
            while self._stale:
                await self._read_folder(self._stale.pop())
            if (typed := self.filter.text.strip()) != self._filtered_by:
                await self._narrow(typed)
            if self._is_submitted and self._filtered_by == self.filter.text.strip():
                self._is_submitted = False
                self._chosen()
            if self._is_view_stale and self._viewed:
                self._is_view_stale = False
                await self._read_file(*self._viewed)

    async def _read_folder(self, folder: str) -> None:
        workspace = self._workspace
        try:
            entries = (await self.desk.backend.call(Browse(workspace=workspace, path=folder or "."))).items
        except ForedeckError as error:
            entries = []
            self.files.opened -= {folder} - {TOP}
            self.viewer.show_remark(error.message)
        if workspace == self._workspace:
            self.files.set_folder(folder, entries)

    async def _narrow(self, typed: str) -> None:
        self._filtered_by = typed
        if not typed:
            self.files.set_matches(None)
            return self.files.point_at(self._land_on if self._land_on in self.files.keys else self.files.cursor)
        asked = Complete(source="file", text=typed, workspace=self._workspace, limit=_MATCHES)
        try:
            self.files.set_matches([found.id for found in (await self.desk.backend.call(asked)).items])
        except ForedeckError as error:
            self.desk.complain(error)
        return self._moved()

    async def _read_file(self, path: str, line: int) -> None:
        try:
            file = await self.desk.backend.call(ReadCode(workspace=self._workspace, path=path, line=line))
        except ForedeckError as error:
            return self.viewer.show_remark(error.message, path)
        return self.viewer.show(file) if self._viewed else None


# Set here, since the tab names itself.
FilesTab.KEY_SECTIONS = {"Files": (FilesTab, FileTree), "File viewer": (FileViewer,)}
