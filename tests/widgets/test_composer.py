import pytest
from textual import events
from textual.app import App

from foredeck.themes.palette import built_in
from foredeck.widgets.completion_menu import Completion, CompletionMenu
from foredeck.widgets.composer import Composer


class Writing(App):
    def compose(self):
        self.composer, self.sent = Composer(CompletionMenu(built_in("dark"))), []
        yield from (self.composer.menu, self.composer)

    def on_composer_submitted(self, message):
        self.sent.append(message.text)


@pytest.mark.parametrize(
    ("typed", "offered", "keys", "left", "sent"),
    [
        ("/mo", "/model", ["enter"], "/model ", []),
        ("/model", "/model", ["enter"], "", ["/model"]),
        ("see @au", "@auth.py", ["enter"], "see @auth.py ", []),
        ("see @au", "@auth.py", ["escape", "enter"], "", ["see @au"]),
        ("/approve ", "7", ["enter"], "", ["/approve "]),
        ("/approve ", "7", ["down", "enter"], "/approve 7 ", []),
        ("/new --workspace s", "src/", ["r", "tab"], "/new --workspace src/", []),
    ],
)
async def test_enter_finishes_a_name_and_otherwise_sends(typed, offered, keys, left, sent):
    async with (app := Writing()).run_test() as pilot:
        app.composer.load(typed)
        app.composer.offer(typed, [Completion(offered, "", len(typed.rpartition(" ")[2]))])
        await pilot.press(*keys)
        assert (app.composer.text, app.sent) == (left, sent)


async def test_completions_of_an_earlier_text_are_dropped():
    async with (app := Writing()).run_test() as pilot:
        await pilot.press(*"@a b")
        app.composer.offer("@a", [Completion("@auth.py", "", 2)])
        assert not app.composer.menu.display


async def test_a_paste_keeps_its_lines_and_shows_its_escapes():
    async with (app := Writing()).run_test() as pilot:
        app.post_message(events.Paste("one\r\ntwo\r\x1b[2J\tthree\r"))
        await pilot.pause()
        assert (app.composer.text, app.sent) == ("one\ntwo\n␛[2J\tthree\n", [])


async def test_up_leaves_a_draft_only_from_its_first_line_and_down_brings_it_back():
    async with (app := Writing()).run_test() as pilot:
        app.composer.past = ["older", "newer"]
        await pilot.press("a", "ctrl+j", "b", "up")
        assert app.composer.text == "a\nb"
        await pilot.press("up", "up", "up")
        assert (app.composer.text, app.composer.draft) == ("older", "a\nb")
        await pilot.press("down", "down")
        assert app.composer.text == "a\nb"
