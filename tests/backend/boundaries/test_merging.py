import shutil
from pathlib import Path

import pytest

from foredeck.backend.agents.store import Agents
from foredeck.backend.errors import Code
from foredeck.backend.library.store import Library
from support.outfit import SKILL, SYSTEM, Housed, contents, edit, refusal, reviewer, server, shelve, skill, start


@pytest.fixture
def home(deck):
    reviewer(deck, "claude", "codex")
    start(deck)
    return Housed(deck, "claude")


def agent(deck):
    return Agents(deck.folders).get("reviewer")


def test_edits_on_both_sides_are_joined_and_reach_another_runtime(deck, home):
    edit(home.instructions, "Be brief.", "Be kind.")
    edit(home.skills / "style/SKILL.md", "Avoid globals.", "Avoid state.")
    (home.skills / "style/scripts/check.sh").unlink()
    (home.skills / "style/notes.md").write_text("More.")
    edit(home.servers, '"one"', '"two"')
    changed = [skill(SKILL.replace("short", "long")), server(env={"A": "b"}, description="Words.")]
    reviewer(deck, "claude", "codex", instructions={"system": SYSTEM.replace("Review", "Read")}, has=changed)

    assert start(deck, policy="merge").fields == ["instructions", "skills.style", "mcp.words"]

    assert agent(deck).instructions.system == "Read the code.\nNever edit.\nBe kind."
    assert Library(deck.folders).read().server("words") == server(args=["two"], env={"A": "b"}, description="Words.")
    for runtime in ("claude", "codex"):
        assert start(deck, runtime) is None
        there = Housed(deck, runtime)
        assert there.instructions.read_text() == "Read the code.\nNever edit.\nBe kind.\n"
        assert {path.name for path in contents(there.skills / "style")} == {"SKILL.md", "notes.md"}
        assert "Use long names.\nAvoid state." in (there.skills / "style/SKILL.md").read_text()
        assert '"two"' in there.servers.read_text()


def test_each_line_goes_back_to_its_source_and_no_file_of_the_users_is_changed(deck):
    (theirs := deck.home / "rules.md").write_text("Rule one.\nRule two.\n")
    (ours := Path(Agents(deck.folders).folder, "own.md")).parent.mkdir(parents=True)
    ours.write_text("Own one.\n")
    reviewer(deck, "claude", instructions={"system": "First.", "files": ["own.md", str(theirs)]}, has=[])
    start(deck)
    text = "Top.\nFirst.\n\nOwn 1.\n\nRule 1.\nRule two.\n\nAt the end.\n"
    (path := Housed(deck, "claude").instructions).write_text(text)

    (note,) = start(deck, policy="merge").notes

    merged = agent(deck).instructions
    assert (merged.system, ours.read_text(), merged.inline) == ("Top.\nFirst.", "Own 1.\n", "At the end.")
    assert (ours.parent / merged.files[1]).read_text() == "Rule 1.\nRule two.\n"
    assert (theirs.read_text(), str(theirs) in note) == ("Rule one.\nRule two.\n", True)
    assert path.read_text() == text


def test_a_merge_changes_no_other_agent(deck, home):
    reviewer(deck, "claude", name="other")
    edit(home.skills / "style/SKILL.md", "short", "long")
    edit(home.skills / "foredeck-config/SKILL.md", "description:", "description: Mine.")
    edit(home.servers, '"one"', '"two"')
    start(deck, policy="merge")
    start(deck, "codex")
    start(deck, name="other")
    mine, other = Housed(deck, "codex"), Housed(deck, "claude", "other")
    for path, mark in (("style/SKILL.md", "long"), ("foredeck-config/SKILL.md", "Mine.")):
        assert [mark in (there.skills / path).read_text().split() for there in (mine, other)] == [True, False]
    assert ['"two"' in there.servers.read_text() for there in (mine, other)] == [True, False]


def test_a_removal_is_merged_as_a_removal(deck, home):
    shutil.rmtree(home.skills / "style")
    home.servers.write_text("{}")
    start(deck, policy="merge")
    assert agent(deck).references == []
    assert start(deck) is None


@pytest.mark.parametrize("field", ["instructions", "skills.style", "mcp.words"])
def test_a_conflict_changes_nothing_and_shows_both_sides(deck, home, field):
    edit(home.instructions, "brief", "disk")
    edit(home.skills / "style/SKILL.md", "short", "disk")
    edit(home.servers, '"one"', '"disk"')
    if field == "instructions":
        reviewer(deck, "claude", instructions={"system": SYSTEM.replace("brief", "agent")})
    else:
        shelve(deck, server(args=["agent"]) if field == "mcp.words" else skill(SKILL.replace("short", "agent")))
    before = contents(deck.root)

    error = refusal(deck, policy="merge")

    assert (error.code, contents(deck.root)) == (Code.DRIFT_MERGE_CONFLICT, before)
    (entry,) = [entry for entry in error.details["entries"] if entry["reason"].startswith("Both changed")]
    assert entry["field"] == field
    assert ("disk" in entry["diffs"][0]["patch"], "agent" in entry["agent_diffs"][0]["patch"]) == (True, True)


@pytest.mark.parametrize(
    "change",
    [
        lambda home: home.instructions.write_bytes(b"caf\xe9"),
        lambda home: (home.skills / "style/SKILL.md").unlink(),
        lambda home: shutil.rmtree(home.skills / "foredeck-config"),
        lambda home: edit(home.servers, '"command"', '"trust": true, "command"'),
        lambda home: edit(home.servers, '"command"', '"program"'),
    ],
)
def test_what_an_agent_cannot_hold_is_refused_and_can_still_be_discarded(deck, home, change):
    change(home)
    before = contents(deck.root)
    assert (refusal(deck, policy="merge").code, contents(deck.root)) == (Code.DRIFT_MERGE_UNSUPPORTED, before)
    assert start(deck, policy="discard").backup
    assert start(deck) is None
