import asyncio
import re
import subprocess
import sys
from pathlib import Path

from foredeck.backend.commands.proposals import AddRule
from foredeck.backend.commands.sessions import CreateSession, ListSessions, ShowSession
from foredeck.backend.commands.turns import Run
from foredeck.backend.commands.watch import FollowEvents
from foredeck.backend.daemon import start
from foredeck.backend.errors import Code
from support.deck import eventually, is_alive, puppet
from support.driver import Driver, failure


async def test_the_daemon_and_this_process_give_the_same_results_and_failures(deck):
    text, seen = "line\u2028separator \x85 ✓", {}
    for via in ("local", None):
        events = []

        async def keep(batch, events=events):
            events += [event.text for event in batch if event.type == "message"]

        async with deck.connect(via) as backend:
            result = await backend.stream(Run(text=text, agent=puppet()), keep)
            error = await failure(backend.call(ShowSession(session="nobody")))
            seen[via] = (type(result), result.text, events, error.to_json())
    assert seen["local"] == seen[None] and seen[None][1:3] == (text, [text])


async def test_beside_a_daemon_local_has_a_private_store_and_the_same_rules(deck):
    async with deck.connect() as daemon:
        kept = await daemon.call(CreateSession(agent=puppet()))
        await daemon.call(AddRule(effect="allow", kind="edit"))
        async with deck.connect("local") as local:
            assert (await local.call(ListSessions())).items == []
            assert (await local.call(Run(text="edit a.txt text", agent=puppet()))).files_changed == ["a.txt"]
        assert [session.id for session in (await daemon.call(ListSessions())).items] == [kept.id]


async def test_with_no_daemon_local_uses_the_real_store_and_ends_its_agents(deck):
    async with deck.connect("local") as backend:
        session = await Driver.start(backend)
        pid = int((await session.prompt("own echo $PPID")).text.split()[1])
    assert not is_alive(pid) and deck.daemon_pid is None
    async with deck.connect("local") as backend:
        assert (await backend.call(ShowSession(session=session.id))).session.turns == 1


async def test_a_daemon_that_must_already_run_is_not_started(deck):
    async with deck.connect("daemon") as backend:
        assert (await failure(backend.call(ListSessions()))).code == Code.DAEMON_UNAVAILABLE
        assert not backend.is_reachable()


async def test_hanging_up_cancels_a_run_and_a_lost_daemon_is_an_error(deck):
    async with deck.connect() as backend:
        running = asyncio.create_task(backend.call(Run(text="gate never", agent=puppet())))
        await eventually(lambda: deck.received("session/prompt"))
        running.cancel()
        await eventually(lambda: deck.received("session/cancel"))

        heard = asyncio.Event()

        async def hear(events):
            heard.set()

        following = asyncio.create_task(backend.stream(FollowEvents(since=0), hear))
        await heard.wait()
        deck.kill_daemon()
        assert (await failure(following)).to_json() == start.lost(deck.folders).to_json()


def test_the_example_in_the_manual(deck):
    example = re.search(r"(?s)```python\n(.*?)```", (Path(__file__).parents[3] / "docs/python.md").read_text())[1]
    argv = [sys.executable, "-c", example, puppet(), "edit docs/a.md text ; edit code.py text"]
    done = subprocess.run(argv, cwd=deck.workspace, env=deck.env, capture_output=True, text=True)
    assert done.stdout == "completed ['docs/a.md']\n", done.stderr
    assert not (deck.workspace / "code.py").exists()
