"""Command lines with --host, through a stand-in for ssh."""

import json
import os
import select
import shlex

import pytest

from foredeck.app.launcher import frames
from foredeck.app.launcher.abroad.sieve import Sieve
from foredeck.app.launcher.argv import without_flag
from foredeck.backend.errors import Code, ForedeckError
from foredeck.backend.remote.link import Address, Link
from foredeck.backend.remote.wire import HELLO, RELEASE, Frame
from support.deck import FOREDECK, puppet, wait_until
from support.remote import Box, script

GREETING = Frame(HELLO, json.dumps({"release": RELEASE, "cwd": "/", "home": "/", "workspace": "/"}).encode())


@pytest.fixture(scope="module")
def box(tmp_path_factory):
    box = Box(tmp_path_factory.mktemp("box").resolve())
    box.json("session", "create", "--agent", puppet(), "--name", "s", env=box.near.env | {"NEAR_SECRET": "1"})
    yield box
    box.close()


def answers(deck, *sent):
    """An ssh that sends these frames, whatever it is asked."""
    (deck.root / "sent").write_bytes(b"".join(frame.packed() for frame in sent))
    script(deck.bin / "ssh", f"cat {deck.root}/sent; cat > {deck.root}/asked")


def refusal(monkeypatch, deck, host="box", flags=None, **env):
    monkeypatch.setenv("PATH", str(deck.bin))
    with pytest.raises(ForedeckError) as raised:
        Link(Address(host, deck.env | env, flags or {})).greet(mode="call")
    return raised.value


def test_an_agent_gets_the_logins_environment_there_and_nothing_typed_reaches_ssh(box):
    env = box.near.env | {"FOREDECK_HOST": "box"}
    done = box.near.cli("session", "prompt", "--session=s", "-", input="env FROM_PROFILE ; env NEAR_SECRET", env=env)
    assert done.stdout.split() == ["FROM_PROFILE=yes", "NEAR_SECRET=None"]
    *_, end_of_options, host, line = (box.root / "ssh-arguments").read_text().splitlines()
    assert (end_of_options, host) == ("--", "box") and "session" not in line
    assert box.near.daemon_pid is None


def test_a_command_of_the_caller_runs_there_and_a_suggestion_names_the_host(box):
    assert box.json("daemon", "status")["pid"] == box.far.daemon_pid
    failed = box.cli("session", "show", "--session", "nobody")
    assert failed.returncode == 1 and failed.stderr.endswith("Try: foredeck --host box session list\n")


def test_a_prompt_and_a_follower_lose_and_repeat_nothing_when_the_link_drops(box):
    since = box.json("state", "show")["seq"]
    follower = box.spawn("events", "follow", "--json", "--since", since)
    prompt = box.spawn("session", "prompt", "say one ; gate go ; say two")
    assert prompt.stdout.read(3) == "one"
    wait_until(lambda: select.select([follower.stdout], [], [], 0)[0])  # It too has its link.
    box.set_down(True)
    box.cut()
    assert all(
        "Reconnecting" in process.stderr.readline() + process.stderr.readline() for process in (prompt, follower)
    )
    (box.far.workspace / "go").touch()
    box.far.json("session", "wait")
    box.set_down(False)
    assert (prompt.stdout.read(), prompt.wait()) == ("two\n", 0)
    last = box.far.json("state", "show")["seq"]
    assert [json.loads(follower.stdout.readline())["seq"] for _ in range(last - since)] == list(
        range(since + 1, last + 1)
    )
    assert len([sent for sent in box.far.received("session/prompt") if "gate go" in str(sent)]) == 1


def test_a_write_whose_reply_is_lost_is_not_sent_again(deck):
    script(deck.bin / "ssh", f"echo >> {deck.root}/calls; head -c 40 > /dev/null; cat {deck.root}/sent")
    (deck.root / "sent").write_bytes(GREETING.packed())
    done = deck.cli("--host", "box", "proposal", "approve", "1")
    assert done.stderr.startswith("HOST_UNREACHABLE") and "not sent again" in done.stderr
    assert (deck.root / "calls").read_text() == "\n"


@pytest.mark.parametrize("kind", [frames.RUN_ON_TERMINAL, frames.WANT_STDIN])
def test_the_other_machine_can_neither_run_a_program_here_nor_take_our_input(deck, kind):
    program = json.dumps({"argv": ["touch", "ran"], "env": {}}).encode()
    answers(deck, GREETING, Frame(kind, program), Frame(frames.EXIT, b"0"))
    done = deck.cli("--host", "box", "session", "list", input="private")
    assert done.stderr.startswith("HOST_MISMATCH") and not os.listdir(deck.workspace)


