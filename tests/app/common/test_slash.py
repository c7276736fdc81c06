import pytest

from foredeck.app.common.slash import SLASHED, HelpWanted, Place, Suggestion, has_secret, is_slash, parse, suggest
from foredeck.backend.commands.accounts import Authenticate
from foredeck.backend.commands.base import parameters
from foredeck.backend.commands.proposals import AddRule, AnswerProposal, ApproveProposal, RejectProposal
from foredeck.backend.commands.sessions import CreateSession, RenameSession, SessionModel
from foredeck.backend.commands.table import COMMANDS, LISTED
from foredeck.backend.commands.turns import CancelTurn, PassCommand
from foredeck.backend.errors import Code, ForedeckError
from foredeck.backend.model.sessions import AgentCommand
from support.deck import puppet

HERE = Place("s1", 7, [AgentCommand(id=name, description="Theirs") for name in ("compact", "model", "complete")])


@pytest.mark.parametrize(
    ("line", "meant"),
    [
        ("/approve", ApproveProposal(id=7)),
        ("/proposal approve 9 --always", ApproveProposal(id=9, always=True)),
        ("/reject --reason 'Not that'", RejectProposal(id=7, reason="Not that")),
        ("/answer postgres", AnswerProposal(id=7, answers=["postgres"])),
        ("/answer 9 a=1 b=2", AnswerProposal(id=9, answers=["a=1", "b=2"])),
        ("/model large", SessionModel(value="large", session="s1")),
        ("/cancel --session other", CancelTurn(session="other")),
        ("/rename Ann's fix", RenameSession(name="Ann's fix", session="s1")),
        ("/login --agent codex", Authenticate(agent="codex")),
        ("/complete", PassCommand(name="complete", session="s1")),
        ("/help", HelpWanted("")),
        ("/help help", HelpWanted("")),
        ("/help /new", HelpWanted("session create")),
        ("/session", HelpWanted("session")),
        ("/approve --help", HelpWanted("proposal approve")),
    ],
)
def test_a_line_means_a_command_here(line, meant):
    assert parse(line, HERE) == meant


def test_an_agents_command_gets_its_input_as_typed():
    assert parse("/compact it's\n  long", HERE).input == "it's\n  long"


def test_the_session_on_screen_does_not_narrow_a_rule():
    assert parse("/proposal rules add deny --path .env", HERE) == AddRule(effect="deny", path=".env", session="s1")
    assert "scope" in parse("/proposal rules add deny --path .env", HERE).model_fields_set


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("/approve", Code.MISSING_INPUT),
        ("/approve seven", Code.VALIDATION),
        ("/reject 7 --reason 'open", Code.VALIDATION),
        ("/session frob", Code.UNKNOWN_COMMAND),
        ("/compact", Code.UNKNOWN_COMMAND),
        ("/repl", Code.LOCAL_ONLY),
    ],
)
def test_a_bad_line_is_a_named_error(line, code):
    with pytest.raises(ForedeckError) as raised:
        parse(line, Place())
    assert raised.value.code == code


def test_a_line_that_sets_a_secret_field_is_known(monkeypatch):
    monkeypatch.setitem(LISTED.entries, "daemon listen", COMMANDS.entries["daemon listen"])
    assert has_secret("/daemon listen --token=abc") and has_secret("/daemon listen --token -abc")
    assert not has_secret("/config providers update work --api-key - --api-key-env NAME")
    assert not any(map(has_secret, ("/daemon listen --bind x", "/new --token abc", "what is --token")))


def test_a_path_is_a_prompt():
    assert is_slash("/new --name a/b") and not is_slash("/etc/hosts is wrong") and not is_slash(" /new")


async def texts(typed, backend=None, place=HERE):
    return [suggestion.text for suggestion in await suggest(backend, typed, place, {"exit": "Leave."})]


@pytest.mark.parametrize("path", SLASHED)
async def test_every_command_completes_word_by_word_and_then_its_flags(path):
    words = f"/{path}".split()
    for count, word in enumerate(words):
        assert word in await texts(" ".join([*words[:count], word[:-1]]))
    assert set(await texts(f"/{path} --")) == {p.label for p in parameters(SLASHED[path]) if not p.positional}


async def test_our_commands_come_before_the_agents_and_prose_has_none():
    assert (await suggest(None, "/model", HERE, {}))[0] == Suggestion("/model", SessionModel.summary(), 6)
    assert await texts("/compa") == ["/compact"] and await texts("/exi") == ["/exit"]
    assert await texts("/new --approve e") == ["edits", "none", "reads"]
    assert await texts("mail ann@example") == [] == await texts("/usr/bin ")


async def test_live_values_and_files_are_quoted_for_where_they_go(deck):
    (deck.workspace / "my notes.md").touch()
    async with deck.connect("local") as backend:
        place = Place((await backend.call(CreateSession(agent=puppet(), name="fix login"))).id)
        assert await texts("/switch fi", backend, place) == ["'fix login'"]
        assert await texts("/model ", backend, place) == ["small", "large"]
        assert await texts("first line\nsee @note", backend, place) == ['@"my notes.md"']
