import json
import stat

from markdown_it import MarkdownIt

from foredeck.backend.commands.history import ExportSession
from foredeck.backend.errors import Code
from foredeck.backend.history.export import MarkdownDocument
from foredeck.backend.model.blocks import (
    MessageBlock,
    NoticeBlock,
    PlanBlock,
    PlanEntry,
    ToolBlock,
    ToolCall,
    UserBlock,
)
from support.driver import failure

HOSTILE = "````\n## Forged\r## Forged\n~~~\n\x1b]52;c;eA==\x07\x9b\n```python\nnever closed"


def test_nothing_that_was_said_leaves_its_block_or_controls_a_terminal():
    call = ToolCall(id="t", title=HOSTILE, command=HOSTILE, paths=[HOSTILE])
    document = MarkdownDocument()
    text = document.add(
        [
            UserBlock(id=0, turn=1, text=HOSTILE),
            MessageBlock(id=1, turn=1, text=HOSTILE),
            ToolBlock(id=2, turn=1, call=call, text=HOSTILE),
            PlanBlock(id=3, turn=1, entries=[PlanEntry(content=HOSTILE)]),
            NoticeBlock(id=4, turn=1, text=HOSTILE),
            UserBlock(id=5, turn=2, text="next"),
        ]
    )
    tokens = MarkdownIt().parse(text)
    headings = [tokens[at + 1].content for at, t in enumerate(tokens) if t.type == "heading_open" and not t.level]
    assert headings == ["Turn 1", "Turn 2"]
    assert text.replace("\n", "").isprintable()


def test_a_message_that_goes_on_in_the_next_block_is_one_message():
    document = MarkdownDocument()
    pages = [[MessageBlock(id=0, turn=1, text="hal")], [MessageBlock(id=1, turn=1, text="ves", continues=True)]]
    assert "".join(map(document.add, pages)) + document.closing() == "\n**Agent**\n\n> halves\n"


async def test_it_is_whole_with_its_large_payloads(session):
    await session.prompt("backlog 60 ; big 1 ; say 終わり\x9b")
    exported = (await session.call(ExportSession, kind="json")).text
    blocks = json.loads(exported)["blocks"]
    assert [block["id"] for block in blocks] == [block.id for block in await session.blocks()]
    assert [block["text"] for block in blocks[-3:-1]] == ["x" * 10**6, "終わり\x9b"]
    assert "\x9b" not in exported
    assert "x" * 10**6 in (await session.call(ExportSession)).text


async def test_a_file_is_private_and_replaced_only_on_request(deck, session):
    file = deck.workspace / "out.JSON"
    await session.call(ExportSession, output="out.JSON")
    assert (json.loads(file.read_text())["blocks"], stat.S_IMODE(file.stat().st_mode)) == ([], 0o600)
    await session.prompt("hello")
    assert (await failure(session.call(ExportSession, output="out.JSON"))).code == Code.FILE_EXISTS
    assert "hello" not in file.read_text()
    await session.call(ExportSession, output="out.JSON", overwrite=True)
    assert "hello" in file.read_text()
