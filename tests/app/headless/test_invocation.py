import json

import pytest

from support.deck import puppet


@pytest.mark.parametrize(
    ("words", "stdin", "prompt"),
    [
        (["-"], "a diff\n", "a diff"),
        (["Review this", "-"], "a diff\n", "Review this\n\na diff"),
        (["-", "What", "is", "it?"], "a log\n", "a log\n\nWhat is it?"),
        (["-"], "\ufeffone\r\n\r\n", "one"),
        (["-"], b"caf\xe9", "caf\ufffd"),
        (["5", "-", "3"], "unread", "5 - 3"),
        (["--", "--help", "me"], "", "--help me"),
    ],
)
async def test_the_prompt_is_the_words_with_stdin_for_a_dash(cli, deck, words, stdin, prompt):
    assert (await cli("run", "--agent", puppet(), *words, stdin=stdin)).returncode == 0
    assert deck.received("session/prompt")[0]["prompt"][0]["text"] == prompt


async def test_an_empty_pipe_costs_no_turn(cli, deck):
    done = await cli("run", "Review this", "-", "--agent", puppet(), stdin="\n")
    assert (done.returncode, deck.received()) == (2, [])
    assert "stdin, which is empty" in done.stderr


async def test_fields_come_from_stdin_and_flags_win(cli):
    fields = json.dumps({"agent": puppet(), "name": 123, "approve": "all"})
    session = (await cli("session", "create", "--stdin", "--approve", "none", "--json", stdin=fields)).data
    assert (session["name"], session["approve"]) == ("123", "none")


async def test_a_flags_value_is_never_taken_for_a_flag(cli):
    done = await cli("--approve", "none", "session", "create", "--agent", puppet(), "--name", "--json")
    assert done.returncode == 0 and done.stdout.startswith("session") and "--json" in done.stdout


@pytest.mark.parametrize(
    ("argv", "stdin", "says"),
    [
        (["session", "list", "--stdin"], "{", "stdin is not JSON"),
        (["session", "list", "--stdin"], "[]", "one JSON object"),
        (["session", "list", "--stdin"], "[" * 100_000, "stdin is not JSON"),
        (["session", "list", "--stdin"], '{"alive": true}', "no field named 'alive'"),
        (["session", "list", "--stdin"], '{"\\ud800": true}', "no field named"),
        (["session", "list", "--stdin"], '{"workspace": "a\\u0000"}', "NUL"),
        (["events", "follow", "--stdin"], '{"window": 5}', "window: Input should be"),
        (["run", "-", "--stdin"], "{}", "cannot be both"),
        (["proposal", "reject", "1", "--reason", "caf\udce9"], "", "--reason: It is not UTF-8"),
        (["proposal", "approve", "seven"], "", "ID: Input should be a valid integer"),
        (["session", "list", "--liv"], "", "--live"),
        (["session", "list", "extra"], "", "extra argument"),
        (["session", "list", "--page"], "", "requires an argument"),
        (["session", "list", "--format", "xml"], "", "--format: Input should be"),
        (["session", "list", "--selector", "model"], "", "--selector: It must be KEY=VALUE"),
        (["session", "list", "--via", "local", "--ensure-daemon"], "", "goes with --via daemon"),
        (["run", "hello", "--timeout", "nan"], "", "--timeout"),
        (["run", "-x marks it"], "", "Put `--` before"),
    ],
    ids=lambda value: str(value)[:30],
)
async def test_bad_input_is_a_usage_error_that_names_the_cause(cli, argv, stdin, says):
    done = await cli(*argv, stdin=stdin)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("VALIDATION ") and says in done.stderr


async def test_an_error_never_repeats_a_secret(cli):
    done = await cli("daemon", "listen", "--token", "sk-short", "--json")
    assert done.returncode == 2 and "sk-short" not in done.stdout + done.stderr
