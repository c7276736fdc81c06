"""Each folder here was written by the version that it is named for, and is never edited. Every later one opens it."""

import shutil
from pathlib import Path

import pytest

from foredeck.backend.commands.history import SearchSessions
from foredeck.backend.commands.proposals import ListProposals, ListRules
from foredeck.backend.commands.sessions import ShowSession
from foredeck.backend.commands.settings import ListSettings

HOMES = sorted(Path(__file__).parent.glob("*/home"))


@pytest.mark.parametrize("home", HOMES, ids=lambda home: home.parent.name)
async def test_sessions_rules_and_settings_are_whole(deck, home):
    shutil.copytree(home, deck.env["FOREDECK_HOME"])
    async with deck.connect("local") as backend:
        shown = await backend.call(ShowSession(session="kept"))
        assert (shown.session.approve, shown.session.turns, shown.session.cost) == ("edits", 2, 2)
        assert len(shown.blocks) == shown.session.blocks
        assert {block.kind for block in shown.blocks} >= {"user", "plan", "tool", "message", "proposal", "turn_end"}
        proposals = (await backend.call(ListProposals(status="all"))).items
        assert sorted((proposal.id, proposal.status) for proposal in proposals) == [(1, "approved"), (2, "rejected")]
        assert len((await backend.call(SearchSessions(text="is written"))).items) == 2
        assert [(rule.effect, rule.command) for rule in (await backend.call(ListRules())).items] == [("deny", "rm *")]
        assert ("theme", "light") in [
            (setting.id, setting.value) for setting in (await backend.call(ListSettings())).items
        ]
