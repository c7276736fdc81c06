"""A store or a workspace that something else has broken."""

import shutil
from pathlib import Path

import pytest

from foredeck.backend.commands.history import SearchSessions
from foredeck.backend.commands.sessions import DeleteSession, ListSessions, ShowSession
from foredeck.backend.errors import Code
from support.driver import Driver, failure

DAMAGE = {
    "overwritten": lambda data: b"not a database" * 100,
    "cut short": lambda data: data[: len(data) // 2],
    "pages of noise": lambda data: data[:4096] + b"\xa5" * (len(data) - 4096),
}


async def damaged(deck, name, damage):
    async with deck.connect("local") as backend:
        await (await Driver.start(backend)).prompt("a needle")
        await backend.call(SearchSessions(text="needle"))
    file = Path(deck.folders.data, name)
    file.write_bytes(data := DAMAGE[damage](file.read_bytes()))
    return file, data


@pytest.mark.parametrize("damage", DAMAGE)
async def test_a_damaged_store_is_named_with_a_way_out_and_left_as_it_is(deck, damage):
    file, data = await damaged(deck, "foredeck.db", damage)
    async with deck.connect("local") as backend:
        error = await failure(backend.call(ListSessions()))
    assert (error.code, error.details["path"], file.read_bytes()) == (Code.IO_FAILURE, str(file), data)
    assert "damaged" in error.message and error.details["suggested_command"].startswith("mv ")


@pytest.mark.parametrize("damage", DAMAGE)
async def test_a_damaged_search_index_is_built_again(deck, damage):
    await damaged(deck, "search.db", damage)
    async with deck.connect("local") as backend:
        assert len((await backend.call(SearchSessions(text="needle"))).items) == 2


async def test_a_session_whose_workspace_is_gone_says_so_and_can_be_read_and_deleted(deck, backend):
    (folder := deck.workspace / "part").mkdir()
    session = await Driver.start(backend, workspace=str(folder))
    await session.prompt("one")
    shutil.rmtree(folder)
    error = await failure(session.prompt("two"))
    assert str(folder) in error.message and "not a folder" in error.message
    assert (await session.call(ShowSession)).blocks[0].text == "one"
    await session.call(DeleteSession, yes=True)
