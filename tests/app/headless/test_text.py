import pytest
from rich.cells import cell_len

from support.deck import puppet
from support.driver import update

HOSTILE = "[b]\x1b]52;c;aGk=\x07\u202e"


async def test_run_prints_only_the_answer(cli):
    steps = "think hmm ; say One. ; edit a.txt text ; plan a,b"
    done = await cli("run", steps, "--agent", puppet(), "--approve", "edits")
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith("One.\n\nanswer=yes\n\n") and "hmm" not in done.stdout


async def test_on_a_terminal_tool_calls_go_to_stderr_and_stdout_stays_the_same(cli):
    argv = ("run", "backlog 2 ; say Done.", "--agent", puppet())
    piped, seen = await cli(*argv), await cli(*argv, width=80)
    assert seen.stdout == piped.stdout
    assert seen.stderr == "✓ Read module_0.py\n✓ Read module_1.py\n"


async def test_colour_is_only_for_a_terminal_that_wants_it(cli):
    assert "\x1b[" in (await cli("runtime", "list", width=80, env={})).stdout
    for width, env in ((0, {}), (80, {"NO_COLOR": "1"}), (80, {"TERM": "dumb"})):
        assert "\x1b" not in (await cli("runtime", "list", width=width, env=env)).stdout


@pytest.mark.parametrize(
    ("width", "headings"),
    [(200, "ID STATE NAME AGENT AGE LAST WORKSPACE"), (80, "ID STATE NAME AGENT AGE"), (44, "ID STATE NAME")],
)
async def test_a_narrow_table_drops_columns_and_keeps_the_rest_whole(cli, width, headings):
    name = "fix-the-ログイン-test"
    session = (await cli("session", "create", "--agent", puppet(), "--name", name, "--json")).data
    await cli("session", "prompt", "shell pytest -q tests/unit/test_login.py --maxfail 1", "--no-wait")
    await cli("session", "wait", "--until", "proposal")
    heading, row = (await cli("session", "list", width=width)).stdout.splitlines()
    assert heading.split() == headings.split()
    assert row.startswith(f"{session['id']}  ! needs you  {name}") and cell_len(row) <= width
    assert width < 200 or row.endswith("/work")


async def test_an_install_command_is_whole_at_80_columns(cli):
    shown = (await cli("runtime", "list", width=80)).stdout
    assert all((found["install_command"] or "") in shown for found in (await cli("runtime", "list", "--json")).data)


async def test_in_a_pipe_nothing_is_cut(cli, deck):
    await cli("session", "create", "--agent", puppet(), "--name", "long-" * 19)
    listed = (await cli("session", "list")).stdout
    assert "long-" * 19 in listed and str(deck.workspace) in listed


async def test_an_agents_text_never_reaches_the_terminal_as_control(cli):
    await cli("session", "create", "--agent", puppet())
    commands = update("available_commands_update", availableCommands=[{"name": HOSTILE, "description": HOSTILE}])
    shown = [await cli("session", "prompt", f"say {HOSTILE} ; {commands}")]
    shown.append(await cli("session", "prompt", f"fail 1 {HOSTILE}"))
    await cli("session", "prompt", f"shell echo {HOSTILE}", "--no-wait")
    for line in ("session wait --until proposal", "proposal list", "proposal show 1", "command list", "state show"):
        shown.append(await cli(*line.split()))
    shown += [await cli("session", "show"), await cli("events", "follow", "--since", 0, "--no-wait")]
    for done in shown:
        assert "[b]␛]52" in done.stdout + done.stderr
        assert not {"\x1b", "\x07", "\u202e"} & set(done.stdout + done.stderr)
