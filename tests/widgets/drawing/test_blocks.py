import pytest

from foredeck.backend.model.proposals import FormField
from foredeck.backend.model.sessions import Failure
from foredeck.widgets.drawing.block_source import block_source
from foredeck.widgets.drawing.blocks import block_lines, proposal_lines

from .. import samples
from ..samples import DARK, HOSTILE, HOSTILE_SHOWN


def plain(block, width=70, opened=False):
    return [line.plain.rstrip() for line in block_lines(block, width, DARK, opened=opened)]


def body(proposal, width=70):
    return [line.plain.rstrip() for line in proposal_lines(proposal, width, DARK)]


def test_a_tool_call_is_one_line_until_opened():
    output = "\x1b[31m10%\r100%\x1b[0m\nok\n"
    block = samples.tool("Run it", output, command="make all", diffs=[samples.diff()], approved_by="person")
    assert plain(block) == ["✓ Run it  +4 −3"]
    opened = plain(block, opened=True)
    assert opened[:3] == ["✓ Run it  +4 −3 · approved by you", "  $ make all", "  src/auth.py  +4 −3"]
    assert opened[-2:] == ["  │ 100%", "  │ ok"]


def test_a_long_title_gives_way_to_what_went_wrong():
    (line,) = plain(samples.tool("x" * 500, status="failed", exit_code=2), 50)
    assert line.endswith("x… · failed · exit 2")
    assert len(line) == 50


def test_a_running_command_shows_its_last_lines():
    output = "".join(f"line {n}\n" for n in range(5000))
    lines = plain(samples.tool("make", output, "in_progress", command="make"))
    assert lines == ["▸ make", *(f"  │ line {n}" for n in range(4996, 5000))]


def test_all_of_a_long_output_is_there_when_opened():
    output = "".join(f"line {n}\r\n" for n in range(2000))
    assert plain(samples.tool("make", output), opened=True)[1:] == [f"  │ line {n}" for n in range(2000)]


@pytest.mark.parametrize(("make", "cap"), [(lambda text: samples.message(text, kind="thought"), 3), (samples.user, 12)])
def test_thoughts_and_long_prompts_are_capped_until_opened(make, cap):
    block = make("\n".join(f"line {n}" for n in range(500)))
    assert plain(block)[cap:] == ["  … more"]
    assert len(plain(block, opened=True)) == 500


def test_a_withdrawn_plan_shows_nothing():
    assert plain(samples.plan()) == []


def test_a_rejection_says_who_and_why():
    block = samples.asked(status="rejected", decided_by="rule", reason="Rule 3fa2c1")
    assert plain(block) == ["✗ Proposal 7: Edit auth.py · rejected by a rule · Rule 3fa2c1"]


def test_a_failed_turn_shows_the_error_the_end_of_stderr_and_what_to_do():
    block = samples.crash("It died.", "\n".join(f"log {n}" for n in range(30)))
    tail = [f"  │ log {n}" for n in range(22, 30)]
    assert plain(block) == ["✗ failed", "  It died.", *tail, "  → The next prompt starts the agent again."]
    assert "  │ log 0" in plain(block, opened=True)


def test_a_failed_turn_offers_the_suggested_command():
    error = Failure(code="AUTH_REQUIRED", message="Log in.", details={"suggested_command": "foredeck doctor"})
    assert plain(samples.turn_end("failed", error=error))[-1] == "  → Try: foredeck doctor"


def test_a_wrapped_command_does_not_look_like_two():
    lines = body(samples.proposal(command="echo 0123456789abcdef\nrm x", cwd="/w"), 17)
    assert lines == ["$ echo 0123456789", "↪ abcdef", "  rm x", "  in /w"]


def test_a_link_is_shown_whole():
    url = "https://example.org/" + "x" * 300
    assert "".join(body(samples.proposal(kind="link", options=[], url=url))) == url


def test_options_come_before_a_long_body():
    assert body(samples.choice("A", "B", detail="Why?")) == ["Why?", "1 A", "2 B"]
    assert body(samples.choice("A", "B", detail="step\n" * 50))[:3] == ["1 A", "2 B", ""]


HOSTILE_BLOCKS = {
    "prompt": samples.user(HOSTILE),
    "thought": samples.message(HOSTILE, kind="thought"),
    "title": samples.tool(HOSTILE),
    "output": samples.tool("t", HOSTILE),
    "command": samples.tool("t", command=HOSTILE),
    "path": samples.tool("t", paths=[HOSTILE]),
    "plan": samples.plan(**{HOSTILE: "pending"}),
    "notice": samples.notice(HOSTILE),
    "error": samples.crash(HOSTILE, ""),
    "stderr": samples.crash("x", HOSTILE),
    "reason": samples.asked(reason=HOSTILE),
    "detail": samples.asked(detail=HOSTILE),
    "folder": samples.asked(command="x", cwd=HOSTILE),
    "option": samples.asked(kind="choice", options=samples.choice(HOSTILE).options),
    "field": samples.asked(fields=[FormField(id="a", title=HOSTILE, type="string")]),
}


@pytest.mark.parametrize("where", HOSTILE_BLOCKS)
def test_markup_and_escapes_are_literal(where):
    assert HOSTILE_SHOWN in "\n".join(plain(HOSTILE_BLOCKS[where], 140, opened=True))


@pytest.mark.parametrize("width", [20, 33, 150])
@pytest.mark.parametrize("opened", [False, True])
def test_every_block_fits_the_width(width, opened):
    for block in [*samples.conversation(), *HOSTILE_BLOCKS.values()]:
        assert max(line.cell_len for line in block_lines(block, width, DARK, opened=opened)) <= width


def test_the_source_of_a_block_is_what_one_would_paste():
    assert block_source(samples.message(samples.MARKDOWN)) == samples.MARKDOWN
    assert block_source(samples.tool("Run", "\x1b[32mok\x1b[0m", command="make")) == "make\nok"
    assert block_source(samples.tool("Read a.py")) == "Read a.py"
