"""Proposals from arrival to answer."""

import asyncio
import json

import pytest

from foredeck.backend.commands.proposals import (
    AddRule,
    AnswerProposal,
    ApproveProposal,
    EditProposal,
    RejectProposal,
    ShowProposal,
)
from foredeck.backend.commands.sessions import SetPolicy
from foredeck.backend.commands.turns import CancelTurn
from foredeck.backend.commands.watch import ShowState
from foredeck.backend.errors import Code, ForedeckError
from support.deck import eventually
from support.driver import Driver, failure, permission, said


def chosen(result):
    outcome = said(result.text, "reply")["outcome"]
    return outcome.get("optionId", outcome["outcome"])


async def waiting(session, count):
    async def all_there():
        return proposals if len(proposals := await session.proposals()) == count else None

    return await eventually(all_there)


async def test_three_at_once_are_each_answered_exactly_once(backend, session):
    turn = session.begin("three")
    first, second, third = await waiting(session, 3)
    assert first.tool_call_id == second.tool_call_id

    racers = [backend.call(ApproveProposal(id=first.id)), backend.call(ApproveProposal(id=first.id))]
    (loser,) = [
        answer for answer in await asyncio.gather(*racers, return_exceptions=True) if isinstance(answer, ForedeckError)
    ]
    await backend.call(ApproveProposal(id=third.id))
    await backend.call(RejectProposal(id=second.id))

    assert (loser.code, loser.details["status"]) == (Code.PROPOSAL_ALREADY_ANSWERED, "approved")
    assert (await turn).text == "yes,no,yes"


async def test_a_request_that_gives_only_an_id_shows_what_its_tool_call_said(deck, session):
    (deck.workspace / "a.txt").write_text("old\n")
    await session.prompt("edit a.txt new", no_wait=True)
    proposal = await session.proposal()
    assert (proposal.title, proposal.tool_kind, proposal.diffs[0].patch) == (
        "Edit a.txt",
        "edit",
        "@@ -1,1 +1,1 @@\n-old\n+new\n",
    )


async def test_a_diff_is_shown_against_the_real_file(deck, session):
    (deck.workspace / "a.txt").write_text("".join(f"line {number}\n" for number in range(1, 50)))
    fragment = {"type": "diff", "path": "a.txt", "oldText": "line 41", "newText": "changed"}
    as_if_new = {"type": "diff", "path": "a.txt", "oldText": None, "newText": "all new\n"}
    await session.prompt(permission("edit", content=[fragment, as_if_new]), no_wait=True)
    placed, overwrite = (await session.proposal()).diffs
    assert placed.patch.startswith("@@ -38,7 +38,7 @@\n")
    assert (overwrite.created, overwrite.removed) == (False, 49)


async def test_a_huge_diff_is_whole_when_shown(backend, session):
    await session.prompt(
        permission("edit", content=[{"type": "diff", "path": "big", "newText": "line\n" * 100_000}]), no_wait=True
    )
    listed = await session.proposal()
    assert len(listed.diffs[0].patch) < 200_000
    assert (await backend.call(ShowProposal(id=listed.id))).diffs[0].patch.count("+line\n") == 100_000


async def test_several_ways_to_say_yes_are_a_question_even_when_all_is_approved(backend):
    session = await Driver.start(backend, approve="all")
    turn = session.begin("choose Postgres,SQLite")
    question = await session.proposal()
    assert (question.kind, [option.name for option in question.options]) == ("choice", ["Postgres", "SQLite", "No"])
    assert (await failure(backend.call(ApproveProposal(id=question.id)))).code == Code.MISSING_INPUT
    await backend.call(AnswerProposal(id=question.id, answers=["SQLite"]))
    assert chosen(await turn) == "sqlite"


