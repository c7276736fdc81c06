"""Commands about the workspace's files. None reaches outside the workspace, and none is open to agents."""

from typing import Annotated

from pydantic import Field

from ..model.base import Model, Page
from ..model.files import CodeMatches, Copied, Entry, FileText
from .base import Argument, Command, Flag, Paging, SessionFlag, Spec

GROUPS = {
    "workspace": "Look through folders, make one, and trust a project's settings.",
    "code": "Read and search the workspace's files.",
    "file": "Copy files into and out of the workspace.",
}

OverwriteFlag = Annotated[bool, Flag("Replace the file if it exists.")]
_Folder = Annotated[str, Argument("A folder in the workspace. By default its top.")]
_File = Annotated[str, Argument("A file in the workspace.", "file")]


class InWorkspace(Model):
    workspace: Annotated[
        str | None,
        Flag("The workspace. By default that of --session, else the current one.", "path", from_context=True),
    ] = None
    session: SessionFlag = None


class Browse(Command[Page[Entry]], InWorkspace, Paging):
    """List what is in one folder of the workspace."""

    spec = Spec("workspace browse", ("workspace browse", "workspace browse src --all"))
    path: _Folder = "."
    all: Annotated[bool, Flag("Include what .gitignore hides.")] = False


class MakeFolder(Command[Entry], InWorkspace):
    """Make a folder in the workspace, and any that are missing above it."""

    spec = Spec("workspace mkdir", ("workspace mkdir docs/notes",), writes=True)
    path: Annotated[str, Argument("The new folder.")]


class ReadCode(Command[FileText], InWorkspace):
    """Print a text file of the workspace.

    It gives 100,000 lines or about 4 MB at most, and then says at which line to go on. Of a binary file it gives only
    the size.
    """

    spec = Spec("code read", ("code read src/auth.py", "code read src/auth.py --line 40 --lines 20"))
    path: _File
    line: Annotated[int, Flag("The first line, from 1."), Field(ge=1)] = 1
    lines: Annotated[int | None, Flag("The most lines to give."), Field(ge=1)] = None


class ListCode(Command[Page[Entry]], InWorkspace, Paging):
    """List the files under a folder, less those that .gitignore hides."""

    spec = Spec("code list", ("code list", "code list src --glob '*.py'"))
    path: _Folder = "."
    glob: Annotated[str | None, Flag("Only files whose name or path fits this pattern.")] = None
    page_size: Annotated[int | None, Flag("Items on a page."), Field(ge=1)] = 1000


class SearchCode(Command[CodeMatches], InWorkspace):
    """Search the text of the workspace's files.

    Files that .gitignore hides, binary files and files over 32 MB are left out.
    """

    spec = Spec("code search", ("code search 'decode(token)'", "code search --regex 'def (get|set)_' --path src"))
    text: Annotated[str, Argument("What to look for.", words=True), Field(min_length=1, max_length=10_000)]
    path: Annotated[str, Flag("Only this file or folder.", "file")] = "."
    regex: Annotated[bool, Flag("Take the text as a POSIX extended regular expression.")] = False
    ignore_case: Annotated[bool, Flag("Ignore letter case.", letter="-i")] = False
    limit: Annotated[int, Flag("The most lines to return."), Field(ge=1, le=100_000)] = 200


class Upload(Command[Copied], InWorkspace):
    """Copy a file into the workspace.

    With --host, SOURCE is on this machine.
    """

    spec = Spec("file upload", ("file upload ~/design.png", "file upload data.csv tests/ --overwrite"), writes=True)
    source: Annotated[str, Argument("The file to copy.", "path")]
    path: Annotated[str, Argument("A file or folder in the workspace. By default its top.")] = "."
    overwrite: OverwriteFlag = False


class Download(Command[Copied], InWorkspace):
    """Copy a file out of the workspace.

    With --host, TARGET is on this machine.
    """

    spec = Spec("file download", ("file download dist/app.zip ~/Downloads --session fix-login",), writes=True)
    path: _File
    target: Annotated[str, Argument("The file or folder to copy it to. By default the current one.", "path")] = "."
    overwrite: OverwriteFlag = False


class Located(Model):
    hex_path: str = Field(description="The bytes of its real path, which need not be UTF-8.")


class LocateFile(Command[Located], InWorkspace):
    """Say where a path of the workspace leads, for a copy from or to another machine."""

    spec = Spec("file locate", ("file locate dist/app.zip",), hidden=True)
    path: _File
    name: Annotated[str | None, Flag("The name of a file that is to be copied there.")] = None
