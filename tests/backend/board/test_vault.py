"""What is particular to a board of plain files."""

import json
import os
from functools import partial
from pathlib import Path

import pytest

from foredeck.backend.board import transitions
from foredeck.backend.board.upkeep import Upkeep
from foredeck.backend.board.vault import queue, store, streams
from foredeck.backend.board.vault.store import Vault
from foredeck.backend.board.worker import Result
from foredeck.backend.errors import Code, ForedeckError
from foredeck.backend.model.board import Work
from support.deck import eventually


@pytest.fixture
def address(deck):
    return str(deck.root / "board")


@pytest.fixture
def tasks(address, board):
    return Path(address, "tasks")


def files(tasks):
    return sorted(str(path.relative_to(tasks)) for path in tasks.glob("*/*"))


async def test_it_is_plain_private_files(board, tasks):
    await board.create("a")
    await board.complete(await board.claim("w", [], 60), "the result")
    assert files(tasks) == ["done/1.json"]
    assert json.loads((tasks / "done/1.json").read_text())["status"] == "done"
    assert (tasks.parent / "results/1.txt").read_text() == "the result"
    assert (tasks.parent / "events/trail.ndjson").read_text().count("\n") == 3
    assert [path for path in tasks.parent.rglob("*") if path.stat().st_mode & 0o077] == []


@pytest.mark.parametrize(
    "content",
    [
        '{"description": "Mend it", "priority": "high", "after": ["1"], "metadata": {"n": "2"}}',
        '\ufeff{\r\n"Description": "Mend it", // now\r\n"PRIORITY": "High", "after": 1, "metadata": {"n": 2},\r\n}\r\n',
        '{"id": 9, "status": "done", "description": "Mend it", "priority": "high", "after": [1], "role": null,'
        '"metadata": {"n": "2"}, "created_at": "2026-01-02 10:00"}',
    ],
)
async def test_a_file_written_by_hand_wakes_a_worker_and_is_done(board, tasks, employ, content):
    async def executor(run):
        return Result(f"{run.task.id} {run.task.description} {run.task.priority} {run.task.after} {run.task.metadata}")

    await board.create("first")
    await employ(executor)
    (tasks / "pending/my task.json").write_text(content, newline="")
    await eventually((tasks / "done/my task.json").exists)
    assert (await board.get("my task")).result == "my task Mend it high ['1'] {'n': '2'}"


async def test_a_damaged_file_harms_no_other_and_is_set_aside_whole(board, tasks, no_grace):
    await board.create("done before")
    await board.complete(await board.claim("w", [], 60), "kept")
    bad = {
        "cut": ('{"description": "a', "it is not JSON"),
        "typo": ('{"description": "a", "afer": ["1"]}', "afer: there is no such key"),
        "list": ("[]", "not a JSON object"),
        "1": ('{"description": "the same id"}', "a task in done/ has the same id"),
    }
    for id, (content, _) in bad.items():
        (tasks / f"pending/{id}.json").write_text(content)
    (tasks / "pending/.cut.json.swp").write_text("an editor's")
    os.mkfifo(tasks / "failed/pipe.json")
    good = await board.create("good")
    assert (await board.claim("w", [], 60)).id == good.id and await board.claim("w", [], 60) is None
    assert len((await board.snapshot(9)).problems) == 3
    with pytest.raises(ForedeckError, match="afer"):
        await board.get("typo")

    said = {event.task: event.text for event in await Upkeep(board).once()}
    assert said.keys() == {*bad, "pipe"} and all(why in said[id] for id, (_, why) in bad.items())
    assert {path.read_text() for path in tasks.glob("damaged/pending.*")} == {content for content, _ in bad.values()}
    assert os.listdir(tasks / "pending") == [".cut.json.swp"] and (await board.get("1")).result == "kept"


async def test_a_file_that_is_still_being_written_is_left_alone(board, tasks):
    (tasks / "pending/new.json").touch()
    assert await Upkeep(board).once() == [] and files(tasks) == ["pending/new.json"]


def before_call(monkeypatch, number, act):
    """Runs `act` in place of the moment before the nth rename or unlink."""
    calls = iter(range(99))

    def intercepted(real, *args):
        if next(calls) == number:
            act()
        return real(*args)

    for name in ("rename", "unlink"):
        monkeypatch.setattr(os, name, partial(intercepted, getattr(os, name)))


