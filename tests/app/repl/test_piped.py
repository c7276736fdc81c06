import re
import signal
import subprocess

import pytest

from support.deck import puppet, wait_until


def play(deck, text, *args):
    return deck.cli("repl", *(args or ("--agent", puppet())), input=text)


def test_each_line_waits_for_the_turn_before_and_may_answer_its_proposal(deck):
    lines = [
        "\ufeffdrip 3 0.02",
        "",
        "/model large",
        "edit a.txt new",
        "/approve",
        "!cat a.txt",
        "values",
        "/exit",
        "crash",
    ]
    done = play(deck, "\r\n".join(lines))
    assert (done.returncode, done.stderr) == (0, "")
    assert re.search(
        r'(?s)w0 w1 w2.*Model: large.*\+ new.*approved by you.*a.txt\nnew\n.*"model": "large"', done.stdout
    )
    assert "\x1b" not in done.stdout and len(deck.received("session/prompt")) == 3


def test_a_proposal_that_no_line_answers_exits_3_and_can_be_answered_later(deck):
    done = play(deck, "shell touch ran\nsay next\n")
    [proposal] = deck.json("proposal", "list")
    assert done.returncode == 3 and "$ touch ran" in done.stdout
    assert f"foredeck proposal approve {proposal['id']}" in done.stderr
    later = play(deck, "/approve\n", "--session", proposal["session_id"])
    assert later.returncode == 0 and "✓ completed" in later.stdout
    assert (deck.workspace / "ran").exists() and len(deck.received("session/prompt")) == 1


@pytest.mark.parametrize(
    ("line", "status", "code"),
    [
        ("crash", 1, "RUNTIME_PROCESS_FAILURE"),
        ("fail -32000 Log in", 4, "AUTH_REQUIRED"),
        ("/swich x", 2, "UNKNOWN_COMMAND"),
    ],
)
def test_the_first_failure_ends_it_with_its_own_exit_code(deck, line, status, code):
    done = play(deck, f"{line}\n!touch went-on\n")
    assert (done.returncode, done.stderr.split()[0]) == (status, code)
    assert not (deck.workspace / "went-on").exists()


def test_ctrl_c_cancels_the_turn_while_the_input_is_still_open(deck):
    process = deck.spawn("repl", "--agent", puppet(), stdin=subprocess.PIPE)
    process.stdin.write("gate never\n")
    process.stdin.flush()
    wait_until(lambda: deck.received("session/prompt"))
    process.send_signal(signal.SIGINT)
    assert process.wait(30) == 130
    assert deck.json("session", "wait")["last_turn"]["outcome"] == "cancelled"
