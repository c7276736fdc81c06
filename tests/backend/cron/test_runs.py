"""The real files and bookkeeping, on a clock that the test sets."""

import asyncio
import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from foredeck.backend.cron import jobs as jobs_module
from foredeck.backend.cron.jobs import Jobs, StoredJob
from foredeck.backend.cron.reading import settle
from foredeck.backend.cron.runs import Runs
from foredeck.backend.errors import Code, ForedeckError
from foredeck.backend.pulse import Pulse
from support.deck import eventually

START = datetime(2027, 3, 1, 8, 30, tzinfo=UTC)


class World:
    def __init__(self, folder):
        self.folder, self.now, self.performed, self.outcome = folder, START, [], None
        self.may_end = asyncio.Event()
        self.may_end.set()

    async def boot(self):
        """A new daemon, which knows only what is on the disk."""
        self.runs = Runs(await Jobs(str(self.folder)).load(), self.perform, Pulse())
        self.runs.clock = lambda: self.now
        await self.runs.recover()

    async def add(self, schedule, id="j", **fields):
        place = {"execution_mode": "new_conversation", "agent": "a", "workspace": "/", "approve": "reads"}
        timing = {"schedule": settle(schedule, "UTC", self.now), "schedule_description": "", "anchor": self.now}
        job = StoredJob(id=id, name=id, message="Go", created_at=self.now, **place, **timing, **fields)
        await self.runs.jobs.add(job.planned(self.now))

    async def perform(self, job, note):
        self.performed.append(f"{job.runs[-1].due_at:%m-%d %H:%M}")
        await self.may_end.wait()
        if self.outcome:
            raise self.outcome

    async def at(self, clock, days=0):
        self.now = datetime.fromisoformat(f"2027-03-01 {clock}Z") + timedelta(days=days)
        nap = await self.runs.tick()
        if self.may_end.is_set():
            await asyncio.gather(*self.runs.going.values())
        return nap

    @property
    def history(self):
        return [(run.status, f"{run.due_at:%H:%M}", run.slots) for run in self.runs.jobs.get("j").runs]


@pytest.fixture
async def world(tmp_path):
    await (world := World(tmp_path)).boot()
    return world


async def test_a_job_runs_at_its_slot_and_not_before_or_again(world):
    await world.add("0 * * * *")
    assert await world.at("08:59:58") == 2
    assert world.performed == []
    for clock in ("09:00:00", "09:00:00", "09:00:01", "09:59:59", "10:00:00.004"):
        await world.at(clock)
    assert world.history == [("ok", "09:00", 1), ("ok", "10:00", 1)]


async def test_a_restart_at_the_due_second_runs_the_slot_once(world):
    await world.add("0 * * * *")
    for clock in ("08:59:59", "09:00:00", "09:00:00", "10:00:02"):
        await world.boot()
        await world.at(clock)
    assert world.performed == ["03-01 09:00", "03-01 10:00"]


async def test_a_run_that_a_kill_cut_off_is_an_error_and_is_not_repeated(world):
    await world.add("0 * * * *")
    world.may_end.clear()
    await world.at("09:00:00")
    await eventually(lambda: world.performed)
    killed = world.runs.going["j"]

    await world.boot()
    await world.at("09:00:00")

    assert (world.history, world.runs.going) == ([("error", "09:00", 1)], {})
    assert world.runs.jobs.get("j").runs[0].error.code == Code.DAEMON_UNAVAILABLE
    killed.cancel()
    await asyncio.wait([killed])


@pytest.mark.parametrize("schedule", ["30 * * * *", "every 1h"])
async def test_after_a_sleep_through_five_slots_the_last_runs_and_four_are_missed(world, schedule):
    await world.add(schedule)
    await world.at("13:50:00")
    await world.at("14:30:00")
    assert world.history == [("missed", "09:30", 4), ("ok", "13:30", 1), ("ok", "14:30", 1)]


async def test_a_slot_that_is_older_than_the_grace_is_missed(world):
    await world.add("0 9 * * *", grace_minutes=0)
    await world.at("09:02:00")
    await world.at("09:00:29", days=1)
    assert world.history == [("missed", "09:00", 1), ("ok", "09:00", 1)]


@pytest.mark.parametrize(("clock", "status"), [("09:00:00", "ok"), ("12:00:00", "missed")])
async def test_a_one_off_ends_and_lets_the_daemon_go(world, clock, status):
    await world.add("at 09:00")
    assert world.runs.has_work
    assert await world.at(clock) is None
    await world.at("08:00:00")
    await world.at("09:00:00")
    assert (world.history, world.runs.has_work) == ([(status, "09:00", 1)], False)


