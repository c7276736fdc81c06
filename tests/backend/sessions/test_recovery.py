"""A session outlives its daemon."""

import json

import psutil

from support.deck import is_alive, puppet


def test_after_a_kill_nothing_seen_is_lost_and_nothing_is_left_running(deck):
    deck.json("session", "create", "--agent", puppet())
    client = deck.spawn("session", "prompt", "own bash -c 'sleep 999 &>/dev/null &' ; flood 500 ; shell ls", "--stream")
    seen = []
    while not seen or seen[-1]["type"] != "proposal_opened":
        seen.append(json.loads(client.stdout.readline()))
    deck.json("session", "prompt", "queued words", "--no-wait")
    old = [process.pid for process in psutil.Process(deck.daemon_pid).children(recursive=True)]
    assert len(old) == 2

    deck.kill_daemon()

    *stored, _ = map(json.loads, deck.cli("events", "follow", "--since", 0, "--no-wait", "--json").stdout.splitlines())
    assert all(event in stored for event in seen)
    assert not [pid for pid in old if is_alive(pid)]
    shown = deck.json("session", "show")
    *_, tool, proposal, end, notice = shown["blocks"]
    assert (tool["call"]["status"], proposal["proposal"]["status"]) == ("unfinished", "cancelled")
    assert (end["summary"]["outcome"], notice["text"]) == ("failed", "Not sent: queued words")
    assert (shown["session"]["state"], shown["session"]["queue"]) == ("crashed", [])
    result = deck.json("session", "prompt", "back")
    assert (result["text"], result["context_lost"]) == ("back", False)
    assert len(deck.received("session/resume")) == 1


def test_after_a_restart_an_idle_session_is_as_it_was(deck):
    deck.json("session", "create", "--agent", puppet(), "--model", "large")
    deck.json("session", "prompt", "one")
    before = deck.json("session", "show")["blocks"]
    deck.json("daemon", "restart")
    after = deck.json("session", "show")
    assert (after["blocks"], after["session"]["state"], after["session"]["running"]) == (before, "idle", False)
    assert json.loads(deck.json("session", "prompt", "values")["text"])["model"] == "large"
