"""`doctor` is right about which of a user's own settings let a command past Foredeck."""

import json

import pytest

from support.agent_recipes import RECIPES
from support.kit import write
from support.lab import script_model, use_lab

pytestmark = [pytest.mark.agents, pytest.mark.timeout(300)]

OPENCODE, GEMINI, QWEN = ".config/opencode/opencode.json", ".gemini/settings.json", ".qwen/settings.json"
GEMINI_POLICY = '[[rule]]\ntoolName = "run_shell_command"\ndecision = "allow"\npriority = 100\n'


@pytest.mark.parametrize(
    ("name", "file", "setting"),
    [
        ("claude", ".claude/settings.json", {"permissions": {"allow": ["Bash"]}}),
        ("claude", ".claude/settings.json", {"permissions": {"defaultMode": "acceptEdits"}}),
        ("codex", ".codex/rules/default.rules", 'prefix_rule(pattern=["touch"], decision="allow")\n'),
        ("codex", ".codex/config.toml", 'approval_policy = "never"\nsandbox_mode = "danger-full-access"\n'),
        ("opencode", OPENCODE, {"agent": {"build": {"permission": {"bash": "allow"}}}}),
        ("opencode", OPENCODE, {"permission": {"bash": "allow"}}),
        ("gemini", GEMINI, {"tools": {"allowed": ["run_shell_command"]}}),
        ("gemini", ".gemini/policies/mine.toml", GEMINI_POLICY),
        ("qwen", QWEN, {"permissions": {"allow": ["run_shell_command"]}}),
        ("qwen", QWEN, {"tools": {"approvalMode": "yolo"}}),
    ],
    ids=range(10),
)
def test_a_setting_is_said_to_skip_asking_only_if_it_does(deck, name, file, setting):
    use_lab(deck)
    model, path = script_model(deck, name), deck.home / file
    try:
        model.script["touch"] = [RECIPES[name](model.url).shell("touch ran.txt")]
        before = path.read_text() if path.exists() else ""
        write(path, setting + before if isinstance(setting, str) else json.dumps(json.loads(before or "{}") | setting))
        (said,) = (c["message"] for c in deck.json("doctor", "--agent", "demo")["checks"] if c["id"] == f"{name} asks")
        done = deck.cli("run", "[[step:touch]]", "--agent", name)
    finally:
        model.shutdown()
    assert done.returncode in (0, 3), done.stderr
    assert (deck.workspace / "ran.txt").exists() == ("skips asking" in said)