def test_an_agent_cannot_come_back_through_the_link_even_with_no_variables(box):
    env = shlex.join(f"{name}={value}" for name, value in box.near.env.items())
    line = f"own env -i {env} {FOREDECK} --host box proposal rules add allow --kind execute"
    assert "FORBIDDEN" in box.far.json("session", "prompt", line)["text"]
    assert box.far.json("proposal", "rules", "list") == []


def test_an_agent_that_inherits_the_variable_still_reaches_its_own_daemon(box):
    said = box.far.json("session", "prompt", "own FOREDECK_HOST=elsewhere foredeck session list")["text"]
    assert said.startswith("exit=0")


def test_the_boards_trail_is_followed_from_its_own_end(box):
    box.far.json("task", "create", "before")
    follower = box.spawn("events", "follow", "--board", "--json")
    wait_until(lambda: box.far.json("task", "create", "after") and select.select([follower.stdout], [], [], 0.2)[0])
    assert "before" not in (line := follower.stdout.readline()) and json.loads(line)["seq"] > 1
    follower.kill()


def test_a_persons_terminal_may_use_the_link(box):
    env = shlex.join(f"{name}={value}" for name, value in box.near.env.items())
    terminal = box.json("terminal", "create", f"env -i {env} {FOREDECK} --host box session list; echo status=$?")["id"]
    assert "status=0" in box.cli("terminal", "output", terminal, "--follow").stdout


@pytest.mark.parametrize("host", ["-oProxyCommand=touch x", "me@-x", "a b", "$(id)", "box\n"])
def test_a_host_is_never_an_option_or_a_shell_word(monkeypatch, deck, host):
    assert refusal(monkeypatch, deck, host).code == Code.VALIDATION


def test_each_reason_for_no_link_is_named(monkeypatch, deck):
    assert "Cannot run ssh" in refusal(monkeypatch, deck).message
    script(deck.bin / "ssh", r"printf 'me@box: \033]0;Permission denied.\n' >&2; exit 255")
    error = refusal(monkeypatch, deck)
    assert (error.code, error.message) == (Code.HOST_UNREACHABLE, "Cannot reach box. me@box: ␛]0;Permission denied.")
    script(deck.bin / "ssh", "echo 'UNKNOWN_COMMAND' >&2; exit 2")
    assert refusal(monkeypatch, deck).code == Code.HOST_MISMATCH
    answers(deck, Frame(HELLO, b'{"release": "9.0.0/1"}'))
    error = refusal(monkeypatch, deck)
    assert error.code == Code.HOST_MISMATCH and "9.0.0" in error.message and RELEASE in error.message


def test_foredeck_is_found_off_the_path_or_where_it_is_named(monkeypatch, tmp_path):
    box = Box(tmp_path)
    (box.far.bin / "foredeck").unlink()
    assert "not found on box" in refusal(monkeypatch, box.near, FOREDECK_REMOTE_PROGRAM="nowhere; touch x").message
    for place, env in ((".local/bin/foredeck", {}), ("my tools/fd", {"FOREDECK_REMOTE_PROGRAM": "~/my tools/fd"})):
        (box.far.home / place).parent.mkdir(parents=True)
        (box.far.home / place).symlink_to(FOREDECK)
        assert refusal(monkeypatch, box.near, **env, flags={"cwd": "gone"}).message.startswith("On box: --cwd gone")
        (box.far.home / place).unlink()


def test_only_text_and_colour_reach_a_terminal(monkeypatch):
    monkeypatch.setattr(os, "isatty", lambda fd: fd == 1)
    sieve, sent = Sieve(), "\x1b[1;31mé\x1b[0m\x1b]52;c;eA==\x07\x9b6n\n".encode()
    shown = b"".join(sieve.passed(frames.STDOUT, bytes([byte])) for byte in sent)
    assert shown.decode() == "\x1b[1;31mé\x1b[0m?]52;c;eA==??6n\n" and sieve.passed(frames.STDERR, sent) == sent


def test_only_the_flag_itself_is_kept_from_the_other_machine():
    words = ["--host", "a", "run", "--name", "--host", "--host=b", "--", "--host", "c"]
    assert without_flag(words, "host") == ["run", "--name", "--host", "--", "--host", "c"]
