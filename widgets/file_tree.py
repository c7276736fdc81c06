"""A workspace's files: a tree whose folders are read as they are opened, or the flat list that a filter gives."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from posixpath import dirname

from rich.cells import cell_len
from rich.text import Text
from textual.binding import Binding
from textual.message import Message

from ..backend.model.files import Entry
from ..backend.model.safe_text import one_line
from ..themes.palette import Palette
from .rows import RowList

TOP = ""


class FileTree(RowList):
    """A row's key is its path."""

    BINDINGS = [
        Binding("right,l", "unfold", "Open the folder", show=False, id="files.unfold"),
        Binding("left,h", "fold", "Fold, or go to the folder above", show=False, id="files.fold"),
    ]

    @dataclass
    class WantsFolder(Message):
        """Call `set_folder` with what is in it."""

        path: str

    def __init__(self, palette: Palette) -> None:
        super().__init__(palette)
        self.opened = {TOP}
        self._folders: dict[str, Sequence[Entry]] = {}
        self._shown: dict[str, Entry] = {}
        self._matches: Sequence[str] | None = None

    @property
    def entry(self) -> Entry | None:
        return self._shown.get(self.cursor or "")

    @property
    def is_filtered(self) -> bool:
        return self._matches is not None

    def reset(self) -> None:
        self.opened, self._folders, self._matches = {TOP}, {}, None
        self._arrange()

    def set_folder(self, path: str, entries: Sequence[Entry]) -> None:
        # Through a link, entries come under their real paths, which other rows may have too.
        names = ((entry, entry.id.rpartition("/")[2]) for entry in entries)
        self._folders[path] = [e.model_copy(update={"id": f"{path}/{name}" if path else name}) for e, name in names]
        self._arrange()

    def set_matches(self, paths: Sequence[str] | None) -> None:
        """None brings the tree back."""
        self._matches, self.cursor = paths, None if paths else self.cursor
        self._arrange()

    def reveal(self, path: str) -> None:
        """Open the folders above a path, which the owner must then read."""
        folder = path
        while folder := dirname(folder):
            self.opened.add(folder)

    def toggle(self, path: str) -> None:
        self.opened ^= {path}
        if path in self.opened:
            self.post_message(self.WantsFolder(path))
        self._arrange()

    def action_unfold(self) -> None:
        if (entry := self.entry) and entry.kind == "folder" and entry.id not in self.opened:
            self.toggle(entry.id)

    def action_fold(self) -> None:
        if self.cursor and self.cursor in self.opened:
            self.toggle(self.cursor)
        elif (above := dirname(self.cursor or "")) in self._shown:
            self.point_at(above)

    def draw(self, key: str, part: int, width: int) -> Text:
        entry, quiet = self._shown[key], self.palette.style("quiet")
        folder, _, name = one_line(key).rpartition("/")
        if self.is_filtered:
            return Text.assemble(name, (f"  {folder}", quiet))
        indent = " " * min(2 * key.count("/"), max(width - cell_len(name) - 2, width // 4))
        mark = "  " if entry.kind != "folder" else "▾ " if key in self.opened else "▸ "
        style = {"folder": "bold", "other": quiet}.get(entry.kind, "")
        return Text.assemble(
            indent, (mark, quiet), (name, style), (f" → {one_line(entry.link)}" if entry.link else "", quiet)
        )

    def _arrange(self) -> None:
        rows = self._under(TOP) if self._matches is None else (Entry(id=path, kind="file") for path in self._matches)
        self._shown = {entry.id: entry for entry in rows}
        self.empty = "No file matches." if self.is_filtered else "No files here." if TOP in self._folders else ""
        self.set_rows(list(self._shown))
        self.point_at(self.neighbour(0))

    def _under(self, folder: str) -> Iterator[Entry]:
        for entry in self._folders.get(folder, ()):
            yield entry
            if entry.kind == "folder" and entry.id in self.opened:
                yield from self._under(entry.id)
