"""One real agent takes over from another."""

import json

import pytest

from support.lab import script_model, use_lab

pytestmark = [pytest.mark.agents, pytest.mark.timeout(300)]


@pytest.mark.parametrize(("first", "second"), [("claude", "codex"), ("codex", "claude")])
def test_the_second_agents_model_is_told_what_the_first_did(deck, first, second):
    use_lab(deck)
    models = [script_model(deck, name) for name in (first, second)]
    try:
        source = deck.json("run", "Greet Zanzibar. [[step:write]]", "--agent", first, "--approve", "edits")
        models[1].script["write"] = models[1].script["text"]  # The digest quotes the first prompt, step and all.
        handed = deck.json("session", "hand-off", "Go on.", "--session", source["session_id"], "--agent", second)
        turn = deck.json("session", "wait", "--session", handed["session"]["id"], "--timeout", "120")["last_turn"]
        assert turn["outcome"] == "completed"
        bodies = [json.dumps(request.get("body")) for request in models[1].requests]
        assert any(all(part in body for part in ("Go on.", "Greet Zanzibar.", "hello.txt")) for body in bodies)
    finally:
        for model in models:
            model.shutdown()
