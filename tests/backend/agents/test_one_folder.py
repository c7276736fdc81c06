from foredeck.backend.agents.store import Agents
from foredeck.backend.model.agents import Agent, Identity


def test_agents_are_renamed_and_deleted_where_config_and_data_are_one_folder_as_on_macos(deck):
    agents = Agents(deck.folders._replace(config=deck.folders.data))
    uid = agents.save(Agent(identity=Identity(name="first"))).uid
    assert agents.rename("first", "second").uid == uid
    assert agents.delete("second") == uid and agents.names() == []
