import json
import os
import re
import signal

import psutil

from support.deck import is_alive, puppet, wait_until


def test_attaching_shows_what_happened_and_what_still_waits_and_marks_it_read(deck, start):
    deck.json("session", "create", "--agent", puppet(), "--name", "fix")
    deck.json("session", "prompt", "backlog 30 ; cost 0.62 ; edit a.py x = 1", "--no-wait")
    deck.json("proposal", "approve", deck.json("session", "wait", "--until", "proposal")["proposals"][0]["id"])
    assert deck.json("session", "wait")["session"]["unread"]
    repl = start("--workspace", ".")
    repl.wait_for("idle · fix · puppet · small · auto mode · 41% context · \\$0.62")
    assert re.search(r"(?s)earlier blocks.*Step 29.*Edit a.py.*\+ x = 1.*approved by you", repl.everything())
    assert not deck.json("session", "list")[0]["unread"]
    repl.enter("shell rm -r build")
    repl.proposal()
    repl.leave()
    assert "The session waits for you" in repl.text()
    again = start("--session", "fix")
    again.wait_for(r"(?s)❯ shell rm -r build.*\$ rm -r build.*/approve")


def test_the_first_prompt_asks_which_agent_and_makes_a_session(deck, start):
    for name in ("claude-agent-acp", "opencode"):
        (program := deck.workspace.parent / name).write_text(f"#!/bin/sh\nexec {puppet()}\n")
        program.chmod(0o700)
    repl = start("--workspace", ".", env={"PATH": f"{deck.workspace.parent}:{deck.bin}"})
    repl.wait_for("no session yet")
    repl.enter("say hello")
    repl.wait_for(r"(?s)\? Which agent\?.*1-2\?")
    repl.type("\x03")
    repl.wait_for("(?s)✗ .*❯ say hello\n")
    assert deck.json("session", "list") == []
    repl.enter("")
    repl.wait_for(r"1-2\?\n")
    repl.enter("claude")
    repl.finish()
    assert deck.json("session", "list")[0]["runtime"] == "claude"


def test_new_is_like_the_session_on_screen_and_a_taken_name_is_asked_about(deck, start):
    repl = start()
    repl.enter("/rename one")
    repl.enter("/new --name one")
    repl.wait_for(r"Another name:\n\n\?\n")
    repl.enter("two")
    repl.wait_for("(?s)── two.*idle · two · puppet")
    repl.enter("/session delete")
    repl.wait_for(r"yes or no\?")
    repl.enter("yes")
    repl.wait_for("(?s)The session was deleted.*no session yet")
    repl.enter("/switch")
    repl.wait_for(r"1  one +idle · puppet.*\n\n1-1\?\n")
    repl.enter("1")
    repl.wait_for("idle · one · puppet")
    assert [session["name"] for session in deck.json("session", "list")] == ["one"]


def test_a_login_waits_for_the_draft_and_then_runs_on_the_terminal(deck, start):
    gate = deck.workspace / "gate"
    repl = start("--agent", puppet("login", f"gated={gate}"))
    repl.type("1")
    repl.wait_for("❯ 1")
    gate.touch()
    repl.wait_for("(?s)Log in to puppet.*❯ 1\n +a question waits")
    repl.enter(" more thing")
    repl.wait_for(r"1-3\?\n")
    repl.enter("3")
    repl.wait_for("Password:")
    repl.enter("sesame")
    repl.wait_for("(?s)❯ 1 more thing.*✓ completed")


def test_a_turn_that_needs_a_login_asks_for_it_and_is_sent_again(deck, start):
    repl = start(rows=50)
    repl.enter("fail -32000 Authentication required")
    repl.wait_for(r"1-3\?\n")
    repl.enter("2")
    repl.wait_for(r"(?s)Enter ABCD\nhttp://localhost/device.*yes or no\?")
    repl.enter("y")
    wait_until(lambda: len(deck.received("session/prompt")) == 2)
    repl.wait_for(r"(?s)yes or no\? y.*❯ fail.*✗ failed")
    assert (deck.home / "puppet-login").exists() and "/approve" not in repl.everything()


def test_waiting_commands_leave_the_prompt_usable_and_stop_at_ctrl_c(deck, start):
    repl = start(rows=60)
    repl.enter("/events follow")
    repl.wait_for(r"/events follow \(ctrl\+c stops it\)")
    repl.enter("say seen ; gate never")
    repl.wait_for(r"message +seen")
    repl.enter("/session wait")
    repl.wait_for(r"/session wait \(ctrl\+c stops it\)")
    repl.type("\x03")
    repl.wait_for("Stopped /session wait")
    repl.type("\x03")
    repl.wait_for("Stopped /events follow")
    assert deck.json("session", "list")[0]["state"] == "working"
    repl.enter("/cancel")
    repl.wait_for("! cancelled")


