"""What a board does, whichever store holds it."""

import asyncio
from contextlib import contextmanager

import pytest

from foredeck.backend.board import transitions
from foredeck.backend.board.location import init_board
from foredeck.backend.board.store import log_of
from foredeck.backend.board.transitions import ClaimLost
from foredeck.backend.board.upkeep import Upkeep
from foredeck.backend.errors import Code, ForedeckError
from foredeck.backend.model.board import Work
from support.deck import eventually

LONG, OVER = 600, -1


@contextmanager
def refused(code):
    with pytest.raises(ForedeckError) as raised:
        yield raised
    assert raised.value.code == code


async def drain(board, *capabilities):
    claimed = []
    while task := await board.claim("w", list(capabilities), LONG):
        claimed.append(task.description)
    return claimed


async def finish(board, work=None):
    run = await board.claim("w", [], LONG)
    return await board.complete(await board.update_work(run, work) if work else run, "fine")


async def trail(board, since=0):
    return [event async for batch in board.trail(since) for event in batch]


async def test_a_task_comes_back_as_it_was_given(board, another, address, deck):
    text = "Ünï 漢字 '\"; DROP TABLE tasks; --\r\n\x1b[2J %s {x}"
    made = await board.create(text, role=" Coder ", priority="high", metadata={"k": "\0"}, check="true")
    assert not (await init_board(address, deck.caller, deck.folders)).created
    assert await (await another()).get(made.id) == made
    assert (made.id, made.description, made.status, made.metadata) == ("1", text, "pending", {"k": "\0"})
    assert made.role == "Coder"
    for id in ("2", "", "../pending/1", "\0", "x" * 300):
        with refused(Code.TASK_NOT_FOUND):
            await board.get(id)


async def test_the_highest_priority_goes_first_and_then_the_oldest(board):
    for name, priority in [("a", "low"), ("b", "normal"), ("c", "critical"), ("d", "normal"), ("e", "high")]:
        await board.create(name, priority=priority, role="coder" * (name in "de"))
    assert [task.description for task in await board.tasks("pending")] == list("cebda")
    assert await drain(board, "coder") == list("cebda")


async def test_a_role_needs_its_capability(board):
    for role in ("coder", "", "Reviewer"):
        await board.create(role or "any", role=role)
    assert await drain(board) == ["any"]
    assert await drain(board, "reviewer", "tester") == ["Reviewer"]


async def test_many_claimers_share_out_the_tasks_and_many_creators_the_ids(another):
    boards = [await another() for _ in range(8)]
    made = await asyncio.gather(*(board.create(f"{n} {m}") for n, board in enumerate(boards) for m in range(4)))
    claimed = await asyncio.gather(*map(drain, boards))
    assert len({task.id for task in made}) == 32
    assert sorted(name for own in claimed for name in own) == sorted(task.description for task in made)


async def test_a_result_is_accepted_only_under_the_current_claim(board):
    await board.create("a")
    late = await board.claim("w", [], OVER)
    await Upkeep(board).once()
    current = await board.claim("w", [], LONG)
    for attempt in (board.complete(late, "late"), board.fail(late, "x"), board.renew(late, 1), board.give_back(late)):
        with pytest.raises(ClaimLost):
            await attempt
    done = await board.complete(current, "in time")
    assert await board.complete(current, "sent again") == done
    assert (done.status, done.result, done.release_count) == ("done", "in time", 1)
    assert [event.type for event in await trail(board)].count("task_done") == 1


async def test_a_lease_that_is_renewed_is_not_taken_back(board):
    await board.create("a")
    seen = await board.claim("w", [], OVER)
    await board.renew(seen, LONG)
    assert await Upkeep(board).once() == []
    with pytest.raises(ClaimLost):
        await board.change(seen.id, transitions.take_back(seen, "It looked expired a moment ago."))


async def test_three_failures_or_three_expired_leases_fail_a_task_until_it_is_retried(board):
    task = await board.create("a")
    states = [(await board.fail(await board.claim("w", [], LONG), "broke")).status for _ in range(3)]
    assert states == ["pending", "pending", "failed"]
    again = await board.retry(task.id)
    assert (again.status, again.retry_count, again.last_error) == ("pending", 0, None)
    for _ in range(3):
        await board.claim("w", [], OVER)
        await Upkeep(board).once()
    left = await board.get(task.id)
    assert (left.status, left.release_count, left.last_error) == ("failed", 3, "The lease of w expired.")
    assert (await board.retry(task.id)).release_count == 0
    with refused(Code.TASK_WRONG_STATE):
        await board.retry(task.id)


