from support.deck import puppet


async def test_a_hit_opens_its_session_at_the_match_however_far_back(dashboard):
    async with dashboard(agent=puppet(), via="local", prompt="say the 認証 clock ; backlog 1100 ; say done") as me:
        await me.see("done\\s")
        await me.see("idle")
        await me.press("f10")
        await me.dialog("Search all sessions")
        await me.type("no such words")
        await me.see("Nothing matches")
        await me.press("ctrl+u")
        await me.send("認証")
        await me.see("/ 認証 · n earlier")
        await me.reach("TranscriptView")
        assert me.window.focused.cursor == 1
        await me.see("│▌the 認証 clock")
