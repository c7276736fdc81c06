"""What is allowed unasked. Rules come first and deny wins; then the session's level."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, Literal, get_args

from ..folders import Folders
from ..model.proposals import Rule, ToolKind
from ..model.sessions import Approve
from ..paths import is_within, shorten
from ..runtimes.catalogue import RUNTIMES
from . import patterns

READING = ("read", "search")
EDITING = ("edit", "delete", "move")

_LONGEST_PATH = 4096
_NOWHERE = "/dev/null/(a path that is too long)"

# What grants powers or runs by itself, at any depth.
_POWERFUL = {
    *(name for runtime in RUNTIMES.values() for name in runtime.project_settings),
    *(".git", ".gitconfig", ".githooks", ".husky", ".envrc", ".mcp.json", ".vscode", ".ssh"),
    *(".bashrc", ".bash_profile", ".profile", ".zshrc", ".zshenv", ".zprofile"),
}


@dataclass(frozen=True)
class Action:
    kind: str
    paths: tuple[str, ...] = ()
    """Absolute, with symlinks resolved."""
    named: tuple[str, ...] = ()
    """The same paths as the agent wrote them, made absolute."""
    command: str | None = None
    cwd: str | None = None
    tool: str | None = None

    @classmethod
    def on(cls, kind: str, paths: Iterable[str], workspace: str, **rest: Any) -> "Action":
        joined = list(dict.fromkeys(os.path.join(workspace, patterns.expanded(path)) for path in paths))
        real = dict.fromkeys(os.path.realpath(path) if len(path) <= _LONGEST_PATH else _NOWHERE for path in joined)
        return cls(kind, tuple(real), tuple(os.path.normpath(path) for path in joined), **rest)


@dataclass(frozen=True)
class Verdict:
    effect: Literal["allow", "deny"]
    rule: Rule | None = None


@dataclass(frozen=True)
class Policy:
    level: Approve
    rules: list[Rule]
    workspace: str
    own_folders: tuple[str, ...] = ()
    """Foredeck's, which hold these very rules."""
    is_worktree: bool = False
    """The workspace lies in one of them, and is the session's to change all the same."""

    def judge(self, action: Action) -> Verdict | None:
        """None means that a person must."""
        for rule in self.rules:
            if rule.effect == "deny" and self._denies(rule, action):
                return Verdict("deny", rule)
        if self.level == "all":
            return Verdict("allow")
        if action.kind == "switch_mode":
            return None
        if rule := self.allowing_rule(action):
            return Verdict("allow", rule)
        return Verdict("allow") if self._level_covers(action) else None

    def allowing_rule(self, action: Action) -> Rule | None:
        """Each path needs a rule, but not the same one."""
        fitting = [rule for rule in self.rules if rule.effect == "allow" and self._fits(rule, action)]
        if action.command is not None or not action.paths:
            return next((rule for rule in fitting if rule.path is None), None)
        covering = [next((rule for rule in fitting if self._covers(rule, action, path)), None) for path in action.paths]
        return covering[0] if all(covering) else None

    def is_ordinary(self, action: Action, path: str) -> bool:
        """Inside the workspace and, for a change, neither powerful nor a folder that could hold something powerful."""
        if not is_within(path, self.workspace):
            return False
        if action.kind in READING:
            return True
        return not (os.path.isdir(path) or any(map(self._is_powerful, (path, *action.named))))

    def like(self, action: Action) -> list[dict[str, Any]]:
        """The fields of the rules that would allow this action, and others of its sort, from now on."""
        if action.command is not None:
            return [{"command": patterns.literal(action.command)}]
        if action.kind not in READING + EDITING or not action.paths:
            kind = action.kind if action.kind in get_args(ToolKind) else None
            return [{"kind": kind, "tool": action.tool}] if action.tool and action.kind != "switch_mode" else []
        if all(self.is_ordinary(action, path) for path in action.paths):
            return [{"kind": action.kind}]
        return [{"kind": action.kind, "path": patterns.literal(shorten(path, self.workspace))} for path in action.paths]

    def _level_covers(self, action: Action) -> bool:
        if self.level == "none" or action.command is not None:
            return False
        if action.kind == "think":
            return not action.paths
        covered = READING + EDITING if self.level == "edits" else READING
        return action.kind in covered and bool(action.paths) and all(self.is_ordinary(action, p) for p in action.paths)

    def _fits(self, rule: Rule, action: Action) -> bool:
        """Everything but the paths."""
        if rule.kind not in (None, action.kind) or rule.tool not in (None, action.tool):
            return False
        if action.command is None:
            # Without a path, nothing shows that a read or an edit stays inside the workspace.
            return rule.command is None and bool(action.paths or rule.tool or action.kind not in READING + EDITING)
        if action.cwd and not is_within(action.cwd, self.workspace):
            return False
        if rule.command is None:
            return rule.kind == "execute" or rule.tool is not None
        return patterns.allows_command(rule.command, action.command)

    def _covers(self, rule: Rule, action: Action, path: str) -> bool:
        if rule.path is None:
            return self.is_ordinary(action, path)
        if not patterns.matches_path(rule.path, path, self.workspace):
            return False
        if action.kind in READING or not any(map(self._is_powerful, (path, *action.named))):
            return True
        return patterns.is_literal(rule.path) and not patterns.matches_path(
            rule.path, os.path.dirname(path), self.workspace
        )

    def _denies(self, rule: Rule, action: Action) -> bool:
        if rule.kind not in (None, action.kind) and not (rule.kind == "execute" and action.command is not None):
            return False
        if rule.tool not in (None, action.tool):
            return False
        if rule.command is not None and not (action.command and patterns.denies_command(rule.command, action.command)):
            return False
        if rule.path is None:
            return True
        words = patterns.loose_words(action.command or "")
        mentioned = (os.path.normpath(os.path.join(action.cwd or self.workspace, patterns.expanded(w))) for w in words)
        paths = (*action.paths, *action.named, *mentioned)
        return any(patterns.matches_path(rule.path, path, self.workspace, any_case=True) for path in paths)

    def _is_powerful(self, path: str) -> bool:
        is_lent = self.is_worktree and is_within(path, self.workspace)
        if not is_lent and any(is_within(path.casefold(), folder.casefold()) for folder in self.own_folders):
            return True
        parts = shorten(path, self.workspace).casefold().split("/")  # macOS and Windows disks ignore case.
        if _POWERFUL.intersection(parts) or parts[:2] == ["vault", "tasks"]:
            return True
        above = [str(folder) for folder in PurePath(path).parents]
        # A vault above the workspace counts only for its tasks: it may be the home folder, with projects beside them.
        vaults = above[: len(parts)] + [folder for folder in above if is_within(path, os.path.join(folder, "tasks"))]
        return any(os.path.isdir(os.path.join(folder, "tasks", "pending")) for folder in vaults)


def own_places(folders: Folders) -> tuple[str, ...]:
    """Foredeck's folders by each name that they have, and the files that people link into them from their dotfiles."""
    links: list[str] = []
    for folder in ("", "agents", "teams"):
        with suppress(OSError), os.scandir(os.path.join(folders.config, folder)) as entries:
            links += [entry.path for entry in entries if entry.is_symlink()]
    return (*folders, *map(os.path.realpath, (*folders, *links)))
