import subprocess

import pytest

from foredeck.backend.workspace import file_index
from foredeck.backend.workspace.file_index import matching_files
from support.deck import eventually


def make(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def git(folder, *args):
    subprocess.run(["git", *args], cwd=folder, check=True, capture_output=True)


async def test_names_that_start_with_it_come_first_and_scattered_letters_last(tmp_path):
    best_first = ["deep/down/there/Auth.py", "src/oauth.py", "auth/x.py", "a/u/t/h.py"]
    make(tmp_path, *best_first, "other.py")
    assert await matching_files(str(tmp_path), "aUth", 10) == best_first
    assert await matching_files(str(tmp_path), "auth", 2) == best_first[:2]


@pytest.mark.parametrize("is_repository", [True, False])
async def test_ignored_files_are_left_out_and_odd_names_are_kept(tmp_path, is_repository):
    make(tmp_path, "build/out.o", "日本語 notes.md")
    (tmp_path / ".gitignore").write_text("build/\n")
    if is_repository:
        git(tmp_path, "init")
    assert set(await matching_files(str(tmp_path), "", 10)) == {".gitignore", "日本語 notes.md"}
    assert (tmp_path / ".git").exists() == is_repository


async def test_a_new_file_turns_up_and_a_deleted_one_goes(tmp_path, monkeypatch):
    monkeypatch.setattr(file_index, "_FRESH_SECONDS", 0)
    make(tmp_path, "old.py")
    git(tmp_path, "init")
    git(tmp_path, "add", ".")
    assert await matching_files(str(tmp_path), "py", 10) == ["old.py"]
    (tmp_path / "old.py").rename(tmp_path / "new.py")
    assert await eventually(lambda: matching_files(str(tmp_path), "py", 10)) == ["new.py"]
    await eventually(lambda: not file_index._refreshing)


async def test_a_repositorys_own_file_monitor_is_not_run(tmp_path):
    make(tmp_path, "a.py")
    git(tmp_path, "init")
    git(tmp_path, "add", ".")
    git(tmp_path, "config", "core.fsmonitor", "touch ran; false")
    assert await matching_files(str(tmp_path), "a.py", 10) == ["a.py"]
    assert not (tmp_path / "ran").exists()


async def test_a_folder_that_has_gone_has_no_files(tmp_path):
    assert await matching_files(str(tmp_path / "gone"), "", 10) == []
