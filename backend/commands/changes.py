"""Commands that show, take back and merge what an agent did to the files."""

from typing import Annotated

from pydantic import Field

from ..model.base import Model, Page
from ..model.changes import Reverted, TurnChanges
from .base import Command, Flag, Paging, SessionFlag, Spec

FilesFlag = Annotated[
    list[str], Flag("Only this file or folder, relative to the workspace. Repeat it for more.", "file")
]
PreviewFlag = Annotated[bool, Flag("Show what it would do, and do nothing.")]


class ListChanges(Command[Page[TurnChanges]], Paging):
    """Show what each turn changed in the workspace, by any means.

    It compares snapshots from before and after the turn, so edits made through a shell count too, and so do your own
    edits during the turn. Ignored files do not. What has been undone is left out.
    """

    spec = Spec("session changes", ("session changes", "session changes --turn 3 --json"), agents=True, short="diff")
    session: SessionFlag = None
    turn: Annotated[int | None, Flag("Only this turn."), Field(ge=1)] = None
    file: FilesFlag = []


class Undo(Command[Reverted]):
    """Take back a turn's changes, and keep what has been done to the files since.

    On a conflict it changes nothing and says where. A snapshot cannot tell who made a change, so a file that the turn's
    tool calls never named needs --yes. The agent is told with the next prompt, and `session redo` takes the undo back.
    """

    spec = Spec(
        "session undo",
        ("session undo --preview", "session undo --turn 3 --file auth.py --hunk 2"),
        writes=True,
        short="undo",
    )
    session: SessionFlag = None
    turn: Annotated[int | None, Flag("The turn. By default the latest that has changes left."), Field(ge=1)] = None
    file: FilesFlag = []
    hunk: Annotated[list[Annotated[int, Field(ge=1)]], Flag("Only this hunk of the one --file, from 1.")] = []
    preview: PreviewFlag = False
    yes: Annotated[bool, Flag("Also undo files that may not be the agent's work.")] = False


class Redo(Command[Reverted]):
    """Take back the latest undo."""

    spec = Spec("session redo", ("session redo", "session redo --file auth.py"), writes=True, short="redo")
    session: SessionFlag = None
    turn: Annotated[int | None, Flag("The latest undo of this turn."), Field(ge=1)] = None
    file: FilesFlag = []
    preview: PreviewFlag = False


class Merged(Model):
    session_id: str
    branch: str
    into: str
    commit: str = Field(description="What the branch that was merged into now points at.")
    files: list[str]


class MergeSession(Command[Merged]):
    """Commit the work in a session's worktree, and merge it into the checkout that it came from.

    On a conflict, or if your own uncommitted changes are in the way, the checkout is left as it was.
    """

    spec = Spec(
        "session merge", ("session merge", "session merge --message 'Fix the login'"), writes=True, short="merge"
    )
    session: SessionFlag = None
    message: Annotated[str | None, Flag("For the commit. By default the session's title."), Field(min_length=1)] = None
