"""Whatever an agent puts on the wire, the turn goes on or ends with a named error."""

import json
from pathlib import Path

import pytest

from foredeck.backend.commands.turns import PromptSession
from foredeck.backend.errors import Code
from support.driver import failure, said, update


async def test_a_flood_arrives_whole_and_in_order(session):
    streamed = []

    async def collect(batch):
        streamed.extend(event.text for event in batch if event.type == "message")

    result = await session.backend.stream(PromptSession(session=session.id, text="flood 100000"), collect)

    expected = "".join(f"w{number} " for number in range(100_000))
    assert "".join(streamed) == result.text == expected
    assert "".join(block.text for block in await session.blocks("message")) == expected


async def test_a_20_mb_line_is_kept_whole_outside_the_log(session):
    assert (await session.prompt("big 20 ; after")).text == "after"
    (tool,) = await session.blocks("tool")
    assert len(tool.text) < 200_000
    assert Path(tool.call.payload).read_text() == "x" * 20_000_000


async def test_a_line_past_the_cap_is_a_named_error_and_the_session_goes_on(session):
    error = await failure(session.prompt("big 70"))
    assert (error.code, error.details["outcome"]) == (Code.MESSAGE_TOO_LARGE, "failed")
    assert (await session.prompt("again")).text == "again"


@pytest.mark.parametrize(
    "junk",
    [
        "Loaded cached settings.",
        "null",
        "[]",
        r"\xff\xfe",
        '{"jsonrpc": ',
        '{"id": 2, "level": "info"}',
        '{"method": "session/update", "params": null}',
        '{"method": "session/update", "params": {"update": 7}}',
        '{"method": ["odd"]}',
        "[" * 100_000,
    ],
    ids=lambda junk: junk[:30],
)
async def test_junk_on_stdout_is_skipped(session, junk):
    assert (await session.prompt(f"before ; print {junk} ; after")).text == "beforeafter"


async def test_half_a_surrogate_pair_loses_no_message(session):
    text = (await session.prompt(update("agent_message_chunk", content={"type": "text", "text": "a\ud83db"}))).text
    assert text == "a?b"


async def test_5_mb_on_stderr_blocks_nothing(session):
    assert (await session.prompt("stderr 5 ; done")).text == "done"


async def test_what_is_not_understood_is_kept_raw(session):
    odd = [update("weather_update", sky="clear"), update("usage_update", used=None, size=10)]
    assert (await session.prompt(" ; ".join([*odd, "done"]))).text == "done"
    raw = [event.update for event in await session.events() if event.type == "raw_update"]
    assert raw == [json.loads(step.removeprefix("update ")) for step in odd]


@pytest.mark.parametrize("method", ["_vendor/ping", "craft/drain"])
async def test_an_unknown_request_is_refused_at_once(session, method):
    assert said((await session.prompt(f"ask {method}")).text, "reply")["code"] == -32601


async def test_a_malformed_request_gets_an_error_of_its_own(session):
    assert said((await session.prompt('ask fs/read_text_file {"path": null}')).text, "reply")["code"] == -32602


async def test_text_after_the_end_of_a_turn_is_stored(session):
    await session.prompt("first ; afterwards say late")
    await session.says("late")


async def test_partial_updates_keep_omitted_fields_and_an_open_call_is_closed(session):
    steps = [
        update("tool_call", toolCallId="a", title="Preparing", kind="execute", rawInput={}),
        update("tool_call_update", toolCallId="a", title="make", kind=None, rawInput={"command": "make"}),
        update("tool_call_update", toolCallId="a", status="in_progress"),
        update("tool_call_update", toolCallId="never-announced", status="completed"),
    ]
    await session.prompt(" ; ".join(steps))
    first, second = (block.call for block in await session.blocks("tool"))
    assert (first.title, first.kind, first.command, first.status) == ("make", "execute", "make", "unfinished")
    assert second.status == "completed"


async def test_repeated_output_is_stored_once(session):
    await session.prompt("repeat 5000")
    (tool,) = await session.blocks("tool")
    assert tool.text == "".join(f"line {number}\n" for number in range(5000))
    assert sum(len(event.text) for event in await session.events() if event.type == "tool_output") == len(tool.text)


async def test_output_that_is_a_sliding_window_is_not_stored_at_each_step(session):
    def window(start, **fields):
        text = "".join(f"line {number}\n" for number in range(start, start + 50))
        content = [{"type": "content", "content": {"type": "text", "text": text}}]
        return text, update("tool_call_update", toolCallId="a", content=content, **fields)

    last, finish = window(500, status="completed")
    await session.prompt(" ; ".join([*(window(start)[1] for start in range(500)), finish]))
    assert (await session.blocks("tool"))[0].text == last
    assert len([event for event in await session.events() if event.type == "tool_output"]) < 50


async def test_command_output_in_meta_reaches_the_transcript(session):
    steps = [
        update("tool_call", toolCallId="a", title="ls", content=[{"type": "terminal", "terminalId": "not-ours"}]),
        update("tool_call_update", toolCallId="a", _meta={"terminal_output_delta": {"data": "one\n"}}),
        update("tool_call_update", toolCallId="a", _meta={"terminal_output": {"data": "two\n"}}),
        update("tool_call_update", toolCallId="a", status="failed", _meta={"terminal_exit": {"exit_code": 2}}),
    ]
    await session.prompt(" ; ".join(steps))
    (tool,) = await session.blocks("tool")
    assert (tool.text, tool.call.exit_code) == ("one\ntwo\n", 2)


async def test_plans_thoughts_notices_and_cost_are_recorded(session):
    steps = [
        "think hmm",
        "plan a,b",
        "one",
        "plan a,b,c",
        "cost 0.25",
        update("notice", severity="warning", title="Low"),
    ]
    first = await session.prompt(" ; ".join([*steps, 'end {"stopReason": "end_turn", "usage": {"totalTokens": 7}}']))
    second = await session.prompt("cost 0.75")

    kinds = [block.kind for block in await session.blocks()]
    assert kinds[:6] == ["user", "thought", "plan", "message", "notice", "turn_end"]
    assert [entry.content for entry in (await session.blocks("plan"))[0].entries] == ["a", "b", "c"]
    assert (first.text, first.usage.total_tokens, first.usage.cost, second.usage.cost) == ("one", 7, 0.25, 0.5)
    record = await session.record()
    assert (record.cost, record.context_used, record.context_size) == (0.75, 410, 1000)
