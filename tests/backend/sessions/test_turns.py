"""The queue, cancelling, and the outcome of each turn."""

import base64

import pytest

from foredeck.backend.commands.sessions import SetPolicy, StopSession
from foredeck.backend.commands.turns import (
    CancelTurn,
    DropQueued,
    EditQueued,
    ListCommands,
    ListSkills,
    PassCommand,
    PassSkill,
    Run,
    WaitSession,
)
from foredeck.backend.commands.watch import ShowState
from foredeck.backend.errors import Code
from support.deck import eventually, puppet
from support.driver import Driver, failure


def prompts(deck):
    return [params["prompt"][0]["text"] for params in deck.received("session/prompt")]


async def test_prompts_wait_in_our_queue_where_they_can_be_edited_or_dropped(deck, session):
    for text in ("gate go", "second", "third", "fourth"):
        await session.prompt(text, no_wait=True)
    await session.call(EditQueued, turn=2, text="changed")
    record = await session.call(DropQueued, turn=3)
    assert [prompt.text for prompt in record.queue] == ["changed", "fourth"]
    await eventually(lambda: prompts(deck) == ["gate go"])

    (deck.workspace / "go").touch()

    assert (await session.idle()).text == "fourth"
    assert prompts(deck) == ["gate go", "changed", "fourth"]
    assert (await failure(session.call(EditQueued, turn=2, text="late"))).code == Code.TURN_NOT_FOUND


async def test_stopping_keeps_the_text_of_prompts_that_were_not_sent(session):
    await session.prompt("gate never", no_wait=True)
    waiting = session.begin("my long prompt")
    await session.reaches(turns=2)
    assert (await session.call(StopSession)).state == "stopped"
    assert (await failure(waiting)).code == Code.CANCELLED
    assert [block.text for block in await session.blocks("notice")] == ["Not sent: my long prompt"]


@pytest.mark.parametrize("answer", ["gate never", "deaf", "deaf ; fail -32603 Aborted"])
async def test_a_cancelled_turn_is_cancelled_however_the_agent_answers(session, answer):
    turn = session.begin(f"ready ; {answer}")
    await session.says("ready")
    assert (await session.call(CancelTurn)).state == "cancelling"
    error = await failure(turn)
    assert (error.code, error.details["outcome"], error.details["text"]) == (Code.CANCELLED, "cancelled", "ready")


async def test_an_agent_that_ignores_a_cancel_is_stopped_and_then_resumed(deck, session):
    deck.settings(cancel_seconds=0.1)
    turn = session.begin("ready ; hang")
    await session.says("ready")
    await session.call(CancelTurn)
    assert (await failure(turn)).details["outcome"] == "cancelled"
    assert (await session.prompt("back")).text == "back"
    assert len(deck.received("session/resume")) == 1


async def test_a_turn_can_be_cancelled_while_its_agent_starts(deck, backend):
    session = await Driver.start(backend, "gated=up", no_wait=True)
    turn = session.begin("never sent")
    await session.reaches(turns=1)
    await session.call(CancelTurn)
    assert (await failure(turn)).code == Code.CANCELLED
    (deck.workspace / "up").touch()
    await session.prompt("sent")
    assert prompts(deck) == ["sent"]


async def test_a_timeout_cancels_the_turn(deck, session):
    error = await failure(session.prompt("gate never", timeout=0.2))
    assert (error.code, error.details["outcome"]) == (Code.TIMED_OUT, "timed_out")


async def test_silence_shows_as_stalled_and_ends_nothing(deck, session):
    deck.settings(stalled_seconds=0.1)
    turn = session.begin("gate speak ; spoke ; gate finish")
    await session.reaches(state="stalled")
    assert (await failure(session.call(WaitSession, timeout=0.05))).code == Code.TIMED_OUT
    deck.settings(stalled_seconds=60)
    (deck.workspace / "speak").touch()
    await session.reaches(state="working")
    (deck.workspace / "finish").touch()
    assert (await turn).outcome == "completed"


async def test_waiting_for_a_person_is_not_stalling(deck, backend, session):
    deck.settings(stalled_seconds=0.05)
    await session.prompt("shell ls", no_wait=True)
    await session.proposal()
    silent = await Driver.start(backend)
    await silent.prompt("gate never", no_wait=True)
    await silent.reaches(state="stalled")
    assert (await session.record()).state == "needs_you"


async def test_each_turn_has_its_own_outcome(backend):
    session = await Driver.start(backend, unanswered="reject")
    blocked = await failure(session.prompt("shell ls"))
    assert (blocked.code, [entry["title"] for entry in blocked.details["rejected"]]) == (Code.TURN_BLOCKED, ["ls"])
    clean = await session.prompt("fine")
    assert (clean.outcome, clean.rejected) == ("completed", [])


