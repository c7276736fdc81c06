import shutil

import pytest

from foredeck.backend.commands.daemon import StopDaemon
from foredeck.backend.commands.terminals import CreateTerminal, ListTerminals
from support.deck import eventually, puppet, wait_until
from support.driver import update
from support.tty import Tty

LEAVE = "ctrl+right_square_bracket"


@pytest.mark.skipif(not shutil.which("vim"), reason="It needs vim.")
def test_an_edit_in_vim_survives_the_dashboard(deck):
    def open_tab():
        (tty := Tty(deck, "dashboard")).wait_for("Terminals")
        tty.type("\x1b[17~")
        tty.wait_for("ctrl.] leave")
        return tty

    (file := deck.workspace / "a.txt").write_text("one\ntwo\n")
    vim = [shutil.which("vim"), "--clean", "-c", "set mouse=a ttymouse=sgr", "a.txt"]
    deck.json("terminal", "create", "--", *vim)
    first = open_tab()
    first.wait_for("│two")
    first.type("A 漢字")
    first.wait_for("(?s)one 漢字.*INSERT")
    first.type("\x1d")
    first.wait_for("n new")
    before = first.text().split("\n")[3:-2]
    first.type("\x11")
    assert first.wait_for_exit() == 0

    second = open_tab()
    second.wait_for("(?s)one 漢字.*INSERT")
    assert second.text().split("\n")[3:-2] == before
    second.type("\x1b[200~ pasted\x1b[201~")
    second.wait_for("pasted")
    second.type("\x1b[<0;3;5M\x1b[<0;3;5m")
    second.wait_for("2,2")
    second.type("-\x1b:wq\r")  # No pause after the Escape.
    second.wait_for("exit 0")
    assert wait_until(file.read_text) == "one 漢字 pasted\nt-wo\n"


async def test_a_shell_line_runs_and_one_key_sends_its_output(dashboard, deck):
    async with dashboard(agent=puppet(), via="local") as me:
        await me.see("idle")
        await me.send("!read x; echo $x in ${PWD##*/} '[b]'; exit 3")
        await me.reach("TerminalView")
        await me.send("typed")
        await me.see(r"(?s)typed in work \[b\].*✗ exit 3")
        await me.press("ctrl+s")
        sent = (await eventually(lambda: deck.received("session/prompt")))[0]["prompt"][0]["text"]
        assert "(exit 3)" in sent and "typed in work [b]" in sent
        await me.reach("Composer")

        call = {"toolCallId": "own", "status": "in_progress"}
        printing = update("tool_call_update", **call, _meta={"terminal_output": {"data": "x\ny\n"}})
        ours = "shell echo $((6*7)); sleep 1000"
        await me.paste(f"{update('tool_call', **call, title='make', kind='execute')} ; {printing} ; {ours}")
        await me.press("enter")
        await me.see(r"(?s)\bx +.?│\n│\W+y\b.*Proposal")
        await me.press("ctrl+g", "y")
        await me.see(r"│\W+42 ")


async def test_terminals_are_scrolled_copied_switched_and_closed(dashboard, elsewhere, deck):
    count = "i=0; while [ $i -lt 100 ]; do i=$((i+1)); echo line $i; done; cat -v"
    await elsewhere.call(CreateTerminal(command=[count], name="counter"))
    async with dashboard(size=(80, 24)) as me:
        await me.press("f6")
        await me.see("line 100")
        await me.press("ctrl+p", "ctrl+n", "f2", "enter")
        await me.see(r"\^P\^N\^\[OQ")
        await me.press(LEAVE, "pageup")
        await me.see("18 rows back")
        top = (await me.see(r"│line (\d+)"))[1]
        await me.pilot.mouse_down(offset=(1, 3))
        await me.pilot.hover(offset=(4, 4))
        await me.pilot.mouse_up(offset=(4, 4))
        await eventually(lambda: me.window.clipboard == f"line {top}\nline")

        await me.press(LEAVE, "n")
        await me.see("● 2 sh")
        await me.send("echo $((6*7))")
        await me.see("42")
        assert [(t.cols, t.rows) for t in (await elsewhere.call(ListTerminals())).items] == [(78, 19)] * 2
        await me.press(LEAVE, "left")
        await me.see("line 100")
        await me.press("x")
        await me.dialog("end counter")
        await me.press("y")
        await me.see_no("counter")
        await me.see("42")

        await elsewhere.call(StopDaemon(force=True))
        await me.see("(?s)has been stopped.*No terminals")
        assert deck.daemon_pid is None
