import asyncio

import pytest

from foredeck.backend.errors import Code, ForedeckError
from foredeck.backend.model.proposals import FormField
from foredeck.backend.model.sessions import Choice
from foredeck.widgets.dialogs.confirm import ConfirmDialog
from foredeck.widgets.dialogs.form import FormDialog
from support.deck import eventually

from ..samples import FIELDS, HOSTILE, HOSTILE_SHOWN
from .driver import opened, result

NAME, PATHS = FIELDS[0], FIELDS[-1]


async def test_every_type_of_field_is_filled_by_keyboard():
    async with opened(FormDialog("New", FIELDS)) as (app, pilot):
        await pilot.press("x", "down", "5", "tab", "enter", "down", "enter", "tab", "space", "down", "down", "space")
        await pilot.press("tab", *'a,"b,c"', "enter")
        assert await result(app) == {
            "name": "x",
            "retries": 5,
            "plan": "fast",
            "checks": ["lint", "unit"],
            "push": True,
            "paths": ["a", "b,c"],
        }


async def test_defaults_are_given_and_empty_fields_are_left_out():
    async with opened(FormDialog("New", FIELDS)) as (app, pilot):
        await pilot.press("x")
        await pilot.click("#ok")
        assert await result(app) == {"name": "x", "retries": 3, "plan": "safe", "checks": ["unit"], "push": False}


async def test_a_question_lists_its_choices_and_marks_the_chosen_one():
    field = FormField(id="db", title="Which?", type="string", choices={"pg": "Postgres", "lite": "SQLite"})
    async with opened(FormDialog("Question", [field])) as (app, pilot):
        await pilot.press("space")
        await pilot.click(offset=app.where("SQLite"))
        await eventually(lambda: "( ) Postgres" in app.text and "(•) SQLite" in app.text)
        await pilot.press("ctrl+s")
        assert await result(app) == {"db": "lite"}


@pytest.mark.parametrize(
    ("keys", "problem"),
    [
        ([], "Name: this is needed."),
        (["x", "tab", "y"], "Retries: give a whole number."),
        (["x", "tab", "1", "0"], "Retries: give at most 9."),
    ],
)
async def test_a_bad_answer_is_named_and_keeps_the_form_open(keys, problem):
    async with opened(FormDialog("New", FIELDS)) as (app, pilot):
        await pilot.press(*keys, "enter")
        await eventually(lambda: problem in app.text)
        assert not app.results


async def test_a_refusal_is_shown_literally_with_nothing_lost():
    async def submit(values):
        if values["name"] == "ab":
            raise ForedeckError(Code.VALIDATION, "Taken.")
        return HOSTILE if values["name"] == "a" else None

    async with opened(FormDialog("New", [NAME], submit=submit)) as (app, pilot):
        for key, shown in (("a", HOSTILE_SHOWN), ("b", "Taken.")):
            await pilot.press(key, "enter")
            await eventually(lambda shown=shown: shown in app.text)
        await pilot.press("c", "enter")
        assert await result(app) == {"name": "abc"}


async def test_a_slow_submit_runs_once_and_may_ask_a_question_of_its_own():
    calls, may_ask = [], asyncio.Event()

    async def submit(values):
        calls.append(values)
        await may_ask.wait()
        return None if await app.push_screen_wait(ConfirmDialog("Sure?")) else "No."

    async with opened(FormDialog("New", [NAME], submit=submit)) as (app, pilot):
        await pilot.press("a", "enter", "enter")
        may_ask.set()
        await eventually(lambda: isinstance(app.screen, ConfirmDialog) and app.focused)
        await pilot.press("y")
        assert [await result(app)] == calls == [{"name": "a"}]


async def test_suggestions_complete_the_last_item_and_escape_closes_them_first():
    async def suggest(field_id, typed, values):
        names = [f"{values.get('name')}.py", "other.py"] if field_id == "paths" else []
        return [Choice(id=name, name=name) for name in names if name.startswith(typed)]

    async with opened(FormDialog("New", [NAME, PATHS], suggest=suggest)) as (app, pilot):
        await pilot.press("m", "tab", "o")
        await eventually(lambda: "other.py" in app.text)
        await pilot.press("escape")
        assert "other.py" not in app.text and not app.results
        await pilot.press(",", "m")
        await eventually(lambda: "m.py" in app.text and "other.py" not in app.text)
        await pilot.press("down", "enter", "enter")
        assert await result(app) == {"name": "m", "paths": ["o", "m.py"]}


async def test_a_form_without_fields_is_accepted_by_enter():
    async with opened(FormDialog("Restart", [], about="It takes a moment.")) as (app, pilot):
        await pilot.press("enter")
        assert await result(app) == {}
