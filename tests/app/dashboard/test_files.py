from support.deck import puppet


async def test_a_file_is_found_read_and_mentioned_and_a_turns_new_file_turns_up(deck, dashboard):
    (deck.workspace / "src/deep").mkdir(parents=True)
    for name, text in {"src/deep/[b]old one.py": "first = 1\n", ".gitignore": "*.log\n", "hidden.log": ""}.items():
        (deck.workspace / name).write_text(text)
    async with dashboard(agent=puppet(), via="local", prompt="gate go ; own touch made.txt") as me:
        await me.see("working")
        await me.press("f5")
        await me.see("▸ src")
        assert "hidden.log" not in me.text()
        await me.press("right")
        await me.see("▸ deep")

        await me.press("slash")
        await me.send("oldone")
        await me.see(r"1  first = 1")
        await me.reach("FileViewer")
        await me.press("escape", "escape")
        await me.see(r"▾ deep.*\n.*▌ +\[b\]old one\.py")

        (deck.workspace / "go").touch()
        await me.see("made.txt")
        await me.press("at")
        await me.reach("Composer")
        assert me.composer.text == '@"src/deep/[b]old one.py" '
