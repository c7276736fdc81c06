"""Times `session search` over 1,000 sessions with 200 MB of prompts, messages and commands. Prints one JSON object.

The text is lines of Python's standard library in random order, with some Chinese. It goes through the real event log.
"""

import asyncio
import json
import os
import random
import statistics
import subprocess
import sys
import sysconfig
import time
from pathlib import Path

from foredeck.backend.folders import Folders
from foredeck.backend.model import events
from foredeck.backend.model.base import now
from foredeck.backend.model.blocks import ToolCall
from foredeck.backend.model.sessions import Session
from foredeck.backend.store.database import Database
from foredeck.backend.store.log import EventLog

SESSIONS = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
CHARACTERS_IN_EACH = 200_000
QUERIES = {
    "rare": ["quokka"],
    "absent": ["wombatish"],
    "absent_phrase": ["the self return"],
    "common": ["self"],
    "common_in_oldest": ["self", "--session", "s0"],
    "one_letter": ["e"],
    "cjk_one": ["鼯"],
    "cjk_two": ["鼯鼠"],
    "cjk_common": ["丁七"],
}


async def fill(folder):
    chance, library = random.Random(1), Path(sysconfig.get_path("stdlib"))
    lines = [line.strip() for path in sorted(library.glob("*.py")) for line in path.read_text().split("\n")]
    lines = [line for line in lines if len(line) > 20]
    letters, weights = [chr(0x4E00 + rank) for rank in range(3000)], [1 / rank for rank in range(1, 3001)]
    lines += ["".join(chance.choices(letters, weights, k=30)) for _ in range(len(lines) // 20)]
    log = EventLog(database := Database(folder), 0)
    for number in range(SESSIONS):
        id, block, size = f"s{number}", 0, 0
        record = Session(
            id=id, agent="a", runtime="a", workspace="/", state="stopped", created_at=now(), active_at=now()
        )
        log.append(events.SessionUpdated(session=record), id, 0)
        while size < CHARACTERS_IN_EACH:
            prompt, command, answer = ("\n".join(chance.choices(lines, k=k)) for k in (4, 1, chance.randint(5, 150)))
            answer += " quokka 鼯鼠" * (number == block == 0)
            for event in (
                events.TurnStarted(block=block, text=prompt),
                events.ToolCallUpdated(block=block + 1, call=ToolCall(id="t", title=command, status="completed")),
                events.TextAdded(type="message", block=block + 2, text=answer),
            ):
                log.append(event, id, block // 3 + 1)
            block, size = block + 3, size + len(prompt + command + answer)
        await log.flush()
    await database.close()


def timed(*args):
    start = time.perf_counter()
    done = subprocess.run(["foredeck", "--json", *args], check=True, stdin=subprocess.DEVNULL, capture_output=True)
    return (time.perf_counter() - start) * 1000, json.loads(done.stdout)["data"]


def median(*args):
    return round(statistics.median(timed(*args)[0] for _ in range(9)))


if __name__ == "__main__":
    data = Folders.find(os.environ).data
    if os.path.exists(os.path.join(data, "foredeck.db")):
        sys.exit("Set FOREDECK_HOME to an empty folder.")
    asyncio.run(fill(data))
    figures = {"bare_call_ms": median("session", "show", "--session", "s0", "--limit", "0")}
    milliseconds, found = timed("session", "search", "quokka")
    assert [hit["session_id"] for hit in found] == ["s0"]
    figures["index_from_nothing_s"] = round(milliseconds / 1000, 1)
    figures |= {f"{name}_ms": median("session", "search", *query) for name, query in QUERIES.items()}
    figures["deep_page_ms"] = median("session", "search", "self", "--before", "1000")
    figures["delete_ms"] = round(timed("session", "delete", "--session", "s1", "--yes")[0])
    figures |= {f"{name}_mb": os.path.getsize(f"{data}/{name}.db") // 10**6 for name in ("foredeck", "search")}
    timed("daemon", "stop")
    print(json.dumps(figures))
