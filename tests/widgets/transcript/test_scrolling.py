import subprocess
import sys

from textual import events

from foredeck.themes.palette import built_in
from foredeck.widgets.transcript import session_sheet
from support.deck import eventually

from .. import samples
from .driver import notes, reading


async def test_it_stays_at_the_end_while_text_streams():
    async with reading(notes(30)) as (app, _):
        app.say("Hello\n\n" * 40, 30)
        app.say("the end", 30)
        await eventually(lambda: "the end" in app.lines[-1])
        assert not app.view.children


async def test_it_holds_still_once_scrolled_up_and_follows_again_from_the_end():
    async with reading(notes(30)) as (app, pilot):
        await pilot.press("up", "up")
        before = [line[:20] for line in app.lines]
        app.say("Hello\n\n" * 40 + "the end", 30)
        await pilot.pause()
        assert [line[:20] for line in app.lines] == before
        await pilot.click(offset=app.where("more below"))
        app.say(" at last", 30)
        await eventually(lambda: "the end at last" in app.lines[-1])


async def test_scrolling_down_to_the_end_follows_again():
    async with reading(notes(30)) as (app, pilot):
        await pilot.press("pageup")
        assert not app.view.following
        await pilot.press("pagedown")
        assert app.view.following
        assert "more below" not in app.text


async def test_the_wheel_scrolls_and_the_bar_shows_and_sets_the_place():
    async with reading(notes(300)) as (app, pilot):
        assert app.lines[-1].endswith("▐")
        await pilot._post_mouse_events([events.MouseScrollUp], offset=(5, 5))
        assert "note 299." not in app.text
        await pilot.click(offset=(59, 6))
        assert "note 165." in app.text
        await pilot.press("home")
        assert "note 0." in app.lines[0]
        assert [line.endswith("▐") for line in app.lines].index(True) == 0


async def test_it_asks_once_for_an_earlier_page_near_the_top_and_does_not_jump_when_it_comes():
    async with reading(notes(140), start=100) as (app, pilot):
        app.serves_pages = False
        assert not app.heard
        await pilot.press("pageup", "pageup", "pageup", "pageup", "up")
        assert len(app.heard) == 1
        before = [line[:20] for line in app.lines]
        app.serve_page()
        await pilot.pause()
        assert [line[:20] for line in app.lines] == before


async def test_home_goes_through_every_earlier_page():
    async with reading(notes(300), start=260) as (app, pilot):
        await pilot.press("home")
        await eventually(lambda: "note 0." in app.lines[0])


async def test_each_session_comes_back_where_it_was_left():
    async with reading(notes(50)) as (app, pilot):
        await pilot.press("pageup", "pageup")
        before = app.lines
        app.view.show(samples.transcript([samples.message("Another")], "other"))
        await eventually(lambda: "Another" in app.text)
        app.view.show(samples.transcript(notes(50)))
        await eventually(lambda: app.lines == before)


async def test_the_empty_text_is_literal_and_gives_way_to_the_first_block():
    async with reading([]) as (app, pilot):
        app.view.show(app.transcript, samples.HOSTILE)
        await pilot.press("j", "k", "enter", "c", "up", "end")
        assert samples.HOSTILE_SHOWN in app.text
        app.say("First", 0)
        await eventually(lambda: app.text.strip() == "First")


async def test_a_resize_keeps_the_same_block_at_the_top():
    blocks = [samples.message(f"Start {n}. " + "word " * 30) for n in range(40)]
    async with reading(blocks) as (app, pilot):
        app.view.go_to(app.view.window.sheet.place_at(0.5)._replace(part=1))
        for size in [(30, 20), (3, 2), (150, 8)]:
            await pilot.resize_terminal(*size)
        await eventually(lambda: app.lines[0].startswith(" Start 20. ") and len(app.lines[0]) > 140)


async def test_a_new_palette_recolours_what_is_shown():
    async with reading([samples.message("# Title")]) as (app, pilot):
        app.view.palette = built_in("light")
        await pilot.pause()
        assert app.screen.get_style_at(1, 0).color.name == built_in("light").accent


async def test_only_blocks_in_view_are_laid_out_and_only_changed_lines_painted(monkeypatch):
    laid, real = [], session_sheet.block_parts
    monkeypatch.setattr(session_sheet, "block_parts", lambda block, **k: laid.append(block.id) or real(block, **k))
    async with reading([*notes(10_000), samples.message("Start")]) as (app, pilot):
        assert min(laid) > 9980
        painted, paint = [], app.view.render_line
        monkeypatch.setattr(app.view, "render_line", lambda y: painted.append(y) or paint(y))
        app.say(" and more", 10_000)
        await eventually(lambda: painted)
        await pilot.pause()
        assert painted == [11]


async def test_changes_wait_for_the_next_frame():
    async with reading([samples.message("Start")]) as (app, pilot):
        app.say(" one", 0)
        await eventually(lambda: "Start one" in app.text)
        app.view.frame_seconds = 3600
        app.say(" two", 0)
        await pilot.pause()
        assert "two" not in app.text


async def test_what_it_keeps_does_not_grow_with_the_session():
    async with reading(notes(1)) as (app, _):
        for block in range(1, 700):
            app.say("line\n" * 5, block)
            app.view.repaint()
        sheet = app.view.window.sheet
        assert len(sheet._laid) <= 300
        assert sum(map(len, sheet._drawn.values())) < 1600


def test_an_empty_view_loads_nothing_heavy():
    script = """
import sys
from foredeck.themes.palette import load_palette
from foredeck.widgets.proposal_card import ProposalCard
from foredeck.widgets.transcript.view import TranscriptView
palette = load_palette("dark", "/nowhere", {})
TranscriptView(palette).show(None, "Nothing yet")
ProposalCard(palette).show(None)
print(sorted({"pydantic", "markdown_it", "pygments", "rapidfuzz"} & set(sys.modules)))
"""
    assert subprocess.run([sys.executable, "-I", "-c", script], capture_output=True, text=True).stdout == "[]\n"


async def test_a_followed_transcript_forgets_its_oldest_blocks_and_a_held_one_does_not():
    async with reading(notes(2100)) as (app, pilot):
        app.view.open_at(30, "NOTE 30")
        app.say("more", 2100)
        await pilot.pause()
        assert ("note 30." in app.text, app.transcript.start) == (True, 0)
        await pilot.press("escape", "end")
        app.say(" still", 2100)
        await pilot.pause()
        assert ("more still" in app.text, app.transcript.start) == (True, 1101)
        app.transcript.prepend(app.all[:50])
        assert app.transcript.start == 1101
