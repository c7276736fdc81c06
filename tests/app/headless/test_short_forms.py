import pytest

from foredeck.app.common.guide import guide
from foredeck.app.common.help import help_page
from foredeck.app.common.slash import HelpWanted, Place, advice_on, parse, suggest
from foredeck.app.headless.invocation import Invocation
from foredeck.backend.commands.manual import unknown_command
from foredeck.backend.commands.table import SHORT_FORMS
from foredeck.backend.errors import Code, ForedeckError
from foredeck.backend.model.sessions import AgentCommand
from foredeck.widgets.drawing.layout import lines


def test_a_short_form_is_the_same_command_in_a_shell_and_after_a_slash_and_prints_text():
    for short, path in SHORT_FORMS.items():
        called = Invocation(short.split())
        assert (called.path, called.format) == (path, "text")
        assert parse(f"/help {short}", Place()) == HelpWanted(path)


async def test_a_person_gets_text_and_a_program_still_gets_json(cli):
    assert (await cli("mcp", "create", "clock", "--", "cat")).stdout.split()[:2] == ["server", "clock"]
    for argv in (("config", "mcp", "servers", "list"), ("mcp", "list", "--json"), ("-f", "json", "mcp", "list")):
        assert [server["name"] for server in (await cli(*argv)).data] == ["clock"]
    assert "Try: foredeck provider list" in (await cli("provider", "delete", "nothing")).stderr


@pytest.mark.parametrize("group", ["provider", "mcp", "schedule"])
async def test_a_short_group_lists_and_completes_its_commands(backend, group):
    assert f"foredeck {group} list" in help_page(group).plain
    assert [one.text for one in await suggest(backend, f"/{group} cre", Place(), {})] == ["create"]
    assert f"/{group} create" in lines(guide(group, Place(), {}, {}, 80)).plain


@pytest.mark.parametrize(
    ("group", "word", "meant"),
    [
        ("task", "add", "task create"),
        ("session", "rm", "session delete"),
        ("provider", "remove", "provider delete"),
        ("", "providers", "provider"),
        ("", "cron", "schedule"),
    ],
)
def test_another_programs_word_leads_to_ours(group, word, meant):
    assert unknown_command(group, word).details["suggested_command"] == f"foredeck {meant}"


async def test_a_required_name_may_be_given_bare_but_not_twice(cli):
    assert (await cli("agent", "create", "one", "--runtime", "claude")).returncode == 0
    assert (await cli("agent", "clone", "one", "two")).returncode == 0
    assert (await cli("agent", "create", "three", "--name", "four", "--runtime", "claude")).returncode == 2
    assert [agent["name"] for agent in (await cli("agent", "list", "--json")).data] == ["one", "two"]


async def test_a_mistyped_runtime_or_server_is_answered_with_the_nearest(cli):
    assert "Did you mean claude?" in (await cli("run", "Hello", "--agent", "claud")).stderr
    await cli("mcp", "create", "clock", "--", "cat")
    assert "Did you mean clock?" in (await cli("agent", "create", "a", "--runtime", "claude", "--mcp", "clok")).stderr


async def test_a_new_task_is_a_bare_id_only_in_a_pipe(cli):
    assert (await cli("task", "create", "One")).stdout == "1\n"
    assert "Task 2 waits for a worker" in (await cli("task", "create", "Two", width=80)).stdout


def test_advice_is_what_would_be_typed_after_a_slash():
    said = ("foredeck agent create --help", "foredeck config cron jobs list", "/proposal list")
    advice = [advice_on(ForedeckError(Code.VALIDATION, "No.", suggested_command=each)) for each in said]
    assert advice == ["Try /help agent create", "Try /schedule list", "Try /proposal list"]


def test_help_names_every_command_in_two_screens():
    theirs = [AgentCommand(id=f"own-{number}", description="Its own.") for number in range(30)]
    page = lines(guide("", Place(agent_commands=theirs), {}, {}, 80)).plain
    assert page.count("\n") < 48
    assert {"/undo", "/task", "/provider", "/config", "/own-29"} <= set(page.split())
