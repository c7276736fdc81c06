import asyncio
import socket

import pytest

from foredeck.backend.board.shell import ShellExecutor
from foredeck.backend.board.upkeep import Upkeep
from foredeck.backend.board.worker import Failure, Result
from foredeck.backend.errors import Code, ForedeckError
from foredeck.backend.model.base import now
from foredeck.backend.model.board import Work, Worker
from foredeck.backend.redaction import remember
from support.deck import eventually, is_alive


async def reaches(board, task, status):
    async def there():
        return (found := await board.get(task.id)).status == status and found

    return await eventually(there, f"task {task.id} is {status}")


async def echo(run):
    return Result(run.task.description)


class Held:
    """An executor that goes on until it is let go."""

    def __init__(self):
        self.started, self.ended, self.let_go = [], [], asyncio.Event()

    async def __call__(self, run):
        self.started.append(run.task.id)
        try:
            await self.let_go.wait()
            return Result("let go")
        finally:
            self.ended.append(run.task.id)


@pytest.fixture
def shell(deck):
    return lambda command: ShellExecutor(command, str(deck.workspace), deck.env)


async def test_an_idle_worker_is_woken_by_a_new_task_and_by_a_merge(board, employ):
    async def on_a_branch(run):
        await run.update_work(Work(branch="b"))
        return Result("made")

    await employ(on_a_branch)
    first = await reaches(board, await board.create("a"), "done")
    second = await board.create("b", after=[first.id])
    await board.mark_merged(first.id, "abc")
    assert (await reaches(board, second, "done")).agent == "w"


async def test_a_worker_that_waits_for_a_person_keeps_its_lease(board, employ):
    await employ(held := Held(), lease=0.3)
    first = await reaches(board, await board.create("a"), "doing")

    async def has_outlived_its_first_lease():
        return (await board.get(first.id)).lease_expires_at > board.store.now() > first.lease_expires_at

    await eventually(has_outlived_its_first_lease)
    assert [(worker.alive, worker.task) for worker in await board.workers()] == [(True, first.id)]
    held.let_go.set()
    assert (await reaches(board, first, "done")).claim == first.claim


async def test_cancelling_a_task_stops_its_run_and_the_worker_goes_on(board, employ):
    await employ(held := Held())
    first, second = await board.create("a"), await board.create("b")
    await eventually(lambda: held.started)
    await board.cancel(first.id)
    await reaches(board, second, "doing")
    assert held.ended == [first.id] and (await board.get(first.id)).last_error == "cancelled"


async def test_a_worker_that_is_stopped_gives_its_task_back_uncounted(board, employ):
    working, task = await employ(held := Held()), await board.create("a")
    await eventually(lambda: held.started)
    working.cancel()
    await asyncio.wait([working])
    left, (worker,) = await board.get(task.id), await board.workers()
    assert (left.status, left.retry_count, left.release_count, held.ended) == ("pending", 0, 0, [task.id])
    assert (worker.alive, worker.stopped) == (False, True)
    assert await Upkeep(board).once() == []


async def test_an_executor_may_fail_a_task_for_good_or_stop_the_worker(board, employ):
    async def executor(run):
        if run.task.description == "crash":
            raise KeyError("secret")
        no_login = ForedeckError(Code.AUTH_REQUIRED, "Log in.")
        return Failure("no", retry=False, stops_worker=no_login if run.task.description == "login" else None)

    tasks = [await board.create(name) for name in ("crash", "final", "login")]
    with pytest.raises(ForedeckError, match="Log in"):
        await (await employ(executor))
    left = [await board.get(task.id) for task in tasks]
    assert [(task.status, task.retry_count) for task in left] == [("failed", 3), ("failed", 1), ("pending", 0)]


async def test_workers_that_share_slots_do_only_so_many_tasks_at_once(board, employ):
    slots, running, most = asyncio.Semaphore(2), set(), []

    async def executor(run):
        running.add(run.task.id)
        most.append(len(running))
        await eventually(lambda: len(most) >= 2)
        running.remove(run.task.id)
        return Result("")

    tasks = [await board.create("a") for _ in range(8)]
    for id in "abcd":
        await employ(executor, id, slots=slots)
    assert [await reaches(board, task, "done") for task in tasks] and max(most) == 2


async def test_an_id_is_refused_while_its_worker_lives_and_taken_over_with_its_task_once_it_has_died(board, employ):
    await employ(echo, "alive", ["none"])
    with pytest.raises(ForedeckError) as raised:
        await employ(echo, "alive")
    assert raised.value.code == Code.WORKER_CONFLICT
    board.store.put_worker(Worker(id="dead", host=socket.gethostname(), pid=1, heartbeat_at=now()))
    task = await board.create("a", role="x")
    await board.claim("dead", ["x"], 600)
    upkeep = Upkeep(board)
    assert [(event.type, event.worker) for event in await upkeep.once()] == [("worker_stale", "dead")]
    assert await upkeep.once() == []
    await employ(echo, "dead", ["x"])
    assert (await reaches(board, task, "done")).release_count == 1


async def test_a_command_gets_its_task_in_variables_and_never_as_code(board, employ, shell, deck):
    text = '\'; touch pwned; "$(touch pwned)" `touch pwned`'
    remember(["hunter2-hunter2"])
    command = (
        r'printf "%s|%s|%s\377" "$ACP_TASK_ID" "$ACP_TASK_ROLE" "$ACP_TASK_DESCRIPTION"; cat; echo hunter2-hunter2 >&2'
    )
    await employ(shell(command), capabilities=["coder"])
    done = await reaches(board, await board.create(text, role="coder"), "done")
    assert done.result == f"1|coder|{text}\ufffd{'*' * 15}\n"
    assert list(deck.workspace.iterdir()) == []


async def test_a_command_or_a_check_that_fails_fails_the_task(board, employ, shell):
    await employ(shell('echo tried; eval "$ACP_TASK_DESCRIPTION"'))
    given = [("exit 7", None), ("kill -9 $$", None), ("true", "echo no; exit 2"), ("true", "true")]
    tasks = [await board.create(text, check=check) for text, check in given]
    await reaches(board, tasks[-1], "done")
    assert [((task := await board.get(made.id)).last_error, task.result) for made in tasks[:3]] == [
        ("The command exited with code 7.", "tried\n"),
        ("The command was killed by signal 9.", "tried\n"),
        ("The check exited with code 2.", "tried\nno\n"),
    ]


async def test_a_flood_of_output_keeps_its_end_and_what_a_command_leaves_running_is_ended(board, employ, shell):
    await employ(shell("head -c 300000 /dev/zero; sleep 999 & echo; echo $!"))
    done = await reaches(board, await board.create("a"), "done")
    assert len(done.result) == 100_000
    await eventually(lambda: not is_alive(int(done.result.split("\n")[-2])))