async def test_cancelling_fails_a_task_and_refuses_its_result(board):
    await board.create("a")
    run = await board.claim("w", [], LONG)
    assert (await board.cancel(run.id, "not needed")).last_error == "cancelled: not needed"
    with pytest.raises(ClaimLost):
        await board.complete(run, "fine")
    with refused(Code.TASK_WRONG_STATE):
        await board.cancel(run.id)


async def test_a_prerequisite_is_met_when_it_is_done_and_its_branch_is_merged(board, another):
    first, second = await board.create("branch"), await board.create("text")
    last = await board.create("last", after=[first.id, second.id], priority="critical")
    assert (await finish(board, Work(branch="b"))).column == "review"
    assert (await finish(board)).column == "done"
    assert await drain(board) == []
    assert [(b.id, b.column) for b in (await board.card(last)).blockers] == [(first.id, "review")]
    assert (await (await another()).mark_merged(first.id, "abc")).column == "done"
    assert await drain(board) == ["last"]


async def test_a_failed_prerequisite_is_shown_and_can_be_taken_away(board):
    first = await board.create("first")
    second = await board.create("second", after=[first.id])
    await board.cancel(first.id)
    assert await drain(board) == []
    assert (await board.card(second)).blockers[0].column == "failed"
    await board.edit(second.id, after=[])
    assert await drain(board) == ["second"]


async def test_unknown_prerequisites_and_cycles_are_refused(board):
    with refused(Code.TASK_NOT_FOUND):
        await board.create("a", after=["1"])
    for after in ([], ["1"], ["2"]):
        await board.create("a", after=after)
    for after, cycle in ((["3"], "1 after 3 after 2 after 1"), (["1"], "1 after 1.")):
        with refused(Code.TASK_CYCLE) as raised:
            await board.edit("1", after=after)
        assert cycle in raised.value.message
    assert (await board.edit("3", after=["1", "2", "1"])).after == ["1", "2"]


async def test_a_revised_task_goes_round_again_with_its_work_and_the_comments(board):
    task = await board.create("a")
    await finish(board, Work(branch="b", session="s"))
    await board.revise(task.id, ["Rename it."])
    assert await board.tasks("review") == []
    assert (await board.claim("w", [], LONG)).work == Work(branch="b", session="s", comments=["Rename it."])
    with refused(Code.TASK_WRONG_STATE):
        await board.mark_merged(task.id, "abc")


async def test_a_snapshot_is_bounded_and_counts_everything(board):
    for number in range(9):
        await board.create(str(number))
    for work in (None, None, None, Work(branch="b")):
        await finish(board, work)
    await board.claim("w", [], LONG)
    await board.cancel("9")
    snapshot = await board.snapshot(2)
    assert snapshot.counts == {"pending": 3, "doing": 1, "review": 1, "done": 3, "failed": 1}
    assert [card.id for card in snapshot.cards] == list("6754329")
    assert {card.result for card in snapshot.cards} == {None}
    await board.retry("9")
    assert [(event.type, event.task) for event in await trail(board, snapshot.seq)] == [("task_retried", "9")]


async def test_a_follower_of_the_trail_misses_and_repeats_nothing_among_many_writers(board, another):
    seen = []

    async def follow():
        async for batch in board.trail(0, follow=True):
            seen.extend(batch)

    following = asyncio.create_task(follow())
    writers = [await another() for _ in range(6)]
    await asyncio.gather(*(writer.create("a") for writer in writers for _ in range(10)))
    await eventually(lambda: len(seen) >= 60)
    following.cancel()
    assert seen == await trail(board) and len({event.task for event in seen}) == 60
    assert await trail(board, seen[-2].seq) == seen[-1:]


async def test_messages_reach_one_worker_or_all_the_others(board):
    for sender, to, text in (("lead", "a", "for a"), ("lead", "b", "for b"), ("b", None, "for\nall")):
        await board.send(sender, to, text)
    first, second = await board.messages("a")
    assert (first.text, second.text, second.sender) == ("for a", "for\nall", "b")
    assert await board.messages("a", first.id) == [second]
    assert [message.text for message in await board.messages("b")] == ["for b"]


async def test_a_log_gives_its_last_lines(board):
    await board.log("w", "".join(f"{number:>100}\n" for number in range(2000)))
    await board.log("w", "nul \0 and \udc80")
    last = await board.last_lines(log_of("w"), 1500)
    assert [line.text.strip() for line in (last[0], *last[-2:])] == ["501", "1999", "nul ␀ and ?"]
