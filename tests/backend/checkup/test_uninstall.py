import json
import os
from pathlib import Path

from foredeck.backend.commands.setup import Init, Uninstall
from foredeck.backend.errors import Code
from foredeck.backend.workspace import worktrees
from foredeck.backend.workspace.git import Git
from support.deck import is_alive
from support.driver import failure
from support.kit import write
from support.registry import put_program


def test_it_needs_a_yes_stops_the_daemon_and_leaves_nothing(deck):
    deck.start_repository()
    deck.json("agent", "create", "--name", "scout", "--runtime", "gemini", "--system", "Be brief.")
    put_program(deck.bin / "gemini")
    deck.json("run", "say hello", "--agent", "scout")
    pid, refused = deck.daemon_pid, json.loads(deck.cli("uninstall", "--json").stdout)["error"]
    assert "sessions and their history; agents" in refused["message"] and is_alive(pid)
    assert refused["details"]["kept"] == []
    done = deck.json("uninstall", "--yes")
    assert (done["removed"], done["kept"], deck.daemon_pid) == (True, [], None)
    assert os.listdir(deck.env["FOREDECK_HOME"]) == [] and done["remove_program"].endswith("uninstall foredeck")


async def test_unmerged_work_stays(deck, backend):
    deck.start_repository()
    clean, dirty, ahead, twin = (
        worktrees.create(worktrees.root_in(deck.folders), str(deck.workspace), name, deck.env, ())
        for name in ("clean", "dirty", "ahead", "twin")
    )
    write(Path(dirty.folder, "new.txt"), "work")
    Git(ahead.folder, deck.env)("commit", "--allow-empty", "-m", "Only here")
    Git(twin.folder, deck.env)("merge", ahead.branch)
    done = await backend.call(Uninstall(yes=True))
    assert [kept.id for kept in done.kept] == [dirty.folder, twin.folder]
    assert "Only here" in deck.git("log", "--branches") and Path(dirty.folder, "new.txt").exists()
    assert not os.path.exists(clean.folder) and clean.branch not in deck.git("branch")


async def test_what_is_not_ours_stays(deck, backend):
    await backend.call(Init(vault="vault"))
    config, data = Path(deck.folders.config), Path(deck.folders.data)
    dotfile = write(deck.home / "dotfiles/agents/scout.yaml", "runtimes: [demo]\n")
    (config / "agents").symlink_to(dotfile.parent)
    (config / "settings.toml").symlink_to(linked := write(deck.home / "dotfiles/settings.toml", ""))
    mine = [write(path, "mine") for path in (config / "themes/mine.toml", data / "library/book.txt", data / "notes")]
    assert (await failure(backend.call(Uninstall()))).code == Code.MISSING_INPUT
    preview = await backend.call(Uninstall(preview=True, yes=True))
    assert (config / "settings.toml").exists()
    done = await backend.call(Uninstall(yes=True))
    assert done.kept == preview.kept and len(done.kept) == 3 and os.listdir(config) == ["themes"]
    assert all(path.exists() for path in (*mine, dotfile, linked, deck.workspace / "vault"))
