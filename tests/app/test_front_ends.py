"""The three front ends together, each as the real program on a real terminal."""

import json

import pytest

from support.deck import Deck, puppet, wait_until
from support.tty import Tty

CTRL_G = "\x07"
PROMPT = "plan a,b ; edit a.txt new ; shell echo $((6*7)) ; say All$ done"


def pending(deck):
    return deck.json("session", "wait", "--until", "proposal")["proposals"]


def test_a_turn_passes_from_a_killed_dashboard_to_a_shell_to_the_repl(deck):
    (deck.workspace / "a.txt").write_text("old line\n")
    dashboard = Tty(deck, "--agent", puppet())
    dashboard.wait_for("Message")
    dashboard.type("say Let me see. ; edit a.txt new line ; say Finished!\r")
    dashboard.wait_for(r"Proposal \d")
    dashboard.process.kill()
    dashboard.wait_for_exit()

    (proposal,) = pending(deck)
    assert (deck.workspace / "a.txt").read_text() == "old line\n"
    deck.json("proposal", "approve", proposal["id"])
    assert deck.json("session", "wait")["last_turn"]["outcome"] == "completed"
    assert (deck.workspace / "a.txt").read_text() == "new line\n"

    repl = Tty(deck, "repl", rows=50)
    story = ("❯ say Let me see", "\nLet me see", "Edit a.txt", "- ?old line", r"\+ ?new line", "by you", "Finished!")
    repl.wait_for("(?s)" + ".*".join(story) + ".*completed")


def through_headless(deck):
    deck.json("session", "prompt", PROMPT, "--no-wait")
    deck.json("proposal", "approve", pending(deck)[0]["id"])
    deck.json("proposal", "reject", pending(deck)[0]["id"])


def through_repl(deck):
    repl = Tty(deck, "repl", rows=60)
    repl.wait_for("idle")
    repl.type(PROMPT + "\r")
    repl.wait_for("Proposal 1")
    repl.type("/approve 1\r")
    repl.wait_for("Proposal 2")
    repl.type("/reject 2\r")
    repl.wait_for("completed")


def through_dashboard(deck):
    dashboard = Tty(deck, rows=40)
    dashboard.wait_for("works in")
    dashboard.type(PROMPT + "\r")
    dashboard.wait_for("Proposal 1")
    dashboard.type("/approve 1\r")
    dashboard.wait_for("Proposal 2")
    dashboard.type("/reject 2\r")
    dashboard.wait_for("completed")


def events_left_by(scenario, root):
    """Without what differs from run to run: ids, times, whether someone looked, and where text was cut into events."""
    root.mkdir()
    deck = Deck(root)
    try:
        deck.json("session", "create", "--agent", puppet())
        scenario(deck)
        deck.json("session", "wait")
        lines = deck.cli("events", "follow", "--since", 0, "--no-wait", "--json").stdout.replace(str(root), "")
    finally:
        deck.close()
    varying = {"seq", "at", "session_id", "created_at", "decided_at", "seconds"}
    *events, _ = (
        json.loads(line, object_pairs_hook=lambda p: {k: v for k, v in p if k not in varying})
        for line in lines.splitlines()
    )
    kept = []
    for event in (event for event in events if event["type"] != "session_updated"):
        if event["type"] == "message" and (kept[-1]["type"], kept[-1].get("block")) == ("message", event["block"]):
            kept[-1]["text"] += event["text"]
        else:
            kept.append(event)
    return kept


def test_one_scenario_leaves_the_same_events_through_each_front_end(tmp_path):
    scenarios = (through_headless, through_repl, through_dashboard)
    headless, repl, dashboard = (events_left_by(each, tmp_path.resolve() / each.__name__) for each in scenarios)
    decisions = [event["proposal"]["status"] for event in headless if event["type"] == "proposal_closed"]
    assert decisions == ["approved", "rejected"]
    assert headless == repl == dashboard


@pytest.mark.parametrize("front_end", ["dashboard", "repl"])
def test_a_workspaces_own_settings_are_shown_and_asked_about(deck, front_end):
    (deck.workspace / ".mcp.json").write_text('{"mcpServers": {"a": {"command": "./server"}}}')
    window = Tty(deck, front_end, "--agent", puppet())
    window.wait_for(r'(?s)mcpServers\.a\.command = "\./server".*Trust them\?')
    assert not deck.received()
    if front_end == "repl":
        window.type("y\r")
    else:  # By mouse: the dialog ignores keys that come just as it opens.
        above = window.text()[: window.wait_for(r"Yes +No").start()].split("\n")
        window.type("".join(f"\x1b[<0;{len(above[-1]) + 1};{len(above)}{end}" for end in "Mm"))
    wait_until(lambda: deck.received("session/new"))
