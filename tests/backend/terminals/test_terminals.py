import asyncio

import pytest

from foredeck.backend.commands.lifetime import InspectDaemon, RetireDaemon
from foredeck.backend.commands.terminals import (
    CloseTerminal,
    CreateTerminal,
    ListTerminals,
    ReadTerminal,
    ResizeTerminal,
    TypeInTerminal,
    WatchTerminals,
)
from foredeck.backend.commands.watch import ShowState
from foredeck.backend.errors import Code
from support.deck import eventually, is_alive
from support.driver import failure


async def shows(backend, text, terminal="1"):
    async def there():
        shown = (await backend.call(ReadTerminal(terminal=terminal))).text
        return text in shown and shown

    return await eventually(there, text)


async def run(backend, *command, **fields):
    terminal = await backend.call(CreateTerminal(command=list(command), **fields))
    return await backend.call(ReadTerminal(terminal=terminal.id, follow=True))


async def test_a_shell_is_typed_into_resized_and_interrupted(backend):
    script = (
        "trap 'echo resized $LINES $COLUMNS' WINCH; echo ready; read -r; echo got $REPLY; while sleep 0.02; do :; done"
    )
    await backend.call(CreateTerminal(command=["bash", "-c", script], name="web"))
    await shows(backend, "ready")
    await backend.call(TypeInTerminal(terminal="web", text="漢字", key=["backspace"], enter=True))
    await shows(backend, "got 漢\n".strip())
    await backend.call(ResizeTerminal(terminal="1", rows=10, cols=50))
    await shows(backend, "resized")
    assert (await failure(backend.call(TypeInTerminal(terminal="1", key=["nope"])))).details["field"] == "key"
    await backend.call(TypeInTerminal(terminal="1", key=["ctrl+c"]))
    ended = (await backend.call(ReadTerminal(terminal="1", follow=True))).terminal
    assert (ended.state, ended.rows, ended.cols) == ("signal 2", 10, 50)


async def test_the_exit_status_and_the_output_stay_until_it_is_closed(backend, deck):
    ended = await run(backend, 'echo "$TERM $PWD"; exit 3', cols=200)
    assert (ended.text, ended.terminal.exit_status) == (f"xterm-256color {deck.workspace}", 3)
    assert (await backend.call(ListTerminals())).items == [ended.terminal]
    assert (await failure(backend.call(TypeInTerminal(terminal="1", text="x")))).code == Code.TERMINAL_EXITED
    await backend.call(CloseTerminal(terminal="1"))
    assert (await failure(backend.call(ReadTerminal(terminal="1")))).code == Code.TERMINAL_NOT_FOUND
    assert (await backend.call(ShowState())).seq == 0


@pytest.mark.parametrize(
    ("fields", "field"),
    [({"command": ["nope", "x"]}, "command"), ({"workspace": "gone"}, "workspace"), ({"name": "web"}, "name")],
)
async def test_a_terminal_that_cannot_start_says_why(backend, fields, field):
    await run(backend, "echo", name="web")
    assert (await failure(backend.call(CreateTerminal(**fields)))).details["field"] == field
    assert (await backend.call(ListTerminals())).total == 1


async def test_one_projects_variables_do_not_reach_another(deck):
    deck.env["SECRET"] = "kept"
    async with deck.connect("local") as backend:
        assert (await run(backend, "echo [$SECRET]")).text == "[kept]"
        assert (await run(backend, "echo [$SECRET]", workspace=str(deck.home))).text == "[]"


async def test_closing_ends_what_ignores_a_hang_up(backend):
    terminal = await backend.call(CreateTerminal(command=["trap '' HUP; sleep 1000 & echo $! started; wait"]))
    job = int((await shows(backend, "started")).split()[0])
    await backend.call(CloseTerminal(terminal="1"))
    assert not is_alive(job) and not is_alive(terminal.pid)


async def test_a_large_paste_arrives_whole(backend, deck):
    await backend.call(CreateTerminal(command=["cat > pasted"]))
    text = "".join(f"line {n}\n" for n in range(20_000))
    await backend.call(TypeInTerminal(terminal="1", text=text, paste=True, key=["ctrl+d"]))
    await backend.call(ReadTerminal(terminal="1", follow=True))
    assert (deck.workspace / "pasted").read_text() == text


async def test_a_watcher_gets_changes_and_a_stuck_one_holds_nothing_up(backend):
    frames, free = [], asyncio.Event()

    async def take(batch):
        frames.extend(event.screen for event in batch if event.type == "screen_changed")
        await free.wait()

    script = (
        "echo ready; read x; head -c 3000000 /dev/zero; i=0; while [ $i -lt 999 ]; do i=$((i+1)); echo $i; done; cat"
    )
    await backend.call(CreateTerminal(command=[script], rows=3))
    watching = asyncio.create_task(backend.stream(WatchTerminals(terminal="1"), take))
    await eventually(lambda: frames)
    await backend.call(TypeInTerminal(terminal="1", enter=True))
    await shows(backend, "999")
    free.set()
    await eventually(lambda: len(frames) == 2 and frames[1].lines[1] == (("999", ""),))
    await backend.call(TypeInTerminal(terminal="1", text="x"))
    await eventually(lambda: len(frames) == 3)
    assert (frames[2].lines, frames[2].cursor) == ({2: (("x", ""),)}, (1, 2))
    watching.cancel()


async def test_a_running_terminal_keeps_the_host(backend):
    await backend.call(CreateTerminal(command=["cat"]))
    assert (await backend.call(InspectDaemon())).busy == ["terminal 1"]
    assert (await failure(backend.call(RetireDaemon()))).code == Code.DAEMON_BUSY
    assert not backend._host.services.lifetime.is_replaceable
    retiring = asyncio.create_task(backend.call(RetireDaemon(when_idle=True)))
    await backend.call(TypeInTerminal(terminal="1", key=["ctrl+d"]))
    assert (await retiring).busy == []


def test_following_from_a_shell_and_clearing_up_after_a_crash(deck):
    deck.json("terminal", "create", "printf '\\033]52;c;eA==\\007\\033[31mone\\n'; read x; printf two")
    following = deck.spawn("terminal", "output", "1", "--follow")
    assert following.stdout.readline() == "one\n"
    assert deck.cli("terminal", "input", "1", "--enter", "--", "-x").stdout == "Typed into terminal 1.\n"
    assert following.communicate()[0] == "-x\ntwo\n"

    stubborn = deck.json("terminal", "create", "trap '' HUP; sleep 1000 & echo $!; wait")
    job = int(deck.spawn("terminal", "output", "2", "--follow").stdout.readline())
    deck.kill_daemon()
    assert is_alive(job)
    assert deck.json("terminal", "list") == []
    assert not is_alive(job) and not is_alive(stubborn["pid"])
