"""The real program, with its signals, pipes and terminal."""

import json
import os
import re
import signal
import subprocess
import sys

import pytest

from foredeck.backend.build import VERSION
from support.deck import FOREDECK, Deck, puppet
from support.tty import Tty


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    deck = Deck(tmp_path_factory.mktemp("shared").resolve())
    deck.json("session", "list")
    yield deck
    deck.close()


@pytest.fixture
def session(shared):
    return shared.json("session", "create", "--agent", puppet())["id"]


def until_it_speaks(process):
    while json.loads(process.stdout.readline()).get("type") != "message":
        pass


def last_record(process):
    return [json.loads(line) for line in process.stdout.read().splitlines()][-1]


def outcome(deck, session):
    return deck.json("session", "wait", "--session", session)["last_turn"]["outcome"]


def test_a_call_imports_only_the_standard_library_and_platformdirs(deck):
    code = (
        "import sys; before = set(sys.modules); from foredeck.app.launcher.main import main; main()\n"
        "print(*set(sys.modules) - before, file=sys.stderr)"
    )
    env = {name: value for name, value in deck.env.items() if name != "FOREDECK_HOME"}
    folders = ["--data-dir", deck.folders.data]
    for _ in ("starting the daemon", "using it"):
        argv = [sys.executable, "-c", code, "session", "list", *folders]
        done = subprocess.run(argv, env=env, capture_output=True, text=True, check=True)
        modules = set(done.stderr.split())
        assert {name.partition(".")[0] for name in modules} - sys.stdlib_module_names == {"foredeck", "platformdirs"}
    assert not modules & {"asyncio", "dataclasses", "subprocess", "logging", "http"}


def test_the_version(deck):
    assert deck.cli("session", "list", "-V").stdout == f"foredeck {VERSION}\n"


def test_via_daemon_starts_one_only_when_told_to(deck):
    assert deck.cli("state", "show", "--via", "daemon").returncode == 1 and deck.daemon_pid is None
    assert deck.cli("state", "show", "--via", "daemon", "--ensure-daemon").returncode == 0


def test_a_large_input_arrives_whole(shared):
    diff = "+ a línë\n" * 200_000
    assert shared.cli("run", "Review this", "-", "--agent", puppet(), input=diff).stdout == f"Review this\n\n{diff}"


@pytest.mark.parametrize("argv", [("session", "list"), ("settings", "list")])
def test_an_idle_stdin_is_no_input_where_nothing_is_needed(shared, argv):
    assert shared.spawn(*argv, "--stdin", "--json", stdin=subprocess.PIPE).wait(30) == 0


def test_where_a_field_is_needed_stdin_is_waited_for(shared):
    needing = shared.spawn("proposal", "show", "--stdin", stdin=subprocess.PIPE)
    for _ in range(2):  # Longer than the patience.
        assert shared.spawn("session", "list", "--stdin", stdin=subprocess.PIPE).wait(30) == 0
    assert needing.communicate('{"id": 999}')[1].startswith("PROPOSAL_NOT_FOUND")


@pytest.mark.parametrize("via", ["daemon", "local"])
def test_waiting_for_stdin_can_be_ended(shared, via):
    process = shared.spawn("run", "-", "--via", via, "--json", stdin=subprocess.PIPE)
    process.stdin.write("more than a pipe holds\n" * 50_000)
    process.stdin.flush()
    process.terminate()
    assert (json.load(process.stdout)["error"]["code"], process.wait()) == ("CANCELLED", 130)


def test_a_mistyped_flag_with_no_command_is_an_error(deck):
    done = deck.cli("--verison")
    assert (done.returncode, done.stdout) == (2, "") and "--verison" in done.stderr


def test_a_closed_stdin_is_empty(shared):
    assert shared.cli("session", "list", "--stdin", preexec_fn=lambda: os.close(0)).returncode == 0


@pytest.mark.parametrize("command", [("run",), ("session", "prompt")])
def test_ctrl_c_cancels_the_turn(shared, session, command):
    process = shared.spawn(*command, "say Hi ; gate never", "--session", session, "--stream")
    until_it_speaks(process)
    process.send_signal(signal.SIGINT)
    error = last_record(process)["error"]
    assert (error["code"], error["details"]["outcome"], error["details"]["text"]) == ("CANCELLED", "cancelled", "Hi")
    assert process.wait() == 130


def test_ctrl_c_on_a_queued_prompt_spares_the_turn_that_runs(shared, session):
    shared.json("session", "prompt", f"gate {session}", "--session", session, "--no-wait")
    queued = shared.spawn("session", "prompt", "later", "--session", session, "--stream")
    queued.stdout.readline()
    queued.send_signal(signal.SIGINT)
    assert queued.wait() == 130
    record = shared.json("session", "show", "--session", session)["session"]
    assert (record["state"], record["queue"]) == ("working", [])


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_run_dies_with_its_caller_and_session_prompt_does_not(shared, session, number):
    gate = f"{session}-gate"
    for command, expected in ((("run",), "cancelled"), (("session", "prompt"), "completed")):
        process = shared.spawn(*command, f"say Hi ; gate {gate}", "--session", session, "--stream")
        until_it_speaks(process)
        process.send_signal(number)
        if number == signal.SIGTERM:
            assert last_record(process)["error"]["code"] == "CANCELLED"
        process.wait()
        if expected == "completed":
            assert shared.json("session", "show", "--session", session)["session"]["state"] == "working"
            (shared.workspace / gate).touch()
        assert outcome(shared, session) == expected