@pytest.mark.parametrize("step", range(4))
async def test_a_process_killed_at_any_step_of_a_change_loses_nothing(board, tasks, no_grace, monkeypatch, step):
    await board.create("a")
    run = await board.claim("w", [], 60)
    if not (child := os.fork()):
        before_call(monkeypatch, step, lambda: os._exit(9))
        Vault(str(tasks.parent)).change(run.id, transitions.complete(run, "fine"))
        os._exit(0)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 9
    assert len(await board.tasks()) == 1 == sum((await board.status()).counts.values())
    await Upkeep(board).once()
    assert files(tasks) == ["done/1.json" if step >= 2 else "doing/1.json"]


@pytest.mark.parametrize("step", range(4))
async def test_a_process_paused_at_any_step_of_a_claim_never_shares_it(board, tasks, no_grace, monkeypatch, step):
    await board.create("a")
    rival, won = Vault(str(tasks.parent)), []

    def meanwhile():
        rival.tidy()
        won.append(rival.claim([], transitions.claim("rival", "token", 60)))

    before_call(monkeypatch, step, meanwhile)
    won.append(await board.claim("paused", [], 60))
    (winner,) = filter(None, won)
    assert await board.get("1") == winner and files(tasks) == ["doing/1.json"]


async def test_between_scans_the_trail_keeps_a_long_queue_in_order(board, another, monkeypatch):
    monkeypatch.setattr(queue, "_REST_PER_SCAN", 10**9)
    other, order = await another(), []
    for number in range(4):
        await other.create(f"low {number}", priority="low")
    await other.create("after 1", after=["1"], priority="high")
    first = await board.claim("w", [], 60)
    await other.complete(first, "")
    await other.create("new", priority="critical")
    await other.edit("4", priority="normal")
    await other.cancel("2")
    while task := await board.claim("w", [], 60):
        order.append(task.description)
    assert order == ["new", "after 1", "low 3", "low 2"]


async def test_the_latest_of_many_done_tasks_are_found_without_reading_all(board, tasks, monkeypatch):
    monkeypatch.setattr(store, "_FEW", 0)
    monkeypatch.setattr(streams, "_CHUNK", 50)
    runs = [await board.create("a") and await board.claim("w", [], 60) for _ in range(12)]
    await board.update_work(runs[0], Work(branch="b"))
    for run in reversed(runs):
        await board.complete(run, "")
    assert [card.id for card in (await board.snapshot(2)).cards] == ["1", "2", "3"]
    (tasks.parent / "events/trail.ndjson").unlink()
    assert len((await board.snapshot(2)).cards) == 3


async def test_the_head_of_a_long_queue_is_in_the_order_of_the_whole(board, tasks, monkeypatch):
    monkeypatch.setattr(store, "_FEW", 0)
    await board.create('A decoy\n  "priority": "critical",\n', priority="low", metadata={"priority": "critical"})
    for priority in ("normal", "high", "normal", "low"):
        await board.create("a", priority=priority)
    await board.create("long " * 2000, priority="high")
    (tasks / "pending/by-hand.json").write_text('{"description": "b", "Priority": "CRITICAL"}')
    (tasks / "pending/torn.json").write_text("{")
    shown = await board.snapshot(4)
    assert [card.id for card in shown.cards] == ["by-hand", "3", "6", "2"]
    assert ["torn.json" in problem for problem in shown.problems] == [True]
    assert [(await board.claim("w", [], 60)).id for _ in range(7)] == ["by-hand", "3", "6", "2", "4", "1", "5"]


async def test_a_vault_from_git_has_no_empty_folders_and_no_counter(board, another, tasks):
    await board.create("a")
    for name in ("doing", "done", ".wip"):
        (tasks / name).rmdir()
    (tasks / ".count").unlink()
    assert (await (cloned := await another()).claim("w", [], 60)).id == "1"
    assert (await cloned.create("b")).id == "2"


async def test_a_newer_format_is_refused_untouched(board, another, tasks, no_grace):
    (tasks.parent / "format").write_text("2\n")
    (tasks / "pending/new.json").write_text("{}")
    for attempt in (another(), Upkeep(board).once()):
        with pytest.raises(ForedeckError) as raised:
            await attempt
        assert raised.value.code == Code.STORE_TOO_NEW
    assert files(tasks) == ["pending/new.json"]
