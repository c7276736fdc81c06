import os
import tempfile
from pathlib import Path

from ...backend.errors import Code, ForedeckError
from .desk import Desk


async def in_editor(desk: Desk, text: str, what: str) -> str:
    """The text as $EDITOR left it. `what` names it, in one word."""
    with tempfile.TemporaryDirectory(prefix="foredeck-") as folder:
        (path := Path(folder, f"{what}.md")).write_text(text, encoding="utf-8")
        await edit_file(desk, os.fspath(path), f", so the {what} is as it was")
        return path.read_text(encoding="utf-8-sig", errors="replace")


async def edit_file(desk: Desk, path: str, if_it_fails: str = "") -> None:
    env = desk.window.caller.env
    editor = env.get("VISUAL") or env.get("EDITOR") or "vi"
    # By convention the variable is a shell command, such as `code --wait`.
    if status := await desk.dialogs.run_on_terminal(["sh", "-c", f'{editor} "$1"', "sh", path], {}):
        raise ForedeckError(Code.IO_FAILURE, f"{editor} ended with {status}{if_it_fails}.")