async def test_a_clock_that_is_set_back_repeats_nothing(world):
    await world.add("0 * * * *")
    for clock in ("09:00:00", "10:00:00", "08:50:00", "09:00:00", "10:00:00", "11:00:00"):
        await world.at(clock)
        await world.boot()
    assert world.performed == ["03-01 09:00", "03-01 10:00", "03-01 11:00"]


async def test_a_clock_that_was_a_year_ahead_does_not_silence_the_job(world):
    await world.add("0 9 * * *")
    for clock, days in (("09:00:00", 0), ("09:10:00", 300), ("09:20:00", 0), ("09:00:00", 1)):
        await world.at(clock, days)
    assert world.performed == ["03-01 09:00", "12-26 09:00", "03-02 09:00"]


async def test_a_run_that_is_still_going_is_not_piled_upon(world):
    await world.add("every 1m")
    world.may_end.clear()
    for clock in ("08:31:00", "08:32:00", "08:33:00"):
        await world.at(clock)
    assert (await world.runs.run_now("j")).status == "skipped"
    world.may_end.set()
    await world.at("08:33:30")
    await world.at("08:34:00")
    assert world.history == [("ok", "08:31", 1), ("skipped", "08:32", 3), ("ok", "08:34", 1)]


async def test_history_is_bounded(world, monkeypatch):
    monkeypatch.setattr(jobs_module, "MOST_RUNS", 3)
    await world.add("every 1m")
    for minute in range(31, 37):
        await world.at(f"08:{minute}:00")
    assert [run.id for run in world.runs.jobs.get("j").runs] == [4, 5, 6]


async def test_a_bug_in_one_run_is_an_error_in_its_history(world):
    await world.add("0 * * * *")
    world.outcome = ZeroDivisionError()
    await world.at("09:00:00")
    assert world.runs.jobs.get("j").shown().failing
    world.outcome = None
    await world.at("10:00:00")
    assert world.history == [("error", "09:00", 1), ("ok", "10:00", 1)]


async def test_a_job_that_is_deleted_during_its_run_stays_deleted(world):
    await world.add("0 * * * *")
    world.may_end.clear()
    await world.at("09:00:00")
    await world.runs.jobs.remove("j")
    world.may_end.set()
    await world.at("10:00:00")
    assert list((world.folder / "jobs").iterdir()) == []


async def test_a_slot_that_cannot_be_written_down_waits_without_spinning(world):
    await world.add("0 * * * *")
    (world.folder / "jobs").rename(world.folder / "away")
    (world.folder / "jobs").touch()
    assert (await world.at("09:00:00"), world.performed) == (30, [])
    (world.folder / "jobs").unlink()
    await world.at("09:00:30")
    assert world.history == [("ok", "09:00", 1)]


async def test_damaged_and_newer_files_are_reported_and_harm_no_other_job(world):
    for name in "abcdj":
        await world.add("0 * * * *", id=name)
    files = {json.loads(path.read_text())["record"]["id"]: path for path in (world.folder / "jobs").iterdir()}
    harm = {"a": ("}", ""), "b": ('"format": 1', '"format": 2'), "c": ("0 * * * *", "0"), "d": ("UTC", "Mars")}
    for name, (old, new) in harm.items():
        files[name].write_text(files[name].read_text().replace(old, new))

    await world.boot()
    await world.at("09:00:00")

    assert world.performed == ["03-01 09:00"]
    assert set(map(Path, world.runs.jobs.unreadable)) == {files[name] for name in harm}
    assert files["j"].stat().st_mode & 0o077 == 0


async def test_it_sleeps_until_a_job_is_added_and_records_the_run_that_a_stop_cuts_off(world):
    assert await world.runs.tick() is None
    serving = asyncio.create_task(world.runs.serve())
    await asyncio.sleep(0)
    world.may_end.clear()
    await world.add("at 08:30:00.02")
    world.now += timedelta(seconds=1)
    await eventually(lambda: world.performed)
    serving.cancel()
    await asyncio.wait([serving])
    assert world.history == [("error", "08:30", 1)]


async def test_there_is_a_limit_to_the_jobs(world, monkeypatch):
    monkeypatch.setattr(jobs_module, "MOST_JOBS", 1)
    await world.add("@daily")
    with pytest.raises(ForedeckError, match="limit"):
        await world.add("@daily", id="k")
