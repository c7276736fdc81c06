import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from foredeck.backend.agents.equipment import give_server, give_skill, take_away
from foredeck.backend.agents.store import Agents
from foredeck.backend.errors import ForedeckError
from foredeck.backend.library.skills import File, Skill
from foredeck.backend.library.store import Library
from foredeck.backend.model.agents import Agent, Identity, Reference
from foredeck.backend.model.library import McpServer
from support.kit import agent_file, write


@pytest.fixture
def agents(deck):
    (agents := Agents(deck.folders)).save(Agent(identity=Identity(name="alpha")))
    return agents


def test_the_uid_follows_a_rename_and_is_never_shared(deck, agents):
    uid = agents.get("alpha").uid
    assert agents.rename("alpha", "beta").uid == uid
    assert (agents.by_uid(uid).name, agents.current_name("alpha")) == ("beta", "beta")
    shutil.copy(agent_file(deck, "beta"), agent_file(deck, "alpha"))
    assert (agents.get("alpha").name, agents.current_name("alpha")) == ("alpha", "alpha")
    assert agents.get("alpha").uid != uid
    agents.delete("beta")
    assert agents.save(Agent(identity=Identity(name="beta"))).uid != uid
    assert agents.by_uid(uid) is None


def test_short_forms_and_other_letter_case_mean_the_same(deck, agents):
    write(agent_file(deck, "beta"), "\ufeffInstructions: Hi\r\nSKILLS: style\r\nmcp:\r\nRuntimes: [Claude-Code]\r\n")
    agent = agents.get("beta")
    assert (agent.instructions.system, agent.runtime_names, agent.mcp) == ("Hi", ["claude"], [])
    assert agent.skills == [Reference(id="style", kind="skill")]
    more = agent.instructions.model_copy(update={"inline": "More"})
    edited = agents.edit("beta", lambda agent: agent.model_copy(update={"instructions": more}))
    assert edited == agent.model_copy(update={"instructions": more})


@pytest.mark.parametrize(
    ("text", "fault"),
    [("skils: []", "skils: there is no such key"), ("identity: {rol: x}", "identity.rol"), ("a: [", "line 1")],
)
def test_a_broken_file_is_named_and_the_rest_are_listed(deck, agents, text, fault):
    write(agent_file(deck, "beta"), text)
    good, broken = agents.all()
    assert [agent.name for agent in good] == ["alpha"]
    assert broken[0].name == "beta" and fault in broken[0].problem


def test_a_name_cannot_lead_out_of_the_folder(deck, agents):
    outside = write(f"{deck.folders.config}/preferences.yaml", "format: 1")
    assert agents.find("../preferences") is None
    with pytest.raises(ForedeckError):
        agents.delete("../preferences")
    assert outside.exists()


def test_edits_at_once_lose_nothing(agents):
    def add(number):
        reference = Reference(id=str(number), kind="skill")
        agents.edit("alpha", lambda agent: agent.equipped([*agent.skills, reference]))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add, range(8)))
    assert len(agents.get("alpha").skills) == 8


def test_what_one_agent_is_given_changes_no_other(deck, agents):
    old, new, newer = (Skill({"SKILL.md": File(text)}) for text in (b"old", b"new", b"newer"))
    library, shared = Library(deck.folders), give_skill(deck.folders, "alpha", "style", old)
    agents.save(agents.get("alpha").named("beta"))
    own = give_skill(deck.folders, "beta", "style", new)
    assert (own.name, own.deliver_as, library.skill(shared).text) == ("style-1", "style", "old")
    assert [[ref.id for ref in agents.get(name).skills] for name in ("alpha", "beta")] == [[shared.id], [own.id]]
    again = give_skill(deck.folders, "beta", "style", newer)
    assert (again.id, again.deliver_as, library.skill(again).text) == (own.id, "style", "newer")
    give_server(deck.folders, "beta", McpServer(name="db", command="db"))
    take_away(deck.folders, "beta", "skill", "style")
    assert [ref.id for ref in agents.get("beta").references] == ["mcp/db"]


def test_a_misnamed_file_or_a_dead_link_is_reported(deck, agents):
    write(agent_file(deck, "beta").with_suffix(".yml"), "")
    write(agent_file(deck, "notes").with_suffix(".md"), "")
    agent_file(deck, "gamma").symlink_to("nowhere")
    assert [broken.name for broken in agents.all()[1]] == ["beta.yml", "gamma"]
