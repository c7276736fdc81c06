"""Times `diagnose` over 1,000 sessions, 100 jobs and a log of 4 MB. Prints one JSON object.

A tenth of the sessions have crashed, so that there are hints to work out. They go through the real event log.
"""

import asyncio
import json
import os
import sys
import time

import psutil
from search import median, timed

from foredeck.backend.daemon.start import log_path, recorded_pid
from foredeck.backend.folders import Folders, open_private
from foredeck.backend.model import events
from foredeck.backend.model.base import now
from foredeck.backend.model.sessions import Failure, Session, TurnSummary
from foredeck.backend.store.database import Database
from foredeck.backend.store.log import EventLog

SESSIONS, TURNS, JOBS, LOG_LINES, IDLE_SECONDS = 1000, 10, 100, 50_000, 30
CRASH = Failure(code="RUNTIME_PROCESS_FAILURE", message="a exited with code 7.")


async def fill(folder, sessions=SESSIONS, workspace="/"):
    log = EventLog(database := Database(folder), 0)
    for number in range(sessions):
        id, crashed = f"s{number}", number % 10 == 0
        times = {"created_at": now(), "active_at": now()}
        record = Session(id=id, agent=f"a{number % 5}", runtime="a", workspace=workspace, state="stopped", **times)
        log.append(events.SessionUpdated(session=record), id, 0)
        for turn in range(1, TURNS + 1):
            end = TurnSummary(turn=turn, outcome="failed" if crashed else "completed", error=CRASH if crashed else None)
            after = {"cost": turn / 10, "turns": turn, "blocks": turn * 3, "state": "crashed" if crashed else "stopped"}
            for event in (
                events.TurnStarted(block=turn * 3 - 3, text="Run the tests."),
                events.TextAdded(type="message", block=turn * 3 - 2, text="They pass. " * 200),
                events.TurnEnded(block=turn * 3 - 1, summary=end),
                events.SessionUpdated(session=record.model_copy(update=after)),
            ):
                log.append(event, id, turn)
        await log.flush()
    await database.close()


def idle_percent(daemon):
    before = sum(daemon.cpu_times()[:2])
    time.sleep(IDLE_SECONDS)
    return round((sum(daemon.cpu_times()[:2]) - before) / IDLE_SECONDS * 100, 2)


if __name__ == "__main__":
    folders = Folders.find(os.environ)
    if os.path.exists(os.path.join(folders.data, "foredeck.db")):
        sys.exit("Set FOREDECK_HOME to an empty folder.")
    asyncio.run(fill(folders.data))
    with open(log_path(folders), "w", opener=open_private) as file:
        file.write("2027-03-01 09:00:00,000 INFO foredeck.sessions: session s1: turn 1 completed\n" * LOG_LINES)
    timed("session", "search", "quokka")  # Its index is built first, as it would be in a store that grew over time.
    daemon = psutil.Process(recorded_pid(folders))
    figures = {"idle_cpu_percent": idle_percent(daemon)}
    for number in range(JOBS):
        job = ["--name", f"j{number}", "--schedule", "0 9 29 2 *", "--message", "Go", "--session", "s1"]
        timed("config", "cron", "jobs", "create", *job)
    figures["idle_with_jobs_cpu_percent"] = idle_percent(daemon)
    milliseconds, found = timed("diagnose", "overview")
    assert (sum(found["conversations"].values()), found["cron"]["total"], len(found["hints"])) == (SESSIONS, JOBS, 50)
    figures |= {
        "bare_call_ms": median("session", "show", "--session", "s0", "--limit", "0"),
        "first_overview_ms": round(milliseconds),
        "overview_ms": median("diagnose", "overview"),
        "all_conversations_ms": median("diagnose", "conversations", "list", "--limit", str(SESSIONS)),
        "costs_ms": median("diagnose", "costs"),
        "jobs_list_ms": median("config", "cron", "jobs", "list"),
        "log_tail_ms": median("diagnose", "logs", "tail"),
        "log_search_ms": median("diagnose", "logs", "tail", "--contains", "quokka"),
    }
    timed("daemon", "stop")
    print(json.dumps(figures))
