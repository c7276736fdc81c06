import pytest
from rich.text import Text
from textual import events

from foredeck.backend.model.proposals import FormField
from foredeck.backend.model.sessions import Choice
from foredeck.widgets.dialogs.confirm import ConfirmDialog
from foredeck.widgets.dialogs.form import FormDialog
from foredeck.widgets.dialogs.guard import KeyGuard
from foredeck.widgets.dialogs.pick import PickDialog
from foredeck.widgets.dialogs.read import ReadDialog
from foredeck.widgets.dialogs.text import TextDialog

from ..samples import HOSTILE, HOSTILE_SHOWN
from .driver import opened, result

FRUIT = [Choice(id=name[:2], name=name) for name in ("pineapple", "apple", "cherry")]


def fields(text, count):
    kinds = [{"default": text}, {"choices": {"a": text}}, {"choices": {"a": text}, "default": "a"}]
    return [FormField(id=str(n), title=text, description="?", type="string", **kinds[n % 3]) for n in range(count)]


DIALOGS = {
    "confirm": lambda text, count: ConfirmDialog("\n".join([text] * count)),
    "pick": lambda text, count: PickDialog(text, [Choice(id=str(n), name=text) for n in range(count)]),
    "line": lambda text, count: TextDialog(text, text * count),
    "page": lambda text, count: TextDialog(text, f"{text}\n" * count, True, "py"),
    "form": lambda text, count: FormDialog(text, fields(text, count), about=text),
    "read": lambda text, count: ReadDialog(text, Text(f"{text}\n".replace("\a", "␇") * count)),
}


@pytest.mark.parametrize(
    ("kind", "times"), [("confirm", 3), ("pick", 4), ("line", 2), ("page", 4), ("form", 8), ("read", 4)]
)
async def test_all_text_is_literal_and_escape_backs_out(kind, times):
    async with opened(DIALOGS[kind](HOSTILE, 3), (100, 40)) as (app, pilot):
        assert "\x1b" not in app.text and "\u202e" not in app.text
        assert app.text.count(HOSTILE_SHOWN) >= times
        await pilot.press("escape")
        assert await result(app) is None


@pytest.mark.parametrize("kind", DIALOGS)
async def test_it_is_whole_at_80_by_24_however_much_it_holds(kind):
    async with opened(DIALOGS[kind]("a long text " * 12, 30)) as (app, _):
        frame = app.screen.query_one("#frame")
        assert app.screen.region.contains_region(frame.region)
        assert all(frame.content_region.contains_region(child.region) for child in frame.displayed_children)


@pytest.mark.parametrize(
    ("keys", "answer"), [(["y"], True), (["n"], False), (["enter"], False), (["left", "enter"], True)]
)
async def test_confirm_takes_a_key_and_enter_alone_is_no(keys, answer):
    async with opened(ConfirmDialog("Sure?")) as (app, pilot):
        await pilot.press(*keys)
        assert await result(app) is answer


async def test_confirm_ignores_what_was_being_typed_as_it_opened():
    KeyGuard.seconds = 3600
    async with opened(ConfirmDialog("Sure?")) as (app, pilot):
        await pilot.press("y", "enter", "tab", "enter", "space", "n")
        assert not app.results
        await pilot.click("#ok")
        assert await result(app) is True


@pytest.mark.parametrize(
    ("keys", "picked"), [([], "ch"), (["up"], "ap"), ([*"APP"], "ap"), ([*"app", "down"], "pi"), ([*"pnl"], "pi")]
)
async def test_pick_starts_on_the_current_choice_and_puts_the_best_match_first(keys, picked):
    async with opened(PickDialog("Fruit", FRUIT, "ch")) as (app, pilot):
        await pilot.press(*keys, "enter")
        assert await result(app) == picked


async def test_pick_takes_a_click_and_nothing_when_nothing_matches():
    async with opened(PickDialog("Fruit", FRUIT)) as (app, pilot):
        await pilot.press("z", "down", "enter")
        assert "Nothing matches" in app.text and not app.results
        await pilot.press("backspace")
        await pilot.click(offset=app.where("cherry"))
        assert await result(app) == "ch"


async def test_a_paste_of_500_lines_is_kept_whole_until_enter():
    pasted = "\n".join(f"行\t{n}" for n in range(500))
    async with opened(TextDialog("Why?")) as (app, pilot):
        app.post_message(events.Paste(pasted))
        await pilot.press("語")
        assert not app.results
        await pilot.press("enter")
        assert await result(app) == pasted + "語"


@pytest.mark.parametrize("text", ["a\r\nb\r\n", "a\r\nb\n", "\x1b[0m\x0c\u2028\tb\n", "no end"])
async def test_editing_a_page_changes_only_what_was_typed(text):
    async with opened(TextDialog("Edit", text, multiline=True)) as (app, pilot):
        await pilot.press("x", "ctrl+s")
        assert await result(app) == "x" + text


async def test_read_scrolls_and_copies():
    text = Text("\n").join(Text(f"line {n}", "bold link https://example.org") for n in range(100))
    async with opened(ReadDialog("Log", text)) as (app, pilot):
        await pilot.press("end", "c")
        style = app.screen.get_style_at(*app.where("line 99"))
        assert style.bold and not style.link
        assert app.clipboard == text.plain
