import json
import os
import shutil
import signal
import stat
import subprocess
import sys
import sysconfig
from pathlib import Path

import psutil
import pytest

from foredeck.backend.commands.sessions import ListSessions
from foredeck.backend.daemon import start
from foredeck.backend.folders import Folders
from support.deck import is_alive, puppet, wait_until


def test_ten_commands_at_once_make_one_daemon(deck):
    racers = [deck.spawn("daemon", "inspect", "--json") for _ in range(10)]
    assert {json.loads(racer.communicate()[0])["data"]["pid"] for racer in racers} == {deck.daemon_pid}
    assert Path(start.log_path(deck.folders)).read_text().count("\n") == 1


def test_it_starts_clean_of_the_shell_and_the_workspace_that_started_it(deck):
    # The launcher imports none of these, and the daemon all.
    for module in ("uvicorn", "pydantic", "sqlite3"):
        (deck.workspace / f"{module}.py").write_text("raise SystemExit('shadowed')\n")
    env = deck.env | {"PYTHONPATH": str(deck.workspace), "API_KEY": "first-shell"}
    assert deck.json("session", "list", env=env) == []
    daemon = psutil.Process(deck.daemon_pid)
    assert daemon.cwd() == "/" and os.getsid(daemon.pid) == daemon.pid
    assert not {"PYTHONPATH", "API_KEY"} & daemon.environ().keys()
    second = deck.cli("run", "env API_KEY", "--agent", puppet(), env=deck.env | {"API_KEY": "second"})
    assert second.stdout.startswith("API_KEY=second")


def test_its_runtime_files_are_private_and_come_and_go_with_it(deck):
    status, folder = deck.json("daemon", "start"), Path(deck.json("paths")["daemon_dir"])
    state = json.loads((folder / "daemon-state.json").read_text())
    assert state == {
        "format": 1,
        "transport": "unix",
        **{key: status[key] for key in ("pid", "build", "socket", "tcp")},
    }
    assert int((folder / "daemon.pid").read_text()) == status["pid"] and (folder / "daemon.sock").is_socket()
    assert (folder / "daemon.lock").samefile(deck.folders.store_lock) and (folder / "daemon.log").samefile(
        status["log"]
    )
    assert not any(stat.S_IMODE(path.stat().st_mode) & 0o077 for path in (folder, *folder.iterdir()))

    assert deck.json("daemon", "stop")["running"] is False
    assert {path.name for path in folder.iterdir()} == {"daemon.lock", "daemon.log", "start.lock"}
    wait_until(lambda: not is_alive(status["pid"]))


def test_what_a_killed_daemon_leaves_does_not_stop_the_next(deck):
    deck.json("daemon", "start", "--transport", "tcp")
    deck.kill_daemon()
    assert deck.json("daemon", "status")["running"] is False
    assert deck.json("session", "list") == []
    assert not os.path.exists(deck.folders.daemon_file("auth.token"))


def test_a_home_too_deep_for_a_socket_path_still_works(deck):
    deck.env["FOREDECK_HOME"] = str(deck.root / ("deep" * 40))
    deck.folders = Folders.find(deck.env)
    assert deck.json("session", "list") == []
    assert len(deck.folders.socket) < 100 and Path(deck.folders.daemon_file("daemon.sock")).is_socket()
    deck.json("daemon", "stop")
    assert not os.path.exists(deck.folders.socket)


def test_it_leaves_when_unused_but_not_while_an_agent_is_up(deck):
    deck.json("session", "create", "--agent", puppet())
    deck.settings(idle_daemon_seconds=0.01, stalled_seconds=0.6)
    pid = deck.daemon_pid
    deck.json("session", "prompt", "gate go", "--no-wait")
    # Housekeeping reports the stall, so by then it has had its chance to leave.
    wait_until(lambda: deck.json("session", "list", "--via", "daemon")[0]["state"] == "stalled")
    deck.json("session", "stop", "--via", "daemon")
    wait_until(lambda: not is_alive(pid))
    assert not os.path.exists(deck.folders.socket)


