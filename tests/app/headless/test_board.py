"""The board from a command line."""

import asyncio
import json
import signal

import pytest

from foredeck.backend.caller import AGENT_MARK
from foredeck.backend.commands.tasks import CancelTask, CreateTask, ListTasks, ShowTask, WatchBoard
from foredeck.backend.commands.workers import ReadLog, RunUpkeep, RunWorker
from support.deck import eventually, is_alive


def records(output):
    return [json.loads(line) for line in output.splitlines()]


async def becomes(backend, id, status):
    async def there():
        return (task := await backend.call(ShowTask(id=id))).status == status and task

    return await eventually(there, f"task {id} is {status}")


async def test_create_prints_only_the_id_and_lists_filter(cli):
    assert (await cli("task", "create", "--role", "coder", "--metadata", '{"a": "b"}', "Mend", "it")).stdout == "1\n"
    await cli("task", "create", "--after", "1", "--priority", "high", "Test it")
    await cli("task", "cancel", "1")

    async def ids(*flags):
        return [task["id"] for task in (await cli("task", "list", "--json", *flags)).data]

    assert await ids() == ["2", "1"] and await ids("--worker", "w") == []
    assert await ids("--status", "failed") == await ids("--role", "Coder") == await ids("--page", 2, "--page-size", 1)
    assert "after 1 (failed)" in (await cli("task", "list", width=80)).stdout
    assert (await cli("task", "edit", "2", "--after", "")).stdout == "Task 2: ○ pending\n"


async def test_a_tasks_text_stays_text_and_fits(cli):
    await cli("task", "create", "--role", "a-rather-long-role", "--priority", "critical", "[b \x1b]52;c;x\a " * 30)
    await cli("task", "create", "--after", "1", "wide " * 30)
    await cli("task", "cancel", "1", "--reason", "\x1b[2Jgone " * 30)
    for line in ("task list", "board", "task show 1"):
        printed = (await cli(*line.split(), width=80)).stdout
        assert "[b ␛]52" in printed and "\x1b" not in printed
        assert line == "task show 1" or max(map(len, printed.splitlines()[:-1])) <= 80


@pytest.mark.parametrize("bad", [[" "], ["a", "--metadata", "[1]"], ["a", "--role", "x,y"], ["x" * 100_001]])
async def test_a_bad_task_is_refused_and_nothing_is_made(cli, bad):
    assert (await cli("task", "create", *bad)).returncode == 2
    assert (await cli("task", "list", "--json")).data == []


async def test_an_agent_may_read_and_create_but_runs_no_check_unapproved(cli, backend):
    backend.caller.env[AGENT_MARK] = "x"
    assert (await cli("task", "create", "a")).stdout == "1\n"
    for line in (
        "task create --check evil a",
        "task edit 1 --check evil",
        "task cancel 1",
        "run-worker --id w --exec x",
    ):
        assert "FORBIDDEN" in (await cli(*line.split())).stderr
    assert [task["check"] for task in (await cli("task", "list", "--json")).data] == [None]


async def test_the_trail_has_its_own_cursor_and_leaves_the_sessions_log_alone(cli):
    await cli("task", "create", "a")
    await cli("task", "cancel", "1")
    follow = ("events", "follow", "--no-wait", "--json", "--since")
    first, second, end = records((await cli(*follow, 0, "--board")).stdout)
    assert (first["type"], second["type"], end["data"]) == ("task_created", "task_cancelled", {"seq": second["seq"]})
    assert records((await cli(*follow, first["seq"], "--board")).stdout)[:-1] == [second]
    assert (await cli(*follow, 10**9, "--board")).returncode == 2
    assert len(records((await cli(*follow, 0)).stdout)) == 1


