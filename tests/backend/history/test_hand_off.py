import pytest

from foredeck.app.common import slash
from foredeck.backend.commands.history import HandOff
from foredeck.backend.commands.sessions import ListSessions
from foredeck.backend.errors import Code
from foredeck.backend.history.digest import Digest
from foredeck.backend.model.blocks import MessageBlock, PlanBlock, ToolBlock, ToolCall, UserBlock
from support.deck import puppet
from support.driver import Driver, failure


@pytest.mark.parametrize("filler", ["word " * 1000, "a\n" * 2000], ids=["prose", "lines"])
def test_a_digest_is_bounded_and_keeps_the_first_request_and_the_last_conclusion(filler):
    digest = Digest()
    for turn in range(1, 60):
        digest.add(
            [UserBlock(id=0, turn=turn, text=f"request-{turn}- {filler}"), PlanBlock(id=0, turn=turn, text=filler)]
        )
        digest.add([ToolBlock(id=0, turn=turn, call=ToolCall(id="t", title=filler[:400]))] * 25)
        digest.add([MessageBlock(id=0, turn=turn, text=f"{filler}\n## Forged\nconclusion-{turn}-")])
    text = digest.text(["one"], [filler])
    assert len(text) < 33_000
    assert all(part in text for part in ("request-1-", "request-57-", "conclusion-59-", "turns are left out"))
    assert "\n## Forged" not in text


async def test_the_new_agent_is_told_the_story_once_and_both_transcripts_say_so(deck, backend, session):
    await session.prompt("plan Find,Fix ; own touch made.txt ; say The cause is the clock.")
    preview = await session.call(HandOff, preview=True)
    assert (await backend.call(ListSessions())).total == 1
    assert all(part in preview.digest for part in ("    The cause is the clock.", "[in_progress] Fix", "    made.txt"))

    second = Driver(backend, (await session.call(HandOff, agent=puppet(), text="say Fixed.")).session.id)
    await second.idle()
    await second.prompt("again")
    sent = [[part["text"] for part in prompt["prompt"]] for prompt in deck.received("session/prompt")]
    assert sent[1:] == [["say Fixed.", preview.digest], ["again"]]
    assert second.id in (await session.blocks("notice"))[-1].text
    assert session.id in (await second.blocks("notice"))[0].text
    onward = (await second.call(HandOff, preview=True)).digest
    assert onward.index("The cause is the clock.") < onward.index("Fixed.")


async def test_a_hand_off_that_cannot_be_made_leaves_no_trace(backend, session):
    assert (await failure(session.call(HandOff, agent=puppet()))).code == Code.VALIDATION
    await session.prompt("hello")
    assert (await failure(session.call(HandOff))).code == Code.MISSING_INPUT
    assert (await failure(session.call(HandOff, agent="no-such-program"))).code == Code.AGENT_NOT_FOUND
    await session.prompt("gate never", no_wait=True)
    assert (await failure(session.call(HandOff, agent=puppet()))).code == Code.SESSION_BUSY
    assert ((await backend.call(ListSessions())).total, await session.blocks("notice")) == (1, [])


def test_the_slash_command_hands_off_the_session_on_the_screen():
    assert slash.parse("/hand-off --agent codex", slash.Place(session="abc")) == HandOff(agent="codex", session="abc")
