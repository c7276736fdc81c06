import subprocess

from support.deck import FOREDECK, puppet, wait_until
from support.driver import update
from support.tty import Tty


def last_prompt(deck):
    return wait_until(lambda: deck.received("session/prompt"))[-1]["prompt"][0]["text"]


def test_a_commands_output_is_shown_and_can_be_sent_to_the_agent(deck, start):
    repl = start()
    repl.enter("/send")
    repl.wait_for("no output to send")
    repl.enter(r"!printf 'na%s? ' me; read x; printf '\033]52;c;eA==\007\033]2;title\007hello %s @a ```' $x; exit 2")
    repl.wait_for(r"(?s)name\?.*ctrl\+\] detaches")
    repl.enter("you")
    repl.wait_for("hello you @a ```\n✗ The command ended with exit 2")
    assert b"\x1b]52" not in repl.raw and b"\x1b]2;title" not in repl.raw
    repl.enter("/send Why?")
    repl.finish()
    sent = last_prompt(deck)
    assert sent.startswith("Why?\n\nI ran this in a terminal (exit 2):\n\n````\n$ printf")
    assert sent.endswith("name? you\nhello you @a ```\n````")
    assert deck.json("terminal", "list") == []


def test_a_terminal_is_detached_from_and_found_as_it_was(deck, start):
    repl = start()
    repl.enter("/attach")
    terminal = repl.wait_for(r"detaches · terminal (\d+)")[1]
    repl.type("printf '\\033[?1000h\\033[31m漢%s\\033[m\\n' 字; cat\rhalf")
    repl.wait_for("漢字(?s:.*)half|half(?s:.*)漢字")
    before = repl.text(), repl.screen.cursor
    assert repl.screen.mode(1000)
    repl.type("\x1d")
    repl.wait_for(f"Come back with: /attach {terminal}")
    assert not repl.screen.mode(1000)

    again = Tty(deck, "terminal", "attach", terminal)
    again.wait_for("half")
    assert (again.text(), again.screen.cursor) == before
    deck.json("terminal", "close", terminal)
    assert again.wait_for_exit() == 0
    assert "has ended" in again.text()


def test_piped_lines_can_send_an_output_too(deck):
    line = [FOREDECK, "repl", "--agent", puppet()]
    done = subprocess.run(
        line, input=b"!echo 4$((1+1))\n/send\n", cwd=deck.workspace, env=deck.env, capture_output=True
    )
    assert b"42\n" in done.stdout
    assert last_prompt(deck).endswith("\n42\n```")


def test_an_agents_command_shows_its_output_while_it_runs(deck, start):
    repl = start("--agent", puppet())
    repl.enter("shell echo $((6*7)); while [ ! -e on ]; do sleep 0.02; done")
    repl.proposal()
    repl.enter("/approve")
    repl.wait_for(r"\b42\n")
    (deck.workspace / "on").touch()
    repl.finish()
    call = {"toolCallId": "own", "status": "in_progress"}
    printing = update("tool_call_update", **call, _meta={"terminal_output": {"data": "x\ny\n"}})
    repl.paste(f"{update('tool_call', **call, title='make', kind='execute')} ; {printing} ; gate never")
    repl.type("\r")
    repl.wait_for(r"\bx\n\W*y\n")
