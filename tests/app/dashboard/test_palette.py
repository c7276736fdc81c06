import pytest

from foredeck.app.dashboard import dialogs
from foredeck.app.dashboard.forms import asked, form_field
from foredeck.app.dashboard.palette import palette_commands
from foredeck.backend.commands.base import build
from foredeck.backend.commands.proposals import ListRules
from foredeck.backend.commands.table import COMMANDS, LISTED
from support.deck import eventually, puppet


def test_it_offers_every_listed_command_that_leaves_the_terminal_alone():
    assert set(palette_commands()) == {
        path for path, command in LISTED.items() if command.spec.runs != "terminal" and not command.spec.alias_of
    }


@pytest.mark.parametrize("path", palette_commands())
def test_a_form_with_its_needed_fields_filled_makes_a_request(path):
    fields = [form_field(parameter) for parameter in asked(COMMANDS[path])]
    values = {field.id: field.default for field in fields if field.default is not None}
    values |= {field.id: next(iter(field.choices), "2") for field in fields if field.required}
    values |= {each.name: ["2"] for each in asked(COMMANDS[path]) if each.required and each.is_list}
    typed = {"settings": '{"theme": "light"}', "assistants": '{"name": "a"}', "schedule": "every 1h"}
    values |= {name: typed[name] for name in typed.keys() & values.keys()}
    assert build(COMMANDS[path], values).spec.path == path


async def test_commands_run_from_forms_and_slashes_and_show_their_results(dashboard, elsewhere):
    async with dashboard(agent=puppet()) as me:
        await me.see("· small ·")
        await me.command("session rename")
        await me.dialog("Give a session a name")
        await me.fill("Name", "by-form")
        await me.press("enter")
        await me.see("─ by-form ·")

        await me.command("runtime list")
        await me.dialog("HOW TO INSTALL")
        await me.press("escape")

        await me.send("/proposal rules add deny --command 'rm *'")
        await me.see(r"deny +rm \*")
        assert len((await elsewhere.call(ListRules())).items) == 1

        for line, shown in (
            ("/events follow", "session_updated"),
            ("/help approve", "/proposal approve ID"),
            ("/help", "Every day"),
        ):
            await me.send(line)
            await me.dialog(shown)
            await me.press("escape")
            await me.back_at_the_frame()


async def test_a_slow_result_waits_for_someone_who_has_gone_on_typing(deck, dashboard, monkeypatch):
    monkeypatch.setattr(dialogs, "_AT_ONCE_SECONDS", 0)
    async with dashboard(agent=puppet()) as me:
        await me.send("gate go ; say the answer")
        await me.see("● working")
        await me.send("/session wait")
        await eventually(lambda: "/session wait" in me.composer.past)
        await me.type("and then")
        (deck.workspace / "go").touch()
        await me.see("the result is ready.*ctrl.g open")
        await me.type(" this")
        assert me.composer.text == "and then this"
        await me.press("ctrl+g")
        await me.dialog("the answer")
