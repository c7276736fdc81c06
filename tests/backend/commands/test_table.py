"""What must hold for every command, so that a new one cannot be left half done."""

import importlib.util
import shlex
from pathlib import Path

import jsonschema
import pytest

from foredeck.app import generate
from foredeck.app.common import slash
from foredeck.app.common.help import help_page
from foredeck.app.dashboard.palette import palette_commands
from foredeck.app.headless.completion import complete
from foredeck.app.headless.invocation import Invocation
from foredeck.backend.commands.base import parameters
from foredeck.backend.commands.discovery import ShowCapabilities, ShowHelp
from foredeck.backend.commands.global_flags import GlobalFlags
from foredeck.backend.commands.table import COMMANDS, GROUPS, SHORT_FORMS
from foredeck.backend.handlers.call import at_store
from foredeck.backend.handlers.here import in_caller


class AtATerminal:
    stdin_tty = True

    async def read_stdin(self, patience=None):
        return b"NAME=piped"


@pytest.mark.parametrize("path", COMMANDS)
async def test_each_command_is_whole(path, deck):
    command, backend = COMMANDS[path], deck.connect("daemon")
    spec, (group, _, word) = command.spec, path.rpartition(" ")

    if importlib.util.find_spec(handlers := f"foredeck.backend.handlers.{command.feature()}"):
        importlib.import_module(handlers)
    assert (command in at_store.by_command) == (spec.runs == "store")
    assert (command in in_caller.by_command) == (spec.runs in ("caller", "anywhere"))
    assert not group or group in GROUPS
    assert not spec.alias_of or spec.alias_of in COMMANDS

    page, described = help_page(path).plain, await backend.call(ShowHelp(path=path))
    assert described.summary.endswith(".") and (spec.examples or spec.hidden)
    assert all(parameter.label in page and parameter.marker.help.endswith(".") for parameter in parameters(command))

    contract = next(c for c in (await backend.call(ShowCapabilities(path=path))).commands if c.path == path)
    for schema in (contract.request_schema, contract.result_schema):
        jsonschema.Draft202012Validator.check_schema(schema)
    for example in spec.examples:
        assert f"foredeck {example}" in page
        request = await Invocation(shlex.split(example)).request(AtATerminal())
        assert type(request) is command
        jsonschema.Draft202012Validator(contract.request_schema).validate(request.model_dump(mode="json"))

    in_shell = await complete(["", "bash", f"foredeck {path}", word], backend, live=False)
    assert (word in in_shell.split()[1:]) != spec.hidden

    is_interactive = not spec.hidden and spec.runs != "terminal"
    suggested = [
        suggestion.text.lstrip("/") for suggestion in await slash.suggest(backend, f"/{path}", slash.Place(), {})
    ]
    assert (word in suggested) == is_interactive
    assert (path in palette_commands()) == (is_interactive and not spec.alias_of)
    assert deck.daemon_pid is None


def test_no_flag_takes_a_value_in_one_command_and_none_in_another():
    """The launcher skips over values before it knows the command."""
    flags = [p for model in (GlobalFlags, *COMMANDS.values()) for p in parameters(model) if not p.positional]
    assert not {flag.label for flag in flags if flag.is_switch} & {flag.label for flag in flags if not flag.is_switch}


def test_no_two_commands_share_a_short_form():
    shorts = [command.spec.short for command in COMMANDS.values() if command.spec.short]
    assert len(set(shorts)) == len(shorts)
    assert [short for short in shorts if short in {*COMMANDS, *GROUPS} and SHORT_FORMS[short] != short] == []


def test_generated_files_are_up_to_date():
    for name, content in generate.files():
        assert (Path(__file__).parents[3] / name).read_text() == content, "Run `make generate`."


def test_an_agent_writes_unasked_only_what_gives_it_no_power():
    free = {path for path, command in COMMANDS.items() if command.spec.agents is True and command.spec.writes}
    assert free == {"task create", "team send", "config settings client put"}