def test_one_that_has_lost_its_socket_makes_way(deck):
    pid = deck.json("daemon", "inspect")["pid"]
    os.unlink(deck.folders.socket)
    assert deck.json("daemon", "inspect")["pid"] != pid


def test_stop_waits_for_a_turn_or_ends_it_as_told(deck):
    deck.json("session", "create", "--agent", puppet())
    prompt = deck.spawn("session", "prompt", "gate go ; say Done.")
    wait_until(lambda: deck.received("session/prompt"))
    restart, pid = deck.spawn("daemon", "restart", "--when-idle", "--json"), deck.daemon_pid
    assert deck.json("daemon", "status")["pid"] == pid
    (deck.workspace / "go").touch()
    assert prompt.communicate() == ("Done.\n", "")
    assert json.loads(restart.communicate()[0])["data"]["pid"] != pid

    prompt = deck.spawn("session", "prompt", "gate never", "--json")
    wait_until(lambda: len(deck.received("session/prompt")) == 2)
    deck.json("daemon", "stop", "--force")
    assert json.loads(prompt.communicate()[0])["error"]["code"] in ("CANCELLED", "DAEMON_UNAVAILABLE")
    assert deck.daemon_pid is None


def test_in_the_foreground_it_keeps_its_pid_and_ends_on_sigterm(deck):
    env = deck.env | {"TOKEN": "a-token-of-my-own-choosing", "API_KEY": "secret"}
    daemon = deck.spawn("daemon", "run", "--json", "--transport", "tcp", "--auth-token-env", "TOKEN", env=env)
    wait_until(lambda: deck.daemon_pid)
    status = deck.json("daemon", "inspect")
    assert status["pid"] == daemon.pid and Path(status["token_file"]).read_text().strip() == env["TOKEN"]
    assert "API_KEY" not in psutil.Process(daemon.pid).environ()
    daemon.send_signal(signal.SIGTERM)
    out, err = daemon.communicate()
    assert (daemon.returncode, json.loads(out)["success"]) == (0, True) and "Traceback" not in err


async def test_no_daemon_starts_on_a_store_that_a_local_command_holds(deck):
    async with deck.connect("local") as backend:
        await backend.call(ListSessions())
        assert deck.cli("session", "list").stderr.startswith("STORE_LOCKED")


@pytest.fixture
def installed(deck):
    """Runs a copy of Foredeck that the test can upgrade, under a Python of its own."""
    venv = deck.root / "venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    packages = Path(sysconfig.get_path("purelib", vars={"base": venv}))
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    for part in ("app", "backend", "themes", "widgets"):
        shutil.copytree(Path(__file__).parents[3] / part, packages / "foredeck" / part)

    def run(*args):
        main = "import sys; from foredeck.app.launcher.main import main; sys.exit(main())"
        argv = [venv / "bin/python", "-c", main, *args, "--json"]
        return json.loads(subprocess.run(argv, cwd=deck.workspace, env=deck.env, capture_output=True).stdout)

    run.upgrade = (packages / "foredeck/backend/errors.py").touch
    return run


def test_an_upgrade_replaces_an_idle_daemon_and_spares_a_busy_one(deck, installed):
    assert installed("session", "create", "--agent", puppet())["success"]
    first = deck.daemon_pid
    installed.upgrade()
    assert deck.cli("__complete", "bash", "foredeck session use ", "").stdout.count("\n") == 2
    assert deck.daemon_pid == first
    assert installed("session", "prompt", "edit a.txt text", "--no-wait")["success"]
    assert (second := deck.daemon_pid) != first
    installed("session", "wait", "--until", "proposal")

    installed.upgrade()
    error = installed("session", "prompt", "more")["error"]
    assert error["code"] == "DAEMON_OUTDATED"
    assert error["details"]["suggested_command"] == "foredeck daemon restart --when-idle"
    assert installed("daemon", "status")["data"]["outdated"]
    assert installed("proposal", "approve", "1")["success"]
    wait_until(lambda: not installed("daemon", "status")["data"]["busy"])
    assert (deck.workspace / "a.txt").exists() and deck.daemon_pid == second
