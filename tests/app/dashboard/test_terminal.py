"""The real program on a pseudo-terminal."""

import json
import re
import subprocess
import sys
import time

from foredeck.widgets.dialogs.guard import KeyGuard
from support.deck import puppet, wait_until
from support.tty import Tty

CTRL_G, CTRL_O, CTRL_Q, CTRL_R, F3 = "\x07", "\x0f", "\x11", "\x12", "\x1bOR"
GUARD_SECONDS = KeyGuard.seconds


def test_the_first_paint_needs_neither_pydantic_nor_httpx():
    check = "import sys, foredeck.app.dashboard.start, foredeck.app.dashboard.window; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", check], capture_output=True, text=True, check=True).stdout.split()
    assert "textual" in loaded and not {"pydantic", "httpx", "click"} & set(loaded)


def test_the_demo_plays_by_keyboard_without_colour_and_quitting_says_what_runs(deck):
    tty = Tty(deck, "demo", env={"NO_COLOR": "1", "COLORTERM": "truecolor"})
    for shown in (r"\+ +return decode", r"\$ .*unittest"):
        tty.wait_for(f"(?s)ctrl.g to answer.*{shown}")
        tty.type(CTRL_G)
        tty.wait_for("esc back")
        time.sleep(GUARD_SECONDS)  # A card ignores a key that comes hard on the last answer.
        tty.type("y")
    tty.wait_for("(?s)Both tests pass.*completed")
    tty.type(CTRL_Q)
    assert tty.wait_for_exit() == 0
    assert "1 session still running" in tty.text()
    assert not re.search(rb"\x1b\[(?:[\d;]*;)?(?:[34][0-8]|9[0-7]|10[0-7])(?:;[\d;]*)?m", tty.raw)


def test_the_terminal_is_lent_to_a_login_and_to_the_editor(deck):
    tty = Tty(deck, "--agent", puppet("login"), env={"EDITOR": "printf ' and the editor\\n' >>"})
    tty.wait_for("Message")
    tty.type("say from the keys")
    tty.wait_for("needs a login")
    tty.type(CTRL_R)
    tty.wait_for("In the terminal")
    tty.type("terminal\r")
    tty.wait_for("Password:")
    tty.type("sesame\r")
    tty.wait_for("Logged in to puppet")
    tty.type(CTRL_O)
    tty.wait_for("say from the keys and the editor")
    tty.type("\r")
    tty.wait_for("(?s)❯ say from the keys and the editor.*completed")


def test_markup_and_escapes_stay_text_in_panes_toasts_titles_and_notifications(deck):
    nasty = "[/tmp/x][b\x1b]52;c;eA==\x07"
    shown = re.escape("[/tmp/x][b␛]52;c;eA==␇")
    plan = {"sessionUpdate": "plan", "entries": [{"content": nasty, "status": "pending", "priority": "low"}]}
    ask = {
        "toolCall": {"toolCallId": "1", "title": nasty},
        "options": [{"optionId": str(n), "name": nasty + str(n), "kind": "allow_once"} for n in (1, 2)],
    }
    deck.settings(notify="both")
    deck.json("session", "create", "--agent", puppet(), "--name", nasty)
    tty = Tty(deck, cols=160, rows=40)
    tty.wait_for(f"╭─ {shown} · puppet")
    tty.type(f"update {json.dumps(plan)} ; ask session/request_permission {json.dumps(ask)}\r")
    for place in (f"│▌! {shown}", f"(?m)^│ · {shown}", f"Proposal 1 · {shown} · {shown}", f"{shown}2"):
        tty.wait_for(place)
    tty.type(f"\x1b[200~{nasty.replace(chr(27), '')}\x1b[201~\r")
    tty.wait_for(r"○ \[/tmp/x\]\[b\]52")
    tty.type(f"/switch '{nasty[:10]}'\r")
    tty.wait_for(r"No session .*\[/tmp/x\]\[b")
    tty.type(F3)
    tty.wait_for(f"(?s)─ Inbox.*│▌! {shown}")
    assert b"\x1b]52" not in tty.raw
    assert b"\x1b]2;(1) Foredeck\x1b\\" in tty.raw
    assert re.search(f"\x07\x1b]9;Foredeck · {shown}: {shown}\x1b", tty.raw.decode(errors="replace"))


def test_a_killed_window_leaves_its_turn_waiting_and_its_draft_saved(deck):
    tty = Tty(deck, "--agent", puppet())
    tty.wait_for("Message")
    tty.type("edit notes.txt hello\rhalf a thought")
    tty.wait_for("ctrl.g to answer")
    saved = deck.root / "deck/data/state/composer.json"
    wait_until(lambda: saved.exists() and "half a thought" in saved.read_text())
    tty.process.kill()
    deck.json("proposal", "approve", "1")
    Tty(deck).wait_for("(?s)approved by you.*completed.*half a thought")


def test_without_a_daemon_to_reach_it_fails_with_the_reason(deck):
    tty = Tty(deck, "dashboard", "--via", "daemon")
    assert tty.wait_for_exit() == 1
    assert "DAEMON_UNAVAILABLE" in tty.text()


def test_with_no_daemon_quitting_asks_before_it_ends_a_turn(deck):
    tty = Tty(deck, "dashboard", "--via", "local", "--agent", puppet())
    tty.wait_for("Message")
    tty.type("say ready ; gate never\r")
    tty.wait_for("● working")
    tty.type(CTRL_Q)
    tty.wait_for("there is no daemon")
    tty.type("\x1b")
    tty.wait_for(r"\A(?![\s\S]*there is no daemon)")
    tty.type("\x03")
    tty.wait_for("(?s)cancelled.*· idle")
    tty.type(CTRL_Q)
    assert tty.wait_for_exit() == 0
    assert not deck.daemon_pid
