"""Searching the text of files, with `git grep`."""

import os
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import IO

from ..commands.files import SearchCode
from ..errors import Code, ForedeckError
from ..model.files import CodeMatch, CodeMatches
from ..paths import is_within
from .git import Git
from .listing import files_of, git_in, relative

_LARGEST = 32_000_000
"""git reads each file into memory whole."""
_SECONDS = 30
_NAMES_IN_A_CALL = 500
_BEFORE, _AFTER = 80, 200
_MARK, _UNMARK = "\x1b[1;3;7m", "\x1b[m"
_UNCOLOURED = ("filename", "lineNumber", "separator", "selected")
_SETTINGS = ["color.grep.match=bold italic reverse", *(f"color.grep.{part}=" for part in _UNCOLOURED)]
"""The colour is how git tells where a regular expression matched."""
_FLAGS = ("-I", "-n", "-H", "-z", "--color=always", "--no-column", "--no-full-name", "--no-recurse-submodules")


def grep(workspace: str, path: str, request: SearchCode, env: Mapping[str, str]) -> CodeMatches:
    if "\0" in request.text or "\n" in request.text:
        raise ForedeckError(Code.VALIDATION, "The text must be one line, with no NUL character.", field="text")
    folder, name = (path, ".") if os.path.isdir(path) else os.path.split(path)
    pathspec = f":(literal){name}"
    with git_in(workspace, folder, env) as git:
        large = [file for file in files_of(git, pathspec) if _size(f"{folder}/{file}") > _LARGEST]
        skipped = [f":(exclude,literal){file}" for file in large]
        asked = ["-E" if request.regex else "-F", *["-i"] * request.ignore_case, "-e", request.text, "--"]
        matches, more = _run(git, ["--untracked", *asked, pathspec, *skipped], workspace, request.limit)
        # That left out files that are ignored and yet committed. The index may name some behind what is now a link.
        forced = git.names("ls-files", "-z", "--cached", "--ignored", "--exclude-standard", "--", pathspec)
        forced = [f":(literal){file}" for file in forced if is_within(os.path.realpath(f"{folder}/{file}"), workspace)]
        for start in range(0, len(forced), _NAMES_IN_A_CALL):
            if not more:
                args = [*asked, *forced[start : start + _NAMES_IN_A_CALL], *skipped]
                others, more = _run(git, args, workspace, request.limit - len(matches))
                matches += others
    too_large = [relative(workspace, os.path.join(folder, file)) for file in large]
    return CodeMatches(items=matches, more=more, too_large=too_large)


def _run(git: Git, args: list[str], workspace: str, limit: int) -> tuple[list[CodeMatch], bool]:
    """Up to `limit` matches, and whether git was stopped before it had given all."""
    settings = (word for setting in _SETTINGS for word in ("-c", setting))
    with tempfile.TemporaryFile() as complaints:
        with git.start(*settings, "grep", *_FLAGS, *args, stderr=complaints) as process:
            assert process.stdout
            (timer := threading.Timer(_SECONDS, process.kill)).start()
            try:
                matches = list(islice(_matches(process.stdout, workspace, git.folder), limit + 1))
                if len(matches) <= limit:
                    process.wait()
            finally:
                timer.cancel()
                process.kill()
        complaints.seek(0)
        said = " ".join(complaints.read(20_000).decode(errors="replace").split()).removeprefix("fatal: ")
    if process.returncode <= 1:
        return matches[:limit], len(matches) > limit or process.returncode < 0
    if said.startswith("-e option"):
        why = said.rpartition("': ")[2]
        raise ForedeckError(Code.VALIDATION, f"That is not a regular expression: {why}.", field="text")
    raise ForedeckError(Code.GIT_FAILED, f"git grep failed: {said[:600]}", folder=git.folder)


def _size(path: str) -> int:
    with suppress(OSError):
        return os.lstat(path).st_size
    return 0


def _matches(output: IO[bytes], workspace: str, folder: str) -> Iterator[CodeMatch]:
    record = b""
    for line in output:
        record += line
        if record.count(b"\0") < 2:  # A newline in the file's name.
            continue
        name, number, found = record.split(b"\0", 2)
        record, path = b"", relative(workspace, os.path.join(folder, os.fsdecode(name)))
        before, _, rest = found.decode("utf-8-sig", errors="replace").rstrip("\r\n").partition(_MARK)
        match, _, after = rest.partition(_UNMARK)
        after = after.replace(_MARK, "").replace(_UNMARK, "")
        yield CodeMatch(
            id=f"{path}:{int(number)}",
            path=path,
            line=int(number),
            before="…" * (len(before) > _BEFORE) + before[-_BEFORE:],
            match=match[:_AFTER],
            after="…" if len(match) > _AFTER else after[:_AFTER] + "…" * (len(after) > _AFTER),
        )
