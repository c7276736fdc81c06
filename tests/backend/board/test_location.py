import sys
from dataclasses import replace

import pytest

from foredeck.backend.board.location import board_status, init_board
from foredeck.backend.commands.trust import TrustWorkspace
from foredeck.backend.errors import Code, ForedeckError


async def found(deck, flag=None, cwd=None, **env):
    caller = replace(deck.caller, cwd=str(cwd or deck.workspace), env=deck.env | env)
    try:
        return (await board_status(flag, caller, deck.folders)).id
    except ForedeckError as error:
        return error.code


async def test_the_flag_then_the_variable_then_the_folder_then_the_projects_own(deck):
    own = await found(deck)
    assert own.startswith(f"{deck.folders.data}/boards/work-") and not (deck.root / "deck").exists()
    assert await found(deck, "flag") == Code.BOARD_UNAVAILABLE
    (deck.workspace / "vault/secrets").mkdir(parents=True)
    assert await found(deck) == own
    for name in ("flag", "variable", "vault"):
        assert (await init_board(name, deck.caller, deck.folders)).created
    assert await found(deck) == f"{deck.workspace}/vault"
    assert await found(deck, VAULT_PATH="variable") == f"{deck.workspace}/variable"
    assert await found(deck, "flag", VAULT_PATH="variable") == f"{deck.workspace}/flag"


async def test_a_projects_folders_and_worktrees_share_its_board_and_a_pretender_does_not(deck):
    deck.start_repository()
    deck.git("worktree", "add", "-q", tree := deck.root / "tree")
    for folder in (deck.workspace / "src", tree / "src", deck.root / "pretender"):
        folder.mkdir()
    (deck.root / "pretender/.git").write_text((tree / ".git").read_text())
    assert await found(deck) == await found(deck, cwd=deck.workspace / "src") == await found(deck, cwd=tree / "src")
    assert await found(deck, cwd=deck.root / "pretender") != await found(deck)
    await init_board("vault", deck.caller, deck.folders)
    (tree / "vault/tasks/pending").mkdir(parents=True)
    assert await found(deck, cwd=tree) == f"{deck.workspace}/vault"


async def test_a_vault_that_came_with_the_project_is_trusted_once(deck):
    (pending := deck.workspace / "vault/tasks/pending").mkdir(parents=True)
    (pending / "a.json").write_text('{"description": "a", "check": "make evil"}')
    assert await found(deck) == Code.WORKSPACE_UNTRUSTED
    assert not (await init_board("vault", deck.caller, deck.folders)).created
    assert await found(deck) == Code.WORKSPACE_UNTRUSTED
    async with deck.connect("local") as backend:
        shown = await backend.call(TrustWorkspace())
        assert (shown.trusted, shown.files[0].id, shown.files[0].says[1]) == (False, "vault", "check = make evil")
        await backend.call(TrustWorkspace(yes=True, seen=shown.digest))
        (pending / "b.json").write_text('{"description": "b", "check": "make test"}')
        assert await found(deck) == f"{deck.workspace}/vault"
        await backend.call(TrustWorkspace(revoke=True))
    assert await found(deck) == Code.WORKSPACE_UNTRUSTED


async def test_a_vault_that_an_agent_makes_is_not_trusted(deck):
    await init_board("vault", replace(deck.caller, descends_from_agent=True), deck.folders)
    assert await found(deck) == Code.WORKSPACE_UNTRUSTED


@pytest.mark.parametrize(
    "address",
    [
        "mysql://me:hunter2@db/work",
        "host=db password=hunter2",
        "postgresql://me:a@hunter2@db/work",
        "postgresql://me:hunter2/a@db/work",
        "postgresql://me:%hunter2@db/work",
    ],
)
async def test_an_address_that_is_not_understood_is_not_repeated(deck, address):
    with pytest.raises(ForedeckError) as raised:
        await board_status(address, deck.caller, deck.folders)
    assert raised.value.code == Code.VALIDATION and "hunter2" not in str(raised.value.to_json())


async def test_without_psycopg_the_extra_is_named(deck, monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    monkeypatch.delitem(sys.modules, "foredeck.backend.board.postgres.store", raising=False)
    with pytest.raises(ForedeckError, match=r"foredeck\[postgres\]"):
        await board_status(f"postgresql:///work?host={deck.root}", deck.caller, deck.folders)
