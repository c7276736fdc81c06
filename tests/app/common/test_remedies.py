import pytest

from foredeck.app.common.remedies import call_asking
from foredeck.backend.commands.accounts import Authenticate
from foredeck.backend.commands.agents import CreateAgent, RenameAgent
from foredeck.backend.commands.proposals import ApproveProposal
from foredeck.backend.commands.sessions import CreateSession, DeleteSession, ListSessions, ShowSession
from foredeck.backend.commands.turns import PromptSession, WaitSession
from foredeck.backend.errors import Code, ForedeckError
from support.deck import puppet
from support.outfit import SYSTEM, Housed, edit, reviewer, stand_in, start


class Answers:
    """Gives its answers in order, and keeps the questions."""

    def __init__(self, *answers):
        self.answers, self.asked = list(answers), []

    async def confirm(self, *question):
        self.asked.append(question)
        return self.answers.pop(0)

    choose = review = ask_text = run_on_terminal = confirm

    def tell(self, news):
        pass


@pytest.fixture
async def backend(deck):
    async with deck.connect("local") as backend:
        yield backend


async def failure(backend, command, asker):
    with pytest.raises(ForedeckError) as raised:
        await call_asking(backend, command, asker)
    assert not asker.answers
    return raised.value.code


async def test_a_conflict_an_ambiguity_and_a_deletion_are_asked_about_and_then_go_on(backend):
    await backend.call(CreateSession(agent=puppet(), name="one"))
    second = await call_asking(backend, CreateSession(agent=puppet(), name="one"), Answers("one", "two"))
    assert second.name == "two"
    assert (await call_asking(backend, ShowSession(), Answers(second.id))).session.id == second.id
    assert await failure(backend, DeleteSession(session="two"), Answers(False)) == Code.MISSING_INPUT
    await call_asking(backend, DeleteSession(), Answers(second.id, True))
    assert [session.name for session in (await backend.call(ListSessions())).items] == ["one"]


async def test_a_download_is_asked_about(deck, backend):
    (npx := deck.bin / "npx").write_text(f"#!/bin/sh\nexec {puppet()}\n")
    npx.chmod(0o700)
    assert await failure(backend, CreateSession(agent="claude"), Answers(False)) == Code.MISSING_INPUT
    assert deck.received() == []
    assert (await call_asking(backend, CreateSession(agent="claude"), Answers(True))).running


async def test_a_choice_is_never_made_for_the_person(backend):
    await backend.call(CreateSession(agent=puppet()))
    await backend.call(PromptSession(text="choose Red,Blue", no_wait=True))
    [proposal] = (await backend.call(WaitSession(until="proposal"))).proposals
    assert await failure(backend, ApproveProposal(id=proposal.id), Answers(None)) == Code.MISSING_INPUT
    assert (await call_asking(backend, ApproveProposal(id=proposal.id), Answers("blue"))).proposal.option_id == "blue"


async def test_a_login_that_is_backed_out_of_declined_or_fails_is_asked_for_only_once(backend):
    for answers in ([None], ["device", False], ["console", 1]):
        assert await failure(backend, CreateSession(agent=puppet("login")), Answers(*answers)) == Code.AUTH_REQUIRED


async def test_a_device_login_shows_its_page_and_the_action_goes_on(backend):
    asker = Answers("device", True)
    assert (await call_asking(backend, CreateSession(agent=puppet("login")), asker)).running
    assert "Enter ABCD\nhttp://localhost/device" in asker.asked[1][0]


async def test_a_terminal_login_is_run_by_the_front_end(backend):
    asker = Answers("console", 0)
    assert (await call_asking(backend, Authenticate(agent=puppet()), asker)).status == "logged_in"
    argv, env = asker.asked[1]
    assert (argv[-1], env) == ("log-in", {"PUPPET_CODE": "1"})


async def test_a_taken_name_of_an_agent_is_asked_about(deck, backend):
    reviewer(deck, "claude", has=[])
    again = CreateAgent(name="reviewer", runtime=["codex"])
    assert (await call_asking(backend, again, Answers("overwrite"))).runtime_names == ["codex"]
    reviewer(deck, "claude", name="other", has=[])
    assert (await call_asking(backend, RenameAgent(old="other", name="reviewer"), Answers("critic"))).name == "critic"


async def test_a_choice_about_drift_covers_only_what_was_shown(deck, backend):
    stand_in(deck, "claude")
    reviewer(deck, "claude")
    start(deck)
    edit((home := Housed(deck, "claude")).servers, '"one"', '"kept"')
    start(deck, policy="keep", lasting=True)
    edit(home.instructions, "brief", "kind")
    reviewer(deck, "claude", instructions={"system": SYSTEM.replace("brief", "plain")})

    class Overtaken(Answers):
        async def review(self, *question):
            if len(self.asked) == 1:
                edit(home.instructions, "kind", "rude")
            return await self.confirm(*question)

    asker = Overtaken("merge", "discard", "discard")
    assert (await call_asking(backend, CreateSession(agent="reviewer"), asker)).running

    assert [choice.id for choice in asker.asked[1][2]] == ["keep", "discard"]
    assert ["+Be rude." in shown.plain for _, shown, _ in asker.asked] == [False, False, True]
    assert ("Be plain." in home.instructions.read_text(), '"kept"' in home.servers.read_text()) == (True, True)
