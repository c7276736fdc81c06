"""Takes Foredeck's data off the machine, and nothing else. These calls block."""

import os
import shlex
import shutil
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path, PurePath

from ..commands.setup import Kept, Removable
from ..errors import ForedeckError
from ..folders import Folders
from ..model.phrases import some
from ..model.sessions import Worktree
from ..paths import shown
from ..workspace import worktrees
from ..workspace.git import Git
from .belongings import BELONGINGS, matches

_WORKTREES = "worktrees with nothing unmerged, and their branches"
_MOST_NAMED = 50


def take_stock(folders: Folders, env: Mapping[str, str]) -> tuple[list[Removable], list[Kept]]:
    going = {what: list(dict.fromkeys(matches(folders, patterns))) for what, patterns in BELONGINGS.items()}
    judged = {folder: _judge(folder, env) for folder in _worktree_folders(folders)}
    going[_WORKTREES] = [folder for folder, verdict in judged.items() if isinstance(verdict, Worktree)]
    kept = [verdict for verdict in judged.values() if isinstance(verdict, Kept)]
    known = {*judged, *(path for paths in going.values() for path in paths)}
    inner = {folder for folder in _our_folders(folders) if known.isdisjoint((folder, *folder.parents))}
    others = sorted(path for folder in inner for path in folder.glob("*") if path not in known and path not in inner)
    kept += [Kept(id=shown(str(path)), reason="Foredeck did not make it.") for path in others[:_MOST_NAMED]]
    return [Removable(id=what, paths=[shown(str(p)) for p in paths]) for what, paths in going.items() if paths], kept


def remove_all(folders: Folders, env: Mapping[str, str]) -> None:
    for folder in _worktree_folders(folders):
        # Judged only now: of two branches that hold the same commits, the second is then their last holder.
        if isinstance(worktree := _judge(folder, env), Worktree):
            worktrees.remove(worktree, env)
    for path in [path for patterns in BELONGINGS.values() for path in matches(folders, patterns)]:
        shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink(missing_ok=True)
    for folder in sorted(_our_folders(folders), reverse=True):
        with suppress(OSError):  # It holds something that is kept.
            folder.rmdir()


def how_to_remove_the_program() -> str:
    if Path(sys.prefix, "uv-receipt.toml").exists():
        return "uv tool uninstall foredeck"
    if Path(sys.prefix, "pipx_metadata.json").exists():
        return "pipx uninstall foredeck"
    return f"{shlex.quote(sys.executable)} -m pip uninstall foredeck"


def _worktree_folders(folders: Folders) -> list[Path]:
    return sorted(path for path in Path(worktrees.root_in(folders)).glob("*") if path.is_dir())


def _judge(folder: Path, env: Mapping[str, str]) -> Worktree | Kept:
    """Whatever cannot be shown to be safe to remove is kept."""
    git, name = Git(str(folder), env), shown(str(folder))
    try:
        if folder.is_symlink() or not (folder / ".git").is_file():
            return Kept(id=name, reason="It is not a worktree of Foredeck's.")
        if not (branch := git.text("branch", "--show-current")).startswith("foredeck/"):
            return Kept(id=name, reason="It is not on a branch of Foredeck's.")
        origin = os.path.realpath(folder / git.text("rev-parse", "--git-common-dir")).removesuffix("/.git")
        lost = worktrees.unsaved_work(
            worktree := Worktree(folder=str(folder), branch=branch, origin=origin, base=""), env
        )
    except (ForedeckError, OSError):
        return Kept(id=name, reason="git cannot say whether it holds unmerged work.")
    return Kept(id=name, reason=f"It holds work ({some(lost, 1)}).") if lost else worktree


def _our_folders(folders: Folders) -> set[Path]:
    """Those on the way to a belonging, whether or not they hold one now."""
    patterns = [PurePath(pattern) for patterns in BELONGINGS.values() for pattern in patterns]
    ways = {str(parent) for pattern in patterns for parent in pattern.parents if len(parent.parts) > 1}
    found = (path for path in matches(folders, ways) if path.is_dir() and not path.is_symlink())
    return {*found, *map(Path, folders)}
