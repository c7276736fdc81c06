"""--host through OpenSSH itself, to an sshd of the test's own."""

import asyncio
import json
import os
import signal
import socket
import subprocess
import threading
from functools import partial
from http.client import HTTPConnection
from http.server import HTTPServer, SimpleHTTPRequestHandler

import psutil
import pytest

from foredeck.app.common.feed import Feed
from foredeck.app.common.typist import Typist
from foredeck.backend.commands.sessions import CreateSession
from foredeck.backend.commands.terminals import CreateTerminal, ReadTerminal
from foredeck.backend.commands.turns import PromptSession
from foredeck.backend.model.terminals import Typed
from foredeck.backend.remote import channels
from support.deck import eventually, puppet, wait_until
from support.remote import HOST, SshBox
from support.tty import Tty

pytestmark = pytest.mark.servers


@pytest.fixture
def box(tmp_path, monkeypatch):
    box = SshBox(tmp_path.resolve())
    monkeypatch.setenv("PATH", f"{box.near.bin}:{os.environ['PATH']}")
    yield box
    box.close()


def on_terminal(box, *args):
    return Tty(box.near, "--host", HOST, "--cwd", box.far.workspace, *args)


def fetch(port, path):
    connection = HTTPConnection("127.0.0.1", port, timeout=30)
    connection.request("GET", path)
    return connection.getresponse().read()


def test_prompt_approve_use_a_terminal_upload_and_forward(box):
    box.json("session", "create", "--agent", puppet())
    prompt = box.spawn("session", "prompt", "edit a.txt hello ; say done")
    assert any(f"foredeck --host {HOST} proposal approve 1" in line for line in prompt.stderr)
    box.json("proposal", "approve", "1")
    assert prompt.wait() == 0 and (box.far.workspace / "a.txt").read_text() == "hello\n"

    tty = on_terminal(box, "terminal", "attach")
    tty.wait_for(f"terminal 1 on {HOST}")
    tty.type("cat a.txt\r")
    tty.wait_for("hello")
    box.cut()
    box.json("terminal", "input", "1", "--enter", "echo", "$((6*7))")
    tty.wait_for("42")
    tty.type("\x1d")
    assert tty.wait_for_exit() == 0

    (box.near.workspace / "big").write_bytes(content := os.urandom(20_000_000))
    box.json("file", "upload", "big")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=box.far.workspace)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        holder = box.spawn("port-forward", "create", "--remote-port", server.server_port, "--stream")
        port = json.loads(holder.stdout.readline())["data"]["local_port"]
        assert fetch(port, "/big") == content
        box.cut()
        wait_until(lambda: not any(child.status() != "zombie" for child in psutil.Process(holder.pid).children()))
        assert fetch(port, "/a.txt") == b"hello\n"
        server.shutdown()
    assert [forward["connections"] for forward in box.json("port-forward", "list")] == [2]
    box.json("port-forward", "delete", port)
    assert holder.wait() == 0
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))
    assert not psutil.Process(box.far.daemon_pid).net_connections("tcp") and box.near.daemon_pid is None


def test_no_event_is_lost_or_repeated_however_often_the_link_is_cut(box):
    box.json("session", "create", "--agent", puppet())
    follower = box.spawn("events", "follow", "--json", "--since", "0")
    prompt = box.spawn("session", "prompt", "drip 1500 0.005 ; gate go", "--stream")
    lines = []
    for _ in range(4):
        lines += [prompt.stdout.readline() for _ in range(12)]
        box.cut()
    (box.far.workspace / "go").touch()
    *events, envelope = map(json.loads, [*lines, *prompt.stdout])
    stored = [
        json.loads(line)
        for line in box.far.cli("events", "follow", "--json", "--since=0", "--no-wait").stdout.splitlines()[:-1]
    ]
    assert events == stored[events[0]["seq"] - 1 : events[-1]["seq"]]
    said = "".join(event["text"] for event in events if event["type"] == "message")
    assert said.split() == envelope["data"]["text"].split() == [f"w{n}" for n in range(1500)]
    assert [json.loads(follower.stdout.readline()) for _ in stored] == stored
    assert prompt.stderr.read().count("Reconnecting") >= 2 and len(box.far.received("session/prompt")) == 1