def test_sigterm_never_cuts_a_record_short(shared):
    process = shared.spawn("run", "-", "--agent", puppet(), "--stream", stdin=subprocess.PIPE)
    process.stdin.write("gate never ; " + "more than a pipe holds " * 20_000)
    process.stdin.close()
    process.stdin = None  # So that the deck does not try to flush it.
    begun = process.stdout.read(1000)
    process.terminate()
    records = [json.loads(line) for line in (begun + process.stdout.read()).splitlines()]
    assert (records[-1]["error"]["code"], process.wait()) == ("CANCELLED", 130)


@pytest.mark.parametrize("via", ["daemon", "local"])
def test_a_closed_pipe_ends_quietly(shared, via):
    process = shared.spawn("run", "drip 100000 0.01", "--agent", puppet(), "--via", via)
    process.stdout.read(1)
    process.stdout.close()
    process.stdout = None  # So that the deck does not try to read it.
    assert (process.stderr.read(), process.wait()) == ("", 141)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_to_a_local_run_cancels_it(shared, number):
    process = shared.spawn("run", "say Hi ; gate never", "--agent", puppet(), "--via", "local", "--stream")
    until_it_speaks(process)
    process.send_signal(number)
    assert (last_record(process)["error"]["details"]["outcome"], process.wait()) == ("cancelled", 130)


def test_ctrl_c_ends_a_follower_with_the_envelope(shared, session):
    process = shared.spawn("events", "follow", "--since", 0, "--json")
    process.stdout.readline()
    process.send_signal(signal.SIGINT)
    assert (last_record(process)["error"]["code"], process.wait()) == ("CANCELLED", 130)


def test_when_the_daemon_is_killed_every_form_still_ends_properly(deck):
    run = ("run", "say Hi ; gate never", "--agent", puppet())
    ndjson, yaml, text = deck.spawn(*run, "--stream"), deck.spawn(*run, "--stream", "-f", "yaml"), deck.spawn(*run)
    until_it_speaks(ndjson)
    assert text.stdout.read(2) == "Hi" and yaml.stdout.readline() == "---\n"
    deck.kill_daemon()
    assert last_record(ndjson)["error"]["code"] == "DAEMON_UNAVAILABLE"
    assert re.search(
        r"---\nsuccess: false\nerror:\n  code: DAEMON_UNAVAILABLE\n( .*\n|meta:\n)+\.\.\.\n$", yaml.stdout.read()
    )
    assert text.stdout.read() == "\n" and text.stderr.read().startswith('DAEMON_UNAVAILABLE command="run": ')
    assert [process.wait() for process in (ndjson, yaml, text)] == [1, 1, 1]


def test_a_waiting_proposal_is_printed_with_the_command_that_answers_it(shared, session):
    process = shared.spawn("session", "prompt", "edit asked.txt text", "--session", session)
    while not (found := re.match(r"foredeck (proposal approve \d+)", process.stderr.readline())):
        assert process.poll() is None
    assert shared.cli(*found[1].split()).returncode == 0
    assert process.wait() == 0 and (shared.workspace / "asked.txt").exists()


def test_a_terminal_shows_progress_and_keeps_none_of_it(shared):
    tty = Tty(shared, "run", "say One. ; shell sh wait.sh ; say Two.", "--agent", puppet(), "--unanswered", "wait")
    (shared.workspace / "wait.sh").write_text("until [ -e enough ]; do sleep 0.05; done\n")
    proposal = tty.wait_for(r"(?s)foredeck proposal approve (\d+).*needs you · \d+s")[1]
    shared.json("proposal", "approve", proposal)
    tty.wait_for(r"working · \d+s · sh wait.sh")
    (shared.workspace / "enough").touch()
    assert tty.wait_for_exit() == 0
    assert not re.search("[⠀-⣿]", tty.text()) and re.search(r"(?s)^One\.\n.*\n✓ sh wait.sh\n\s*Two\.", tty.text())


def test_a_login_that_needs_a_terminal_gets_the_callers(shared):
    tty = Tty(shared, "session", "authenticate", "console", "--agent", puppet("login"))
    tty.wait_for("Password:")
    tty.type("sesame\n")
    assert tty.wait_for_exit() == 0 and "logged in" in tty.text()


def test_a_deleted_folder_is_named_as_the_cause(deck):
    script = f"mkdir gone; cd gone; rmdir ../gone; {FOREDECK} session list"
    env = deck.env | {"PATH": os.defpath}
    done = subprocess.run(script, shell=True, cwd=deck.workspace, env=env, capture_output=True, text=True)
    assert done.returncode == 1 and "current folder has been deleted" in done.stderr


def test_a_workspace_whose_name_is_not_text_cannot_spoil_the_store(shared):
    try:
        os.mkdir(folder := os.fsencode(shared.root) + b"/caf\xe9")
    except OSError:
        pytest.skip("This file system takes only UTF-8 names.")
    assert shared.cli("run", "hello", "--agent", puppet(), cwd=folder).stderr.startswith("VALIDATION")
    assert shared.cli("run", "hello", "--agent", puppet()).stdout == "hello\n"