async def test_leaving_plan_mode_waits_for_a_person_unless_all_is_approved(backend):
    session = await Driver.start(backend, approve="edits")
    await session.call(AddRule, effect="allow", kind="switch_mode")
    turn = session.begin(permission("switch_mode"))
    await session.proposal()
    await session.call(SetPolicy, approve="all")
    assert chosen(await turn) == "yes"


async def test_an_option_of_an_unknown_kind_is_shown_and_never_chosen(backend):
    session = await Driver.start(backend, approve="all")
    turn = session.begin(permission(options=[("odd", "allow_for_a_while")]))
    proposal = await session.proposal()
    assert proposal.options[0].kind == "allow_for_a_while"
    await backend.call(ApproveProposal(id=proposal.id, option="odd"))
    assert chosen(await turn) == "odd"


async def test_a_denial_is_sent_as_the_reject_option_and_the_turn_goes_on(backend):
    session = await Driver.start(backend, approve="all")
    await session.call(AddRule, effect="deny", command="rm *")
    result = await session.prompt("shell ls; rm -r x ; after")
    assert (result.text.split(), result.outcome) == (["answer=no", "after"], "completed")
    assert [rejection.decided_by for rejection in result.rejected] == ["rule"]


async def test_every_decision_is_logged_with_who_made_it(deck, backend):
    session = await Driver.start(backend, approve="edits", unanswered="reject")
    await session.call(AddRule, effect="allow", command="ls")
    await failure(session.prompt("edit a.txt x ; shell ls ; shell rm a.txt ; edit .git/hooks/x y"))
    decisions = [(proposal.status, proposal.decided_by) for proposal in await session.proposals("all")]
    assert decisions == [("approved", "policy"), ("approved", "rule"), *[("rejected", "unanswered")] * 2]
    assert [block.call.approved_by for block in await session.blocks("tool")] == ["policy", "rule", None, None]


async def test_cancelling_the_turn_answers_what_waits_and_clears_it_from_every_view(backend, session):
    turn = session.begin("shell ls")
    proposal = await session.proposal()
    await session.call(CancelTurn)
    assert (await failure(turn)).details["text"].strip() == "answer=cancelled"
    assert (await session.proposals(), (await backend.call(ShowState())).proposals) == ([], [])
    assert (await failure(backend.call(ApproveProposal(id=proposal.id)))).code == Code.PROPOSAL_ALREADY_ANSWERED


async def test_a_request_after_the_end_of_a_turn_can_be_answered(deck, backend, session):
    await session.prompt("afterwards edit late.txt yes")
    await backend.call(ApproveProposal(id=(await session.proposal()).id))
    await eventually((deck.workspace / "late.txt").exists)


async def test_a_diff_goes_stale_when_its_file_changes(deck, backend, session):
    (file := deck.workspace / "a.txt").write_text("old\n")
    turn = session.begin("edit a.txt theirs")
    proposal = await session.proposal()
    file.write_text("my own change\n")
    assert (await failure(backend.call(ApproveProposal(id=proposal.id)))).code == Code.PROPOSAL_STALE
    assert (await session.proposal()).stale
    await backend.call(ApproveProposal(id=proposal.id, force=True))
    await turn
    assert file.read_text() == "theirs\n"


async def test_always_saves_our_own_rule_and_answers_what_else_it_covers(backend, session):
    turn = session.begin("three")
    first, _, third = await waiting(session, 3)
    (rule,) = (await backend.call(ApproveProposal(id=first.id, always=True))).rules
    assert (rule.command, rule.session) == ("one", session.id)
    assert await session.proposals() == [third]
    await backend.call(RejectProposal(id=third.id))
    assert (await turn).text == "yes,yes,no"
    other = await Driver.start(backend, unanswered="reject")
    assert (await failure(other.prompt("shell one"))).code == Code.TURN_BLOCKED


