from support.deck import eventually

from .. import samples
from .driver import notes, reading


def at_cursor(app):
    return [line[1:].rstrip(" ▐") for line in app.lines if line.startswith("▌")]


async def drag(pilot, start, end):
    await pilot.mouse_down(offset=start)
    await pilot.hover(offset=end)
    await pilot.mouse_up(offset=end)


async def test_keys_move_by_block_and_by_prompt():
    async with reading([samples.user("Go"), *notes(30), samples.plan(), samples.tool("Read")]) as (app, pilot):
        await pilot.press("k", "k")
        assert at_cursor(app) == ["· note 29."]
        await pilot.press("K")
        assert at_cursor(app) == ["❯ Go"]
        await pilot.press(*"j" * 8)
        assert at_cursor(app) == ["· note 7."]


async def test_a_tool_call_opens_and_folds_by_key_and_by_click():
    async with reading([*notes(20), samples.tool("Run make", "built\n" * 40)]) as (app, pilot):
        await pilot.press("enter")
        assert "Run make" in app.text and "built" in app.text
        await pilot.press("enter")
        assert "built" not in app.text and app.view.following
        await pilot.click(offset=app.where("Run make"))
        await pilot.click(offset=app.where("built"))
        assert "built" in app.text
        await pilot.click(offset=app.where("make"))
        assert "built" not in app.text


async def test_a_key_copies_the_source_of_a_block():
    async with reading([samples.message(samples.MARKDOWN), samples.turn_end()]) as (app, pilot):
        await pilot.press("k", "k", "c")
        assert app.clipboard == samples.MARKDOWN


async def test_dragging_copies_the_text_as_it_was_before_wrapping():
    sentence, code = "Some words " * 9 + "end.", "x = '" + "y" * 80 + "'\n    z"
    async with reading([samples.message(f"{sentence}\n\n```py\n{code}\n```")]) as (app, pilot):
        await drag(pilot, app.where("z"), app.where("words"))
        assert app.clipboard == f"{sentence[5:]}\n\n{code}"
        assert app.screen.get_style_at(*app.where("end.")).bgcolor.name == samples.DARK.selection


async def test_wide_characters_are_selected_by_cell():
    async with reading([samples.message("日本語のテキスト")]) as (app, pilot):
        await drag(pilot, (3, 0), (6, 0))
        assert app.clipboard == "本語"


async def test_a_selection_stays_with_its_text_as_more_streams_in():
    async with reading([samples.message("See src/auth.py, then stop.")]) as (app, pilot):
        await pilot.double_click(offset=app.where("auth"))
        app.say("more\n\n" * 30, 1)
        await pilot.pause()
        assert app.clipboard == app.view.selected_text == "src/auth.py"


async def test_find_goes_through_matches_in_folded_blocks_and_earlier_pages():
    blocks = notes(300)
    blocks[3] = samples.message("the first **big** Needle")
    blocks[290] = samples.tool("Run", "x\n" * 500 + "a big needle in output\n" + "x\n" * 500)
    blocks[299] = samples.message("word " * 11 + "big needle, wrapped")
    async with reading(blocks, start=260) as (app, pilot):
        await pilot.press("slash", *"big needle", "enter")
        await eventually(lambda: app.view.cursor == 299)
        await pilot.press("n")
        assert app.screen.get_style_at(*app.where("needle in output")).reverse
        await pilot.press("n")
        await eventually(lambda: "the first big Needle" in app.text)
        assert 290 not in app.view.window.sheet.opened
        await pilot.press("N")
        assert "needle in output" in app.text
        await pilot.press("escape")
        assert not app.screen.get_style_at(*app.where("needle in output")).reverse


async def test_find_wraps_round_and_says_when_there_is_no_match():
    async with reading(notes(120), start=80) as (app, pilot):
        app.view.find("[b] \x1b absent")
        await eventually(lambda: "/ [b] ␛ absent · no match" in app.text)
        await pilot.press("home")
        app.view.find("note 119")
        await eventually(lambda: at_cursor(app) == ["· note 119."])


async def test_keys_can_be_remapped():
    async with reading([samples.tool("Run", "built")]) as (app, pilot):
        app.set_keymap({"transcript.fold": "o"})
        await pilot.press("enter")
        assert "built" not in app.text
        await pilot.press("o")
        assert "built" in app.text