@pytest.mark.parametrize("reason", ["refusal", "max_tokens", "max_turn_requests"])
async def test_a_turn_that_the_agent_cut_short_is_no_success(session, reason):
    error = await failure(session.prompt(f'end {{"stopReason": "{reason}"}}'))
    assert (error.code, error.details["stop_reason"]) == (Code.TURN_FAILED, reason)


async def test_what_run_allows_holds_for_its_turn_only(deck, backend):
    result = await backend.call(Run(text="edit a.txt one", agent=puppet(), approve="edits"))
    assert result.files_changed == ["a.txt"]
    session = Driver(backend, result.session_id)
    await session.reaches(state="stopped", running=False)
    assert (await failure(session.call(Run, text="edit a.txt two"))).code == Code.TURN_BLOCKED
    assert (deck.workspace / "a.txt").read_text() == "one\n"


async def test_a_turn_that_no_one_waited_for_is_unread(session):
    await session.prompt("seen")
    assert not (await session.record()).unread
    await session.prompt("unseen", no_wait=True)
    await session.reaches(unread=True, state="idle")


async def test_steering_joins_the_turn_where_offered_and_queues_elsewhere(deck, backend, session):
    steerable = await Driver.start(backend, "steering")
    for driver in (steerable, session):
        await driver.prompt("ready ; gate go", no_wait=True)
        await driver.says("ready")
    joined = await steerable.prompt("left", steer=True)
    queued = await session.prompt("left", steer=True, no_wait=True)
    assert [(sent.steered, sent.turn) for sent in (joined, queued)] == [(True, 1), (False, 2)]
    assert [block.text for block in await steerable.blocks("user")] == ["ready ; gate go", "left"]


async def test_a_spending_cap_pauses_the_session_until_it_is_raised(deck, backend, session):
    await session.call(SetPolicy, spending_cap=1)
    assert (await session.prompt("cost 1.5")).outcome == "completed"
    held = session.begin("held")
    await session.reaches(state="paused", turns=2)
    assert (await failure(session.call(Run, text="unattended"))).code == Code.TURN_BLOCKED
    assert prompts(deck) == ["cost 1.5"]

    await session.call(SetPolicy, spending_cap=2)

    assert (await held).text == "held"
    assert (await failure(session.prompt("cost 2.5 ; backlog 1 ; gate never"))).code == Code.TURN_BLOCKED
    assert (await backend.call(ShowState())).spent_today == {"USD": 2.5}


async def test_attachments_take_the_richest_form_that_the_agent_offers(deck, backend, session):
    files = {"shot.png": b"\x89PNG", "notes.txt": b"\xef\xbb\xbfhello", "data.bin": b"\x00\x01"}
    for name, content in files.items():
        (deck.workspace / name).write_bytes(content)
    await session.prompt("look", attach=list(files))
    await (await Driver.start(backend, "no-resume")).prompt("look", attach=list(files))

    rich, plain = (params["prompt"][1:] for params in deck.received("session/prompt"))
    assert (rich[0]["mimeType"], base64.b64decode(rich[0]["data"])) == ("image/png", b"\x89PNG")
    assert rich[1]["resource"] == {"uri": (deck.workspace / "notes.txt").as_uri(), "text": "hello"}
    assert [block["type"] for block in (rich[2], *plain)] == ["resource_link"] * 4
    assert (await failure(session.prompt("look", attach=["missing"]))).details["field"] == "attach"


async def test_only_files_of_the_workspace_are_attached_by_a_mention(deck, session):
    for path in (deck.workspace / "a.py", deck.workspace / "b c.py", deck.home / "secret"):
        path.write_text("text")
    await session.prompt('see @a.py, @"b c.py" @../home/secret @decorator me@a.py', mentions=True)
    assert (await session.blocks("user"))[0].attachments == [str(deck.workspace / name) for name in ("a.py", "b c.py")]


async def test_the_agents_own_commands_and_skills(deck, session):
    assert [command.id for command in (await session.call(ListCommands)).items] == ["compact", "review"]
    assert [skill.id for skill in (await session.call(ListSkills)).items] == ["review"]
    await session.call(PassCommand, name="compact")
    await session.call(PassSkill, name="review", input="the last commit")
    assert (await failure(session.call(PassSkill, name="compact"))).code == Code.VALIDATION
    assert prompts(deck) == ["/compact", "/review the last commit"]
