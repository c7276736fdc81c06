from hypothesis import given
from hypothesis import strategies as st

from foredeck.app.repl.scroll import Scroll
from foredeck.backend.model.blocks import MessageBlock, PlanBlock, PlanEntry, ToolBlock, ToolCall
from foredeck.themes.palette import built_in

PALETTE = built_in("dark")
CODE = "".join(f"print({number})\n" for number in range(300))
MARKDOWN = (
    f"# Title\n\nSome **bold** text.\n\n- one\n- two\n\n```python\n{CODE}```\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\nEnd."
)


def advance(scroll, *blocks, at_rest=False, final=False):
    return [line.plain.rstrip() for line in scroll.advance(blocks, [], 60, at_rest=at_rest, final=final)]


def growing(scroll, rows=10):
    return [line.plain.rstrip() for line in scroll.growing(60, rows)]


def message(text, id=0):
    return MessageBlock(id=id, turn=1, text=text)


def tool(status, id=0, text=""):
    return ToolBlock(id=id, turn=1, text=text, call=ToolCall(id=str(id), title="make", kind="execute", status=status))


WHOLE = advance(Scroll(PALETTE), message(MARKDOWN), final=True)


@given(st.lists(st.integers(1, len(MARKDOWN)), max_size=8))
def test_however_a_message_arrives_the_scrollback_is_the_same(ends):
    scroll = Scroll(PALETTE)
    printed = [line for end in sorted(ends) for line in advance(scroll, message(MARKDOWN[:end]))]
    assert printed + advance(scroll, message(MARKDOWN), final=True) == WHOLE


def test_a_long_fence_goes_to_the_scrollback_before_it_ends_and_what_grows_is_bounded():
    scroll = Scroll(PALETTE)
    assert any("print(0)" in line for line in advance(scroll, message(f"```python\n{CODE}")))
    assert len(growing(scroll, 5)) == 5 and "print(299)" in growing(scroll, 5)[-1]


def test_an_open_tool_call_holds_nothing_back_and_is_printed_once_when_it_ends():
    scroll = Scroll(PALETTE)
    assert advance(scroll, tool("in_progress"), message("Meanwhile.\n\nMore", 1)) == ["", "Meanwhile."]
    assert growing(scroll)[-2:] == ["More", "▸ make"]
    ended = tool("completed", text="".join(f"line {number}\n" for number in range(50)))
    printed = advance(scroll, ended)
    assert printed[1] == "✓ make" and "line 49" in printed[-1] and len(printed) < 12
    assert advance(scroll, ended) == [] and "▸ make" not in growing(scroll)


def test_text_that_comes_after_a_silence_goes_on_from_what_was_printed():
    scroll = Scroll(PALETTE)
    assert advance(scroll, message("First."), at_rest=True) == ["", "First."]
    assert advance(scroll, message("First.Second."), at_rest=True) == ["", "Second."]
    assert growing(scroll) == []


def test_a_plan_is_printed_once_and_then_only_its_progress():
    def plan(*statuses):
        return PlanBlock(
            id=0, turn=1, entries=[PlanEntry(content=c, status=s) for c, s in zip("AB", statuses, strict=True)]
        )

    scroll = Scroll(PALETTE)
    assert advance(scroll, plan("in_progress", "pending")) == ["", "Plan 0/2", "  ▸ A", "  · B"]
    assert advance(scroll, plan("completed", "in_progress")) == ["", "✓ Plan 1/2: A", "▸ Plan 2/2: B"]


def test_leaving_prints_what_is_still_open():
    scroll = Scroll(PALETTE)
    advance(scroll, tool("in_progress"), message("So far", 1))
    assert advance(scroll, final=True) == ["", "So far", "", "▸ make"]
