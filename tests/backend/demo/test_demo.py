import json
import subprocess
from pathlib import Path


def test_without_a_terminal_the_demo_really_fixes_the_test(deck):
    result = deck.json("demo", env={**deck.env, "TMPDIR": str(deck.root)})

    assert (result["outcome"], result["files_changed"]) == ("completed", ["auth.py"])
    assert "scripted demo agent" in result["text"]
    shown = deck.json("session", "show", "--session", result["session_id"])
    assert "Ran 2 tests" in json.dumps(shown["blocks"])
    assert {entry["status"] for block in shown["blocks"] for entry in block.get("entries", ())} == {"completed"}
    status = subprocess.check_output(["git", "status", "--short"], cwd=Path(shown["session"]["workspace"]), text=True)
    assert status == " M auth.py\n"


def test_elsewhere_the_demo_agent_says_what_it_is_and_changes_nothing(deck):
    (deck.workspace / "auth.py").write_text("    return token == stored\n")
    done = deck.cli("run", "hello", "--agent", "demo", "--approve", "all")
    assert (done.returncode, "scripted demo agent" in done.stdout) == (0, True)
    assert (deck.workspace / "auth.py").read_text() == "    return token == stored\n"
