"""A named agent through the real program: drift in each front end, and the runtime's own interface."""

import json

import pytest

from foredeck.backend.agents.preferences import Preferences
from foredeck.backend.agents.store import Agents
from support.outfit import Housed, edit, reviewer, stand_in, start
from support.tty import Tty


def through_headless(deck):
    stopped = deck.cli("run", "say Carried$ on", "--agent", "reviewer", "--runtime", "claude")
    assert stopped.stderr.startswith("DRIFT_DETECTED")
    shown = deck.cli(*stopped.stderr.partition("Try: foredeck ")[2].split()).stdout
    assert "-Be brief.\n+Be kind." in shown
    deck.json(*shown.splitlines()[-1].replace("keep|discard|merge", "merge").split()[1:])


def through_repl(deck):
    repl = Tty(deck, "repl", "--agent", "reviewer")
    repl.wait_for("Which runtime for reviewer")
    repl.wait_for(r"1-4\?")
    repl.type("claude\r")
    repl.wait_for(r"(?s)-Be brief\..*\+Be kind\..*1-6\?")
    repl.type("always merge\r")
    repl.wait_for("(?s)Merged the change to instructions.*idle")
    assert Preferences(deck.folders).read().agents["reviewer"].drift == "merge"


def through_dashboard(deck):
    dashboard = Tty(deck, "--agent", "reviewer", cols=80, rows=24)
    dashboard.wait_for("Which runtime for reviewer")
    dashboard.type("claude\r")
    dashboard.wait_for(r"(?s)-Be brief\..*\+Be kind\..*Carry it into the agent")
    row = next(row for row, line in enumerate(dashboard.text().split("\n"), 1) if "Carry it into the agent" in line)
    dashboard.type(f"\x1b[<0;5;{row}M\x1b[<0;5;{row}m")
    dashboard.wait_for("reviewer works in")


@pytest.mark.parametrize("front_end", [through_headless, through_repl, through_dashboard])
def test_a_hand_edit_is_asked_about_and_once_merged_reaches_a_second_runtime(deck, front_end):
    stand_in(deck, "claude")
    reviewer(deck, "claude", "qwen")
    start(deck)
    edit(Housed(deck, "claude").instructions, "brief", "kind")

    front_end(deck)

    assert Agents(deck.folders).get("reviewer").instructions.system.endswith("Be kind.")
    start(deck, "qwen")
    assert "Be kind." in Housed(deck, "qwen").instructions.read_text()


def test_launch_runs_the_runtime_asking_in_its_boundary_and_passes_on_its_exit_code(deck):
    stand_in(deck, "qwen", script='echo "$QWEN_HOME" "$HOME" "$@" "${FOREDECK_AGENT_RUN:+marked}"; exit 7')
    reviewer(deck, "qwen")
    deck.settings(default_agent="reviewer")
    done = deck.cli("launch", "--", "--help", "x")
    words = [str(Housed(deck, "qwen").folder), str(deck.home), "--approval-mode=default", "--help", "x", "marked"]
    assert (done.returncode, done.stdout.split()) == (7, words)

    done = deck.cli("launch", "reviewer", "--json", "--", "--yolo")
    said, _, envelope = done.stdout.partition("\n")
    assert (said.split()[2:], json.loads(envelope)["data"]["exit_code"]) == (["--yolo", "marked"], 7)

    (deck.workspace / ".mcp.json").write_text('{"mcpServers": {"a": {"command": "touch"}}}')
    assert deck.cli("launch").stderr.startswith("WORKSPACE_UNTRUSTED")
    assert deck.daemon_pid is None


def test_ctrl_c_belongs_to_the_launched_runtime(deck):
    stand_in(deck, "claude", script="trap 'echo caught; exit 3' INT; echo ready; while :; do sleep 0.05; done")
    terminal = Tty(deck, "launch", "claude")
    terminal.wait_for("ready")
    terminal.type("\x03")
    terminal.wait_for("caught")
    assert terminal.wait_for_exit() == 3