def test_shell_diff_help_and_the_agents_own_commands(deck, start):
    (other := deck.workspace / "inner").mkdir()
    repl = start("--agent", puppet(), "--workspace", other, rows=70, cols=160)
    repl.enter("/session policy --approve edits")
    repl.enter("edit a.py x = 1")
    repl.finish()
    for line, shown in (
        ("/diff", r"(?s)❯ /diff\n.*a.py.*\+ x = 1"),
        ("!printf %s $PWD; exit 3", rf"\n{other}\s*\n✗ The command ended with exit 3"),
        ("/help approve", r"/proposal approve ID \[OPTIONS\] +or /approve"),
        ("/aprove", "Did you mean `/proposal approve`"),
        ("/compact now", "(?s)❯ /compact now.*✓ completed"),
        ("!printf 'st%s' arted; sleep 1000", "started"),
    ):
        repl.enter(line)
        repl.wait_for(shown)
    repl.type("\x03")
    repl.wait_for("The command ended with (signal 2|exit 130)")
    repl.enter("/exit")
    assert repl.wait_for_exit() == 0
    assert deck.received("session/prompt")[-1]["prompt"][0]["text"] == "/compact now"


def test_escapes_and_markup_stay_literal_and_no_color_has_no_colour(deck, start):
    hostile = "[/tmp/x] [b \x1b]52;c;aGk=\x07 \x1b[31m"
    updates = [
        {"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": f"said {hostile}"}},
        {"sessionUpdate": "tool_call", "toolCallId": "t", "title": f"tool {hostile}", "status": "completed"},
        {"sessionUpdate": "session_info_update", "title": "[b \x1b]52;c;aGk=\x07"},
        {"sessionUpdate": "available_commands_update", "availableCommands": [{"name": "zz", "description": hostile}]},
    ]
    steps = [f"update {json.dumps(update)}" for update in updates]
    repl = start(env={"NO_COLOR": "1"}, rows=50)
    deck.json("session", "prompt", " ; ".join([*steps, f"shell echo {hostile}"]), "--no-wait")
    repl.proposal()
    repl.type("/z")
    literal = re.escape("[/tmp/x] [b ␛]52;c;aGk=␇ ␛[31m")
    repl.wait_for(rf"(?s)\nsaid {literal}.*tool {literal}.*\$ echo {literal}.*/zz +{literal}.*· \[b ␛\]52")
    assert b"\x1b]" not in repl.raw
    codes = {int(code or 0) for found in re.findall(rb"\x1b\[([\d;]*)m", repl.raw) for code in found.split(b";")}
    assert max(codes) < 30


def test_a_lost_daemon_is_said_and_nothing_is_lost_or_repeated(deck, start):
    repl = start(rows=50)
    repl.enter("flood 3 ; gate never")
    repl.wait_for("w0 w1 w2")
    repl.type("flood")
    deck.kill_daemon()
    repl.wait_for("(?s)The daemon went away.*Connected again.*✗ failed.*❯ flood")
    repl.enter(" 1")
    repl.wait_for("✓ completed")
    assert repl.everything().count("w0 w1 w2") == 1


def test_closing_the_terminal_ends_an_agent_that_runs_in_this_process(deck, start):
    repl = start("--via", "local", "--agent", puppet())
    repl.enter("say begun ; hang")
    repl.wait_for("\nbegun")
    children = psutil.Process(repl.process.pid).children(recursive=True)
    os.close(repl._fd)
    repl.process.wait(30)
    assert children and not any(is_alive(child.pid) for child in children)


def test_an_unknown_session_ends_with_its_error(deck, start):
    repl = start("--session", "nowhere")
    assert repl.wait_for_exit() == 1
    assert re.search("SESSION_NOT_FOUND.*nowhere", repl.everything())


def test_a_broken_settings_file_is_said_and_a_signal_restores_the_terminal(deck, start):
    deck.settings(theme="plaid")
    repl = start()
    assert "There is no theme plaid" in repl.text()
    repl.process.send_signal(signal.SIGTERM)
    repl.wait_for_exit()
    assert "The session is kept" in repl.text() and not repl.screen.mode(2004)