async def test_a_window_notices_a_silent_link_and_leaves_a_stuck_shared_connection(box, monkeypatch):
    box.configure("ControlMaster auto", f"ControlPath {box.root}/shared")
    heard, states = [], []
    async with box.connect() as backend:
        await backend.call(CreateSession(agent=puppet()))
        feed = await Feed.start(backend, heard.extend, states.append)
        following, since = asyncio.create_task(feed.follow()), feed.overview.seq
        box.cable.stall()
        monkeypatch.setattr(channels, "SILENT_BEATS", 1)
        await asyncio.to_thread(box.far.json, "session", "prompt", "unseen")
        await eventually(lambda: any(event.type == "turn_ended" for event in heard))
        assert [event.seq for event in heard] == list(range(since + 1, heard[-1].seq + 1))
        assert states[0].code == "HOST_UNREACHABLE" and states[-1] is None
        assert (await backend.call(PromptSession(text="again"))).turn == 2
        following.cancel()


async def test_keys_that_do_not_wait_for_each_other_arrive_in_order(box):
    async with box.connect() as backend:
        terminal = await backend.call(CreateTerminal(command=["head", "-1"], cols=400))
        typist, text = Typist(backend, terminal.id, pytest.fail), "".join(map(str, range(120)))
        for key in text + "\r":
            typist.send(Typed(kind="bytes", text=key))
            await asyncio.sleep(0)
        assert (await backend.call(ReadTerminal(terminal=terminal.id, follow=True))).text.split() == [text, text]


def test_a_cut_download_leaves_nothing(box):
    with open(box.far.workspace / "huge", "wb") as file:
        file.truncate(1 << 33)
    download = box.spawn("file", "download", "huge")
    wait_until(lambda: os.listdir(box.near.workspace))
    box.cut()
    assert download.communicate()[1].startswith("HOST_UNREACHABLE") and not os.listdir(box.near.workspace)


def test_ctrl_c_cancels_the_turn_over_a_shared_connection(box):
    box.configure("ControlMaster auto", f"ControlPath {box.root}/shared")
    box.json("session", "create", "--agent", puppet())
    holder = box.spawn("events", "follow")
    wait_until((box.root / "shared").exists)
    before = box.cable.connections
    tty = on_terminal(box, "session", "prompt", "say begun ; gate never")
    tty.wait_for("begun")
    tty.type("\x03")
    assert tty.wait_for_exit() == 130 and box.cable.connections == before
    assert box.json("session", "wait")["last_turn"]["outcome"] == "cancelled"
    holder.send_signal(signal.SIGTERM)
    assert holder.wait() == 130


def test_ssh_asks_its_questions_before_the_dashboard_which_then_survives_a_cut(box):
    (box.root / "known_hosts").unlink()
    subprocess.run(["ssh-keygen", "-q", "-p", "-P", "", "-N", "open sesame", "-f", box.root / "key"], check=True)
    tty = on_terminal(box, "--agent", puppet())
    tty.wait_for("continue connecting")
    tty.type("yes\r")
    tty.wait_for("passphrase")
    tty.type("open sesame\r")
    tty.wait_for(rf"Sessions.*{HOST}")
    tty.type("say one ; gate go ; say -two\r")
    tty.wait_for(r"one\s+[│▌]?\s*\n")
    box.cut()
    tty.wait_for("Reconnecting.*Cannot reach")
    (box.far.workspace / "go").touch()
    subprocess.run(["ssh-keygen", "-q", "-p", "-P", "open sesame", "-N", "", "-f", box.root / "key"], check=True)
    tty.wait_for("one-two")


def test_the_repl_logs_in_and_runs_a_shell_on_the_other_machine(box):
    tty = on_terminal(box, "repl", "--agent", puppet("login"))
    tty.wait_for("1-3")
    tty.type("3\r")
    tty.wait_for("Password")
    tty.type("sesame\r")
    tty.wait_for(rf"{HOST} · . idle")
    assert (box.far.home / "puppet-login").exists() and not (box.near.home / "puppet-login").exists()
    tty.type("!echo $FROM_PROFILE$((6*7))\r")
    tty.wait_for("yes42")
    tty.type("\x04")
    tty.wait_for(f"foredeck --host {HOST} repl")
    piped = box.cli("repl", input="!echo $HOME; exit 3\n")
    assert str(box.far.home) in piped.stdout and "exit 3" in piped.stderr


def test_a_command_that_takes_over_its_process_gets_signals_and_gives_its_exit_code(box):
    daemon = box.spawn("daemon", "run")
    wait_until(lambda: box.far.daemon_pid)
    box.json("session", "list")
    daemon.terminate()
    assert daemon.communicate()[0] == "The daemon has stopped.\n" and daemon.returncode == 0


def test_a_host_that_is_down_or_unknown_is_unreachable(box):
    box.set_down(True)
    assert box.cli("session", "list").stderr.startswith("HOST_UNREACHABLE")
    box.set_down(False)
    box.configure("StrictHostKeyChecking yes")
    (box.root / "known_hosts").unlink()
    assert "Host key verification failed" in box.cli("repl").stderr
