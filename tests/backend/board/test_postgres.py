"""What is particular to a board in a database."""

import asyncio
import json
import signal

import pytest

from foredeck.backend.board.location import open_board
from foredeck.backend.board.store import log_of
from foredeck.backend.board.worker import Result
from foredeck.backend.commands.workers import CopyBoard
from foredeck.backend.errors import Code, ForedeckError
from foredeck.backend.model.board import Work, Worker
from support.deck import eventually, wait_until
from support.postgres import PASSWORD

pytestmark = pytest.mark.servers


@pytest.fixture
def address(cluster):
    return cluster.new_database()


def test_no_output_or_file_holds_the_password(deck, cluster, address):
    ran = [deck.cli("task", "list", "--vault", address), deck.cli("init", "--vault", address)]
    assert "BOARD_UNAVAILABLE" in ran[0].stderr and "foredeck init" in ran[0].stderr and ran[1].returncode == 0
    deck.env["VAULT_PATH"] = address
    deck.cli("task", "create", "a")
    worker = deck.spawn("worker", "--id", "w", "--exec", "env")
    wait_until(lambda: deck.json("task", "show", "1")["status"] == "done")
    worker.send_signal(signal.SIGINT)
    wrong = cluster.address("postgres", PASSWORD + "x")
    for line in ("board", "status", "logs w", "task show 1", "events follow --board --since 0 --no-wait", "doctor"):
        ran += [deck.cli(*line.split()), deck.cli(*line.split(), "--json", "--vault", wrong)]
    printed = "".join([*worker.communicate(), *(done.stdout + done.stderr for done in ran)])
    assert "password authentication failed" in printed and "VAULT_PATH=postgresql://deck:***" in printed
    assert PASSWORD not in printed
    assert [p for p in deck.root.glob("deck/**/*") if p.is_file() and PASSWORD.encode() in p.read_bytes()] == []


def test_the_callers_own_pgpassword_serves_through_the_daemon(deck, board, address):
    deck.json("daemon", "start")
    bare = address.replace(f":{PASSWORD}", "")
    assert deck.json("task", "create", "a", "--vault", bare, env=deck.env | {"PGPASSWORD": PASSWORD})["id"] == "1"
    assert json.loads(deck.cli("board", "--json", "--vault", bare).stdout)["error"]["code"] == "BOARD_UNAVAILABLE"


async def test_a_worker_keeps_its_result_and_its_wake_ups_through_a_crash_of_the_server(board, employ, cluster):
    started, go_on, ended = asyncio.Event(), asyncio.Event(), asyncio.Event()

    async def executor(run):
        started.set()
        await go_on.wait()
        ended.set()
        return Result("kept")

    async def are_done(count):
        return (await board.status()).counts["done"] == count

    await employ(executor)
    await board.create("during")
    await started.wait()
    cluster.stop()
    try:
        go_on.set()
        await ended.wait()
        with pytest.raises(ForedeckError) as raised:
            await board.tasks()
        assert raised.value.code == Code.BOARD_UNAVAILABLE
    finally:
        await asyncio.to_thread(cluster.start)
    await eventually(lambda: are_done(1))
    await board.create("after")
    await eventually(lambda: are_done(2))
    assert [(task.result, task.release_count) for task in await board.tasks()] == [("kept", 0)] * 2


async def test_a_newer_schema_is_refused(board, another, cluster, address):
    cluster.sql(address, "UPDATE foredeck.format SET version = 2")
    with pytest.raises(ForedeckError) as raised:
        await another()
    assert raised.value.code == Code.STORE_TOO_NEW


async def test_a_board_goes_to_a_folder_and_back_whole(deck, board, cluster):
    await board.create("reviewed", metadata={"k": "v"})
    await board.complete(await board.update_work(await board.claim("w", [], 60), Work(branch="b")), "fine")
    await board.create("waiting", after=["1"], check="true")
    await board.send("w", None, "hello")
    await board.log("w", "a line")
    board.store.put_worker(Worker(id="w"))
    async with deck.connect("local") as backend:
        await backend.call(CopyBoard(target="folder", vault=board.store.address))
        copied = await backend.call(CopyBoard(target=(target := cluster.new_database()), vault="folder"))
    assert copied.tasks == 2 and PASSWORD not in copied.id
    async with open_board(target, deck.caller, deck.folders) as copy:
        assert await copy.tasks() == await board.tasks() and (await copy.status()).counts["review"] == 1
        assert [(await copy.messages())[0].text, (await copy.last_lines(log_of("w"), 9))[0].text] == ["hello", "a line"]
        assert len([event async for batch in copy.trail(0) for event in batch]) == 6
        assert (await copy.create("new")).id == "3"