async def test_a_screen_gets_a_bounded_snapshot_and_then_what_changes(backend):
    seen = []

    async def keep(batch):
        seen.extend(batch)

    for name in "abc":
        await backend.call(CreateTask(description=name))
    watching = asyncio.create_task(backend.stream(WatchBoard(limit=2), keep))
    await eventually(lambda: seen)
    await backend.call(CancelTask(id="1"))
    await eventually(lambda: seen[1:] and seen[-1].order == ["2", "3", "1"] and seen[-1].status.counts["pending"] == 2)
    watching.cancel()
    await asyncio.wait([watching])
    assert [card.id for card in seen[0].board.cards] == ["1", "2"]
    assert {card.id for change in seen[1:] for card in change.cards} == {"3", "1"}


async def test_a_log_is_followed_from_its_last_lines(backend):
    seen = []

    async def keep(batch):
        seen.extend(event.text for event in batch)

    await backend.call(CreateTask(description="first"))
    running = [asyncio.create_task(backend.call(RunWorker(id="w", exec='echo "said $ACP_TASK_DESCRIPTION"')))]
    await becomes(backend, "1", "done")
    running.append(asyncio.create_task(backend.stream(ReadLog(worker="w", follow=True), keep)))
    await eventually(lambda: seen)
    await backend.call(CreateTask(description="second"))
    await eventually(lambda: "task 2 done" in "".join(seen))
    for task in running:
        task.cancel()
    await asyncio.wait(running)
    assert [line for text in seen for line in text.split("\n") if "said" in line] == ["said first", "said second"]


async def test_a_copy_can_be_run_again_but_never_mixes_two_boards(cli):
    await cli("task", "create", "a")
    for _ in range(2):
        assert (await cli("vault", "copy", "copy", "--json")).data["tasks"] == 1
    assert (await cli("events", "follow", "--vault", "copy", "--since", 0, "--no-wait")).stdout.count("\n") == 1
    assert (await cli("task", "create", "b", "--vault", "copy")).stdout == "2\n"
    assert "FILE_EXISTS" in (await cli("vault", "copy", "copy")).stderr


@pytest.mark.parametrize(("typed", "seconds"), [("5s", 5), ("5m", 300), ("1h30m", 5400), ("250ms", 0.25), ("2", 2)])
def test_durations(typed, seconds):
    assert RunUpkeep(recovery_interval=typed).recovery_interval == seconds


async def test_a_worker_needs_exactly_one_executor(cli):
    for flags in ([], ["--exec", "true", "--agent", "claude"], ["--exec", "true", "--poll", "soon"]):
        assert (await cli("run-worker", "--id", "w", *flags)).returncode == 2


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
async def test_a_workers_command_never_outlives_it_and_ctrl_c_gives_the_task_back(deck, backend, how):
    await backend.call(CreateTask(description="a"))
    worker = deck.spawn("agent", "--id", "w", "--exec", "sleep 999 & echo $!; wait")
    child = next(int(line) for line in worker.stdout if line.strip().isdecimal())
    worker.send_signal(how)
    assert (worker.communicate()[1], worker.returncode) == ("", 0 if how == signal.SIGINT else -9)
    await eventually(lambda: not is_alive(child))
    (task,) = (await backend.call(ListTasks())).items
    assert task.status == ("pending" if how == signal.SIGINT else "doing") and deck.daemon_pid is None


async def test_a_paused_worker_that_finishes_after_its_lease_has_expired_is_refused(deck, backend):
    await backend.call(CreateTask(description="a"))
    paused = deck.spawn("worker", "--id", "paused", "--lease", "1s", "--exec", "kill -STOP $PPID; echo late")
    await becomes(backend, "1", "doing")
    upkeep = asyncio.create_task(backend.call(RunUpkeep(recovery_interval=0.05)))
    await becomes(backend, "1", "pending")
    other = asyncio.create_task(backend.call(RunWorker(id="other", exec="echo in time")))
    await becomes(backend, "1", "done")
    paused.send_signal(signal.SIGCONT)
    assert any("lease was taken back" in line for line in paused.stdout)
    for task in (upkeep, other):
        task.cancel()
    await asyncio.wait((upkeep, other))
    done = await backend.call(ShowTask(id="1"))
    assert (done.agent, done.result) == ("other", "in time\n")
