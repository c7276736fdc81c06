from pathlib import Path

import pytest

from foredeck.backend.commands.proposals import AddRule, ListRules, RemoveRule
from foredeck.backend.errors import Code
from support.driver import Driver, failure


@pytest.fixture
def file(deck):
    Path(deck.folders.config).mkdir(parents=True)
    return Path(deck.folders.config, "rules.toml")


async def test_a_file_as_people_save_it_is_read_and_its_comments_survive(file, backend):
    file.write_bytes(b'\xef\xbb\xbf# Mine\r\n[[Rules]]\r\nEffect = "Deny"  # always\r\ncommand = "rm *"\r\n')
    added = await backend.call(AddRule(effect="allow", command="ls", scope="user"))
    assert await backend.call(AddRule(effect="allow", command="ls", scope="user")) == added
    assert [(rule.effect, rule.command) for rule in (await backend.call(ListRules())).items] == [
        ("deny", "rm *"),
        ("allow", "ls"),
    ]
    await backend.call(RemoveRule(id=added.id))
    assert len((await backend.call(ListRules())).items) == 1
    assert "# Mine" in file.read_text()
    assert "# always" in file.read_text()


async def test_a_newer_format_is_refused_untouched(file, backend):
    file.write_text("format = 2\n")
    assert (await failure(backend.call(AddRule(effect="allow", command="ls")))).code == Code.STORE_TOO_NEW
    assert file.read_text() == "format = 2\n"


async def test_a_project_rule_holds_in_its_project_alone(deck, backend):
    await backend.call(AddRule(effect="allow", command="ls"))
    here = await Driver.start(backend, unanswered="reject")
    elsewhere = await Driver.start(backend, unanswered="reject", workspace=str(deck.home))
    assert (await here.prompt("shell ls")).outcome == "completed"
    assert (await failure(elsewhere.prompt("shell ls"))).code == Code.TURN_BLOCKED


async def test_a_rule_that_matches_everything_is_refused(backend):
    assert (await failure(backend.call(AddRule(effect="allow")))).code == Code.MISSING_INPUT
