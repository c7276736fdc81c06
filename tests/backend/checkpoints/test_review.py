import pytest

from foredeck.backend.commands.review import Review
from foredeck.backend.errors import Code
from support.driver import Driver, failure


@pytest.fixture
async def session(deck, backend):
    (deck.workspace / "a:b.txt").write_bytes(b"first\r\n")
    session = await Driver.start(backend, approve="all")
    await session.prompt("edit a:b.txt second")
    await session.prompt("edit a:b.txt third")
    return session


async def test_each_comment_quotes_the_line_of_its_turn(deck, session):
    comments = ["./a:b.txt:1:Now: 1:2", "a:b.txt:1@1:Then", "a:b.txt:-1@1:Gone", "a:b.txt:0:All\nof it"]
    assert (await session.call(Review, comment=comments)).outcome == "completed"
    assert deck.received("session/prompt")[-1]["prompt"][0]["text"].split("\n\n")[1:] == [
        "a:b.txt, line 1:\n> third\nNow: 1:2",
        "a:b.txt, line 1:\n> second\nThen",
        "a:b.txt, line 1, which you removed:\n> first\nGone",
        "a:b.txt:\nAll\nof it",
    ]


async def test_one_bad_comment_sends_nothing(deck, session):
    slips = {"a:b.txt:Why": "PATH:LINE:TEXT", "a:b.txt:1: ": "PATH:LINE:TEXT", "a:b.txt:2:x": "no line 2"}
    for slip, reason in {**slips, "../c:1:x": "No turn has changed"}.items():
        error = await failure(session.call(Review, comment=["a:b.txt:1:Fine", slip]))
        assert (error.code, reason in error.message) == (Code.VALIDATION, True)
    assert len(deck.received("session/prompt")) == 2
