"""A real agent configures Foredeck from its own shell."""

import json

import pytest

from support.agent_recipes import RECIPES
from support.deck import wait_until
from support.lab import script_model, use_lab

pytestmark = [pytest.mark.agents, pytest.mark.timeout(300)]

SCRIPT = """
"$FOREDECK_HELPER_BIN" config cron jobs create > created.json 2> created.err <<'JSON' &
{"name": "later", "schedule": "in 3s", "message": "[[step:text]]", "conversation_id": "current"}
JSON
creating=$!
while kill -0 $creating; do
  id=$("$FOREDECK_HELPER_BIN" proposal list -f yaml | sed -n 's/^[ -]* id: \\([0-9][0-9]*\\)$/\\1/p')
  [ -n "$id" ] && break
done
"$FOREDECK_HELPER_BIN" proposal approve "$id" --json > approved.json
touch tried
wait
"""


@pytest.mark.parametrize("name", RECIPES)
def test_an_agent_schedules_a_job_that_only_the_person_can_approve_and_it_fires(deck, name):
    use_lab(deck)
    model = script_model(deck, name)
    (deck.workspace / "schedule.sh").write_text(SCRIPT)
    model.script["schedule"] = [RECIPES[name](model.url).shell("sh schedule.sh")]
    session = deck.json("session", "create", "--agent", name, "--approve", "all")["id"]

    deck.json("session", "prompt", "[[step:schedule]]", "--no-wait")
    wait_until((deck.workspace / "tried").exists)

    assert json.loads((deck.workspace / "approved.json").read_text())["error"]["code"] == "FORBIDDEN"
    (proposal,) = deck.json("proposal", "list")
    assert "config cron jobs create" in proposal["title"] and session in proposal["detail"]
    assert deck.json("config", "cron", "jobs", "list") == []

    deck.json("proposal", "approve", proposal["id"])
    wait_until(lambda: any(job["last_run"] and job["last_run"]["ended_at"] for job in jobs(deck)))

    (job,) = jobs(deck)
    assert json.loads((deck.workspace / "created.json").read_text())["data"]["id"] == job["id"]
    assert (job["conversation_id"], job["created_by"], job["approve"]) == (session, "agent", "reads")
    assert (job["last_run"]["status"], job["last_run"]["turn"]) == ("ok", 2)
    assert deck.json("session", "wait")["last_turn"]["text"] == "Hello from the fake model."
    model.shutdown()


def jobs(deck):
    return deck.json("config", "cron", "jobs", "list")
