"""A disk that is full or read-only. `make soak` runs these in a mount namespace of their own."""

import json
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

from support.deck import puppet, wait_until

pytestmark = pytest.mark.soak


class Disk:
    def __init__(self, folder):
        self.folder = folder

    def fill(self):
        with suppress(OSError), open(self.folder / "filler", "wb", buffering=0) as filler:
            while True:
                filler.write(bytes(4096))

    def free(self):
        (self.folder / "filler").unlink()

    def remount(self, mode):
        subprocess.run(["mount", "-o", f"remount,{mode}", self.folder], check=True)


@pytest.fixture
def disk(deck):
    """Foredeck's whole home, on 16 MB."""
    (folder := Path(deck.env["FOREDECK_HOME"])).mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=16m,mode=700", "none", folder]).returncode:
        pytest.skip("It needs a mount namespace.")
    yield Disk(folder)
    deck.cli("daemon", "stop", "--force")
    subprocess.run(["umount", "--lazy", folder], check=True)


def failure(deck, *args):
    done = deck.cli(*args, "--json")
    assert "Traceback" not in done.stderr
    error = json.loads(done.stdout)["error"]
    return error["code"], error["message"]


WRITES = [
    ("settings", "set", "theme", "dark"),
    ("proposal", "rules", "add", "deny", "--command", "rm *"),
    ("agent", "create", "--name", "second", "--runtime", "demo"),
    ("agent", "edit", "first", "--description", "Changed"),
    ("task", "create", "Second"),
    ("config", "providers", "create", "local", "--platform", "ollama"),
]


def keep_something(deck):
    deck.json("settings", "set", "theme", "light")
    deck.json("agent", "create", "--name", "first", "--runtime", "demo")
    deck.json("task", "create", "First")
    deck.json("session", "create", "--agent", puppet())
    deck.json("session", "prompt", "one")


def kept(deck):
    return [deck.json(*path.split()) for path in ("settings list", "agent list", "task list", "proposal rules list")]


def test_on_a_full_disk_a_write_fails_by_name_and_a_turn_is_kept_until_there_is_room(deck, disk):
    keep_something(deck)
    before = kept(deck)
    disk.fill()
    for write in WRITES:
        code, message = failure(deck, *write)
        assert (write, code) == (write, "IO_FAILURE") and "space" in message
    code, message = failure(deck, "session", "prompt", "flood 20000")
    assert code == "IO_FAILURE" and "full" in message

    disk.free()
    wait_until(lambda: deck.cli("session", "wait").returncode == 0)
    assert kept(deck) == before
    assert deck.json("session", "prompt", "back")["text"] == "back"
    said = [block["text"] for block in deck.json("session", "show")["blocks"] if block["kind"] == "user"]
    assert said == ["one", "flood 20000", "back"]


@pytest.mark.parametrize("fault", ["full", "read-only"])
def test_a_daemon_that_cannot_write_says_why_and_harms_nothing(deck, disk, fault):
    keep_something(deck)
    before = kept(deck)
    pid = deck.daemon_pid
    deck.json("daemon", "stop")
    wait_until(lambda: not Path(f"/proc/{pid}/fd/1").exists())
    disk.fill() if fault == "full" else disk.remount("ro")
    for write in [*WRITES, ("session", "prompt", "two")]:
        code, message = failure(deck, *write)
        assert code in ("IO_FAILURE", "DAEMON_UNAVAILABLE"), write
        assert any(cause in message for cause in ("space", "full", "Read-only")), (write, message)
    disk.free() if fault == "full" else disk.remount("rw")
    assert kept(deck) == before
    assert deck.json("session", "prompt", "back")["text"] == "back"
