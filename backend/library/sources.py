"""The folders, besides the runtimes' own, in which skills are looked for: the user's, and a git repository's."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Mapping

from ..config.stored_json import StoredJson
from ..errors import Code, ForedeckError, needs_flag
from ..folders import Folders, make_private
from ..model.base import Model
from ..model.library import SkillSource
from ..model.server_secrets import shown_url
from ..workspace.git import Git

_CLONE_SECONDS = 120


class _Saved(Model):
    external: dict[str, str] = {}
    """Each folder's name, by its path."""
    market_url: str | None = None
    market_commit: str | None = None
    """None while it is switched off."""


class Sources:
    def __init__(self, folders: Folders) -> None:
        self._folder = os.path.join(folders.data, "skill-sources")
        self._file = StoredJson(os.path.join(self._folder, "sources.json"), _Saved.model_validate)
        self._market = os.path.join(self._folder, "market")

    def external(self) -> list[SkillSource]:
        saved = self._file.read().external
        return [SkillSource(id=path, kind="external", name=name, path=path) for path, name in saved.items()]

    def add(self, path: str, name: str | None) -> None:
        if not os.path.isdir(path):
            raise ForedeckError(Code.FILE_NOT_FOUND, f"{path} is not a folder.", field="path")
        with self._file.edit() as saved:
            known = saved.setdefault("external", {})
            known[path] = name or known.get(path) or os.path.basename(path)

    def remove(self, path: str) -> None:
        with self._file.edit() as saved:
            if saved.get("external", {}).pop(path, None) is None:
                raise ForedeckError(Code.FILE_NOT_FOUND, f"{path} is not one of the external paths.", field="path")

    def market(self) -> SkillSource:
        saved = self._file.read()
        url, commit = saved.market_url and shown_url(saved.market_url), saved.market_commit
        return SkillSource(
            id="market", kind="market", name="market", path=self._market, enabled=bool(commit), url=url, commit=commit
        )

    def enable_market(self, url: str | None, env: Mapping[str, str]) -> None:
        """The copy from before stays until the new one is whole."""
        if not (url := url or self._file.read().market_url):
            raise needs_flag("url", "The address of a git repository of skills.")
        with tempfile.TemporaryDirectory(dir=make_private(self._folder)) as scratch:
            commit = _clone(url, scratch, env)
            with self._file.edit() as saved:
                shutil.rmtree(self._market, ignore_errors=True)
                os.rename(os.path.join(scratch, "clone"), self._market)
                saved.update(market_url=url, market_commit=commit)

    def disable_market(self) -> None:
        with self._file.edit() as saved:
            saved.pop("market_commit", None)
            shutil.rmtree(self._market, ignore_errors=True)


def _clone(url: str, scratch: str, env: Mapping[str, str]) -> str:
    """Returns the commit. Other protocols run a program that the address names."""
    git = Git(scratch, {**env, "GIT_ALLOW_PROTOCOL": "https:http:ssh:git:file", "GIT_LFS_SKIP_SMUDGE": "1"})
    try:
        done = git.attempt("clone", "--quiet", "--depth=1", "--", url, "clone", timeout=_CLONE_SECONDS)
    except subprocess.TimeoutExpired:
        raise ForedeckError(Code.GIT_FAILED, f"{shown_url(url)} was not fetched within {_CLONE_SECONDS} s.") from None
    if done.returncode:
        said = " ".join(shown_url(word) if "://" in word else word for word in os.fsdecode(done.stderr).split())
        raise ForedeckError(Code.GIT_FAILED, f"git could not fetch {shown_url(url)}: {said[:400]}", field="url")
    commit = git.text("-C", "clone", "rev-parse", "HEAD")
    shutil.rmtree(os.path.join(scratch, "clone", ".git"))  # Its config holds the address, and any password in it.
    return commit