async def test_a_reason_is_the_agents_next_instruction(deck, backend, session):
    await session.prompt("shell ls", no_wait=True)
    await session.prompt("queued", no_wait=True)
    await backend.call(RejectProposal(id=(await session.proposal()).id, reason="Use git ls-files"))
    await session.idle()
    sent = [params["prompt"][0]["text"] for params in deck.received("session/prompt")]
    assert sent == ["shell ls", 'I rejected "ls": Use git ls-files', "queued"]


async def test_an_edit_that_acp_cannot_carry_is_sent_as_an_instruction(deck, backend, session):
    turn = session.begin("shell rm -r build")
    proposal = await session.proposal()
    assert (await backend.call(ShowProposal(id=proposal.id))).original == "rm -r build"
    assert (await failure(backend.call(EditProposal(id=proposal.id, content="x")))).details["field"] == "command"

    decided = await backend.call(EditProposal(id=proposal.id, command="rm -r build/tmp"))

    assert (decided.delivery, (await turn).text.strip()) == ("instructed", "answer=no")
    await session.idle()
    assert "```\nrm -r build/tmp\n```" in deck.received("session/prompt")[-1]["prompt"][0]["text"]


async def test_a_form_is_checked_and_answered_with_typed_values(backend, session):
    turn = session.begin("form")
    form = await session.proposal()
    wrong = {"strategy": ["strategy=wild"], "retries": ["strategy=bold", "retries=9"], "colour": ["colour=red"]}
    for field, answers in [*wrong.items(), ("strategy", ["push=yes"])]:
        assert (await failure(backend.call(AnswerProposal(id=form.id, answers=answers)))).details["field"] == field

    answers = ["strategy=Bold", "push=yes", "checks=lint", "checks=test", "note=a=b"]
    await backend.call(AnswerProposal(id=form.id, answers=answers))

    content = {"strategy": "bold", "retries": 1, "push": True, "checks": ["lint", "test"], "note": "a=b"}
    assert said((await turn).text, "reply") == {"action": "accept", "content": content}


async def test_a_question_that_no_one_can_answer_is_declined(backend):
    session = await Driver.start(backend, approve="all", unanswered="reject")
    error = await failure(session.prompt("form"))
    assert (error.code, said(error.details["text"], "reply")) == (Code.TURN_BLOCKED, {"action": "decline"})


async def test_a_request_that_the_agent_withdraws_leaves_the_inbox(deck, session):
    asked = {"toolCall": {"toolCallId": "a"}, "options": []}
    request = json.dumps({"jsonrpc": "2.0", "id": 7, "method": "session/request_permission", "params": asked})
    await session.prompt(f'print {request} ; gate go ; notify $/cancel_request {{"requestId": 7}}', no_wait=True)
    await session.proposal()
    (deck.workspace / "go").touch()
    await eventually(lambda: session.proposals("cancelled"))


@pytest.mark.parametrize("broken", ['[[rules]]\neffect = "deny"\ncomand = "rm *"\n', "rules = ["])
async def test_rules_that_cannot_be_read_allow_nothing(deck, backend, broken):
    session = await Driver.start(backend, approve="all")
    await session.prompt("gate go ; shell rm x", no_wait=True)
    (folder := deck.root / "deck/config").mkdir(exist_ok=True)
    (folder / "rules.toml").write_text(broken)
    (deck.workspace / "go").touch()
    assert (await session.proposal()).command == "rm x"
    assert (await failure(session.prompt("more"))).code == Code.CONFIG_INVALID


async def test_a_tool_titled_with_its_bare_arguments_is_named_and_a_rule_for_it_covers_no_other(session):
    def call(tool):
        return permission("other", title="{}", toolCallId=tool, _meta={"toolName": f"mcp__db__{tool}"})

    turn = session.begin(" ; ".join(map(call, ("count", "wipe"))))
    first = await session.proposal()
    await session.backend.call(ApproveProposal(id=first.id, always=True))
    second = await session.proposal()
    assert (first.title, second.title) == ("mcp__db__count", "mcp__db__wipe")
    await session.backend.call(RejectProposal(id=second.id))
    await turn
