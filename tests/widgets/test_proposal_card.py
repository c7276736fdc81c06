from contextlib import asynccontextmanager

import pytest
from textual import events
from textual.widgets import Input

from foredeck.widgets.dialogs.guard import KeyGuard
from foredeck.widgets.proposal_card import ProposalCard
from support.deck import eventually

from . import samples
from .host import Host
from .samples import HOSTILE, HOSTILE_SHOWN

COMMAND = samples.proposal(title="Run", command="make", cwd="/w")
NEXT = samples.proposal(id=8, title="Run", command="rm -r /w", cwd="/w")
FORM = samples.proposal(kind="form", options=[], fields=samples.FIELDS)
LINK = samples.proposal(kind="link", options=[], url="https://example.org/device")


@asynccontextmanager
async def showing(proposal, focused=True, size=(80, 24)):
    card = ProposalCard(samples.DARK)
    app = Host(card, Input())
    async with app.run_test(size=size) as pilot:
        app.query_one(Input).focus()
        card.show(proposal)
        await pilot.pause()
        if focused:
            app.screen.set_focus(card)
            await eventually(lambda: card.has_focus)
            await pilot.pause()
        yield app, card, pilot


def heard(app):
    return [(type(message).__name__, message.proposal.id, *list(vars(message).values())[1:]) for message in app.heard]


@pytest.mark.parametrize(
    ("proposal", "expected"),
    [
        (
            COMMAND,
            [
                ("Approved", 7, False),
                ("Approved", 7, True),
                ("Rejected", 7, False),
                ("Rejected", 7, True),
                ("EditWanted", 7),
                ("RuleWanted", 7),
            ],
        ),
        (samples.choice("A", "B"), [("Rejected", 7, False), ("Rejected", 7, True), ("OptionChosen", 7, "b")]),
        (FORM, [("Rejected", 7, False), ("FormWanted", 7)]),
        (LINK, [("Approved", 7, False), ("Rejected", 7, False)]),
    ],
    ids=["permission", "choice", "form", "link"],
)
async def test_each_kind_takes_only_the_keys_that_fit_it(proposal, expected):
    async with showing(proposal) as (app, _, pilot):
        await pilot.press(*"yYnNer23", "enter")
        assert heard(app) == expected


async def test_it_takes_neither_focus_nor_keys_from_someone_who_is_typing():
    async with showing(None, focused=False) as (app, card, pilot):
        assert "Proposal" not in app.text
        await pilot.press(*"that ")
        card.show(COMMAND, 2)
        await pilot.press(*"way", "enter")
        assert (app.query_one(Input).value, app.heard) == ("that way", [])
        assert "1 of 2 · ctrl+g to answer" in app.text


@pytest.mark.parametrize("changed", [NEXT, COMMAND.model_copy(update={"stale": True})], ids=["another", "stale"])
async def test_a_key_on_its_way_does_not_answer_what_has_just_appeared(changed):
    KeyGuard.seconds = 3600
    async with showing(COMMAND) as (app, card, pilot):
        card.show(changed)
        await pilot.press("y", "n")
        await pilot.click(offset=app.where("allow"))
        assert not app.heard
        KeyGuard.seconds = 0
        await pilot.press("y")
        assert [message.proposal for message in app.heard] == [changed]


async def test_a_key_counts_from_when_it_was_pressed_not_when_it_is_handled():
    KeyGuard.seconds = 1e-9
    async with showing(COMMAND) as (app, card, pilot):
        pressed = events.Key("y", "y")
        card.show(NEXT)
        app.post_message(pressed)
        await pilot.press("n")
        assert heard(app) == [("Rejected", 8, False)]


async def test_going_to_the_card_needs_no_wait_but_a_doubled_key_answers_once():
    KeyGuard.seconds = 3600
    async with showing(COMMAND) as (app, card, pilot):
        card.show(COMMAND, 2)
        await pilot.press("y", "y")
        assert heard(app) == [("Approved", 7, False)]


async def test_prose_typed_into_the_card_by_mistake_answers_nothing():
    KeyGuard.seconds = 3600
    async with showing(COMMAND) as (app, _, pilot):
        await pilot.press(*"that way", "enter")
        assert not app.heard


async def test_focus_that_falls_to_it_does_not_bring_a_key_along():
    KeyGuard.seconds = 3600
    async with showing(COMMAND, focused=False) as (app, card, pilot):
        await app.query_one(Input).remove()
        await eventually(lambda: card.has_focus)
        await pilot.press("y")
        assert not app.heard


async def test_the_mouse_answers_by_the_keys_in_the_border_and_by_options():
    async with showing(COMMAND, focused=False) as (app, card, pilot):
        await pilot.click(offset=app.where("always"))
        card.show(samples.choice("Postgres", "SQLite"))
        await pilot.pause()
        await pilot.click(offset=(60, app.where("Postgres")[1]))
        await pilot.click(offset=app.where("SQLite"))
        assert heard(app) == [("Approved", 7, True), ("OptionChosen", 7, "sqlite")]


async def test_an_option_past_the_ninth_is_chosen_from_a_list():
    async with showing(samples.choice(*(f"Name{n}" for n in range(12)))) as (app, _, pilot):
        await pilot.press("enter", *"11", "enter")
        await eventually(lambda: heard(app) == [("OptionChosen", 7, "name11")])


async def test_a_long_diff_says_that_there_is_more_and_scrolls_to_its_end():
    patch = "@@ -0,0 +1,50000 @@\n" + "".join(f"+x = {n}\n" for n in range(50_000))
    async with showing(samples.proposal(diffs=[samples.diff(patch)])) as (app, card, pilot):
        assert "more below" in app.text and card.outer_size.height == 12
        await pilot.press("end")
        assert "x = 49999" in app.text and "more below" not in app.text
        card.show(card.proposal, 2)
        await pilot.pause()
        assert "x = 49999" in app.text


async def test_a_title_that_the_border_cuts_is_shown_whole_inside():
    async with showing(samples.choice("A", "B", title="Which of " + "many " * 30 + "things?")) as (app, _, _):
        assert "things?" in app.text


async def test_markup_and_escapes_are_literal_in_the_border_and_the_options():
    proposal = samples.choice(HOSTILE, "B", title=HOSTILE, session_label="[/x] [b")
    async with showing(proposal, size=(140, 24)) as (app, _, _):
        assert f"Proposal 7 · [/x] [b · {HOSTILE_SHOWN}" in app.lines[0]
        assert f"1 {HOSTILE_SHOWN}" in app.text


async def test_the_border_names_remapped_keys():
    async with showing(None, focused=False) as (app, card, pilot):
        app.set_keymap({"proposal.allow": "a", "proposal.rule": "no_such_key"})
        card.show(COMMAND)
        card.focus()
        await eventually(lambda: "a allow" in app.text and "edit · rule" in app.text and card.has_focus)
        await pilot.press("y", "a")
        assert heard(app) == [("Approved", 7, False)]


async def test_a_link_is_copied_whole():
    async with showing(LINK) as (app, _, pilot):
        await pilot.press("c")
        assert app.clipboard == LINK.url
