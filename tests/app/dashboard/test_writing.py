import json
import subprocess
from pathlib import Path

from foredeck.backend.commands.sessions import DeleteSession
from support.deck import eventually, puppet


def prompts(deck):
    return [params["prompt"][0]["text"] for params in deck.received("session/prompt")]


async def test_prompts_sent_while_the_agent_starts_arrive_whole_and_in_order(deck, dashboard):
    pasted = "\n".join(f"line {number} 日本語\t[b]" for number in range(500))
    async with dashboard(agent=puppet(f"gated={deck.root / 'go'}")) as me:
        await me.type("say firsx\x7ft\rsay 你好\nagain\rnot yet")
        (deck.root / "go").touch()
        await me.see("(?s)❯ say first.*❯ say 你好.*again.*completed")
        assert me.composer.text == "not yet"

        await me.press("ctrl+c")
        await eventually(lambda: not me.composer.text)
        await me.paste(pasted.replace("\n", "\r"))
        await me.see("(?s)line 499.*500 lines")
        assert (me.composer.text, prompts(deck)) == (pasted, ["say first", "say 你好\nagain"])
        await me.press("enter")
        await eventually(lambda: prompts(deck)[2:] == [pasted])


async def test_drafts_and_history_outlive_the_window_and_go_with_their_session(deck, dashboard, elsewhere):
    await elsewhere.start("one")
    await elsewhere.start("two")
    async with dashboard(session="one") as me:
        await me.see("─ one ·")
        await me.send("say a secret")
        await me.see("completed")
        await me.type("for one")
        await me.press("alt+up")
        await me.see("─ two ·")
        assert me.composer.text == ""
        await me.type("for two")
        await me.press("ctrl+q")
    async with dashboard(session="one") as me:
        await eventually(lambda: me.composer.text == "for one")
        await me.press("up")
        assert me.composer.text == "say a secret"
        await me.press("down")
        assert me.composer.text == "for one"
        await me.press("alt+up")
        await eventually(lambda: me.composer.text == "for two")

        await elsewhere.call(DeleteSession(session="one", yes=True))
        saved = Path(deck.folders.state, "composer.json")
        await eventually(lambda: "secret" not in saved.read_text())
        assert list(json.loads(saved.read_text())["drafts"].values()) == ["for two"]
        assert saved.stat().st_mode & 0o077 == 0


async def test_slash_and_at_complete_commands_values_and_files(deck, dashboard):
    subprocess.run(["git", "init", "-q"], cwd=deck.workspace, env=deck.env, check=True)
    for name, text in ((".gitignore", "*.log"), ("login_form.py", "form = 1"), ("login.log", "")):
        (deck.workspace / name).write_text(text)
    async with dashboard(agent=puppet()) as me:
        await me.see("· small ·")
        await me.type("/mode")
        await me.see("/model +Show or set")
        await me.press("down", "enter")
        await me.see("▌small")
        await me.type("la")
        await me.see("▌large")
        await me.press("tab", "enter")
        await me.see("· large ·")

        await me.type("/compa")
        await me.see("/compact +Shorten the context")
        await me.press("enter", "enter")
        await me.see("❯ /compact")

        await me.type("say @lgn")
        await me.see("▌@login_form.py")
        assert "login.log" not in me.text()
        await me.press("enter", "enter")
        await eventually(lambda: len(prompts(deck)) == 2)
        assert deck.received("session/prompt")[1]["prompt"][1]["resource"]["text"] == "form = 1"

        await me.send("/renam me")
        await me.see("Did you mean `/session rename`")
        assert me.composer.text == "/renam me"


async def test_queued_prompts_can_be_edited_and_dropped_and_a_turn_steered_and_cancelled(deck, dashboard):
    async with dashboard(agent=puppet("steering")) as me:
        await me.send("gate never")
        await me.see("ctrl.s steer")
        await me.type("say second\rsay third\r")
        await me.see("Queued 2")
        await me.press("shift+tab")
        await me.reach("QueueList")
        await me.press("d")
        await me.see("Queued 1")
        await me.press("enter")
        await me.dialog("Queued prompt")
        await me.press("end")
        await me.type(", changed")
        await me.press("ctrl+s")
        await me.see("○ say third, changed")

        await me.press("escape")
        await me.type("turn left")
        await me.press("ctrl+s")
        await me.see("steered=turn left")
        await me.press("ctrl+c")
        await me.see("(?s)cancelled.*❯ say third, changed.*completed")
        assert prompts(deck) == ["gate never", "say third, changed"]
