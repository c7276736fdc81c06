import re

from foredeck.backend.commands.sessions import ListSessions
from support.deck import eventually, puppet


def listed(me):
    return re.findall(r"(?m)^│[▌ ]\S (\w+) +\d+[sm] │", me.text())


async def test_the_list_puts_the_needy_first_holds_still_under_the_cursor_and_filters(deck, dashboard, elsewhere):
    (deck.root / "other").mkdir()
    await elsewhere.start("api")
    await elsewhere.start("docs", workspace=str(deck.root / "other"))
    await elsewhere.start("web")
    async with dashboard(size=(80, 24), session="web") as me:
        await me.see("─ web ·")
        assert "docs" not in me.text()
        await me.press("ctrl+l")
        await me.see("(?s)work/.*web.*api.*other/.*docs")
        await elsewhere.prompt("docs", "shell ls")
        await me.see("needs you · ls")
        assert listed(me) == ["web", "api", "docs"]

        await me.press("down", "enter")
        await me.see("─ api ·")
        await me.pilot.resize_terminal(120, 36)
        await me.see("(?s)Waiting for you.*docs.*work/.*web.*api")

        await me.press("ctrl+l", "/")
        await me.type("other needs")
        await me.see("Sessions 1/3")
        await me.press("enter", "enter")
        await me.see("─ docs ·")
        await me.press("ctrl+l", "escape")
        await me.see("Sessions 3 ")


async def test_two_sessions_side_by_side_and_any_pane_filling_the_screen(deck, dashboard, elsewhere):
    await elsewhere.start("left", "backlog 150 ; plan Look,Mend,Test ; cost 0.62")
    await elsewhere.start("right", "say from the right")
    await elsewhere.until("right", unread=True)
    async with dashboard(size=(160, 40), session="left") as me:
        await me.see(r"41% context · \$0.62")
        await me.see(r"(?s)\$0.62 today.*╭─ Plan 1/3")
        await me.press("f7")
        await me.see("─ left ·.*─ right ·")
        await elsewhere.until("right", unread=False)
        await me.press("f8")
        await me.see("Message right")
        await me.send("say again")
        await elsewhere.until("right", turns=2, state="idle")

        await me.press("f8", "f7", "pageup")
        await me.see("more below")
        assert "─ right ·" not in me.text()
        await me.press("ctrl+f")
        await me.pick("Find", "module_3.py")
        await me.see("✓ Read module_3.py")

        await me.press("f9")
        await me.see_no("─ Sessions|Message puppet")
        await me.press("f9", "escape", "escape")
        await me.reach("Composer")
        await me.press("f9")
        await me.see_no("─ Sessions")
        await me.see("(?s)─ left ·.*Message puppet")


async def test_a_session_is_made_set_up_renamed_forked_stopped_and_deleted(deck, dashboard, elsewhere):
    deck.settings(default_agent=puppet())
    await elsewhere.start("taken", workspace=str(deck.home))
    async with dashboard() as me:
        await me.see("Type a message to start")
        await me.press("ctrl+n")
        await me.dialog("New session")
        await me.fill("Workspace", "nowhere")
        await me.fill("Name", "taken")
        await me.fill("Model", "large")
        await me.press("ctrl+s")
        await me.dialog(r"is[\s│]+not[\s│]+a[\s│]+folder")  # Where it wraps depends on the path.
        await me.fill("Workspace", ".")
        await me.press("ctrl+s")
        await me.pick("Another name", "mine")
        await me.see("─ mine · puppet · large")
        await me.send("say hello")
        await me.see("completed")

        await me.send("/mode")
        await me.pick("Mode", "plan")
        await me.see("large · plan")
        await me.press("ctrl+l", "o")
        await me.pick("Options", "fast")
        await me.pick("─ Fast", "on")
        await elsewhere.until("mine", chosen={"model": "large", "mode": "plan", "fast": True})

        await me.press("r")
        await me.pick("Rename", "mine-too")
        await me.see("─ mine-too ·")
        await me.press("x")
        await elsewhere.until("mine-too", state="stopped")
        await me.press("f")
        await me.see("Forked from mine-too")
        await me.reach("Composer")
        await me.press("ctrl+l", "d")
        await me.dialog("and its transcript")
        await me.press("y")
        await me.see("Sessions 2 ")
        assert {session.name for session in (await elsewhere.call(ListSessions())).items} == {"taken", "mine-too"}

        await me.press("i")
        await me.pick("Import a past session", "older")
        await me.see("(?s)an old prompt.*an old answer")


async def test_one_key_logs_in_restarts_after_a_crash_and_raises_the_cap(deck, dashboard):
    deck.settings(spending_cap=1)
    async with dashboard(agent=puppet("login")) as me:
        await me.see("needs a login.*ctrl.r log in")
        await me.press("ctrl+r")
        await me.pick("Log in to puppet", "device")
        await me.dialog("Enter ABCD")
        await me.press("y")
        await me.see("Logged in to puppet")

        await me.send("crash")
        await me.see("(?s)out of tokens.*has crashed.*ctrl.r restart it")
        await me.press("ctrl+r")
        await me.see("· idle")

        await me.send("cost 2")
        await me.see("Paused at the spending cap")
        await me.press("ctrl+r")
        await me.dialog("Policy of")
        await me.fill("Spending cap", "5")
        await me.press("ctrl+s")
        await me.see(r"· idle · 41% context · \$2.00 of \$5.00")


async def test_a_first_run_with_no_agent_says_what_to_do_and_offers_the_demo(dashboard):
    async with dashboard() as me:
        await me.see("(?s)No coding agent is installed.*npm install -g")
        await me.send("fix my tests")
        await me.dialog("Choose a first agent")
        await me.press("escape")
        await eventually(lambda: me.composer.text == "fix my tests")
        await me.press("ctrl+n")
        await me.pick("Choose a first agent", "demo")
        await me.see("scripted demo agent")


async def test_a_lost_daemon_shows_a_banner_and_nothing_is_lost(deck, dashboard):
    async with dashboard(agent=puppet()) as me:
        await me.send("say before")
        await me.see("completed")
        await me.type("say after")
        deck.kill_daemon()
        await me.see("Reconnecting")
        await me.see_no("Reconnecting")
        await me.press("enter")
        await me.see("(?s)❯ say before.*❯ say after.*completed")

        await me.send("/daemon stop")
        await me.see("has been stopped.*ctrl.r start it")
        await me.press("ctrl+r")
        await me.see_no("has been stopped")
        assert deck.daemon_pid


async def test_the_mouse_opens_a_session_and_a_tab(dashboard, elsewhere):
    await elsewhere.start("older")
    await elsewhere.start("newer")
    async with dashboard() as me:
        await me.see("─ newer ·")
        await me.pilot.click("SessionList", offset=(5, 3))
        await me.see("─ older ·")
        await me.reach("Composer")
        await me.pilot.click("TopBar", offset=(me.text().index("Inbox"), 0))
        await me.see("Nothing waits for you")


async def test_it_does_not_open_on_a_tasks_session(dashboard, elsewhere):
    await elsewhere.start("mine")
    await elsewhere.start("theirs", origin="task 1")
    async with dashboard(size=(80, 24)) as me:
        await me.see("─ mine ·")
