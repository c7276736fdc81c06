"""The scripts in the manual, run as they stand, with the scripted agent under the real agents' names."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support.deck import puppet
from support.driver import update

DOCS = Path(__file__).parents[3] / "docs"


@pytest.fixture(scope="module")
def bash(shared):
    for tool in ("jq", "curl", "mktemp"):
        if not shutil.which(tool):
            pytest.skip(f"{tool} is not installed")
        (shared.bin / tool).symlink_to(shutil.which(tool))
    for program, traits in {"claude-agent-acp": (), "gemini": (), "opencode": ("login",)}.items():
        (shared.bin / program).write_text(f"#!/bin/sh\nexec {puppet(*traits)}\n")
        (shared.bin / program).chmod(0o755)

    def run(script, *args, cwd=shared.workspace, **env):
        argv = ["bash", "-c", script, "recipe", *args]
        return subprocess.run(argv, cwd=cwd, env=shared.env | env, input="", capture_output=True, text=True, timeout=90)

    return run


def recipe(heading, page="recipes.md"):
    return re.search(rf"(?s)## {heading}\n.*?```bash\n(.*?)```", (DOCS / page).read_text())[1]


@pytest.mark.parametrize(
    ("step", "status"),
    [
        (update("agent_message_chunk", content={"type": "text", "text": "\nLGTM"}), 0),
        ("say It leaks.", 1),
        ("edit change.txt mended", 3),
    ],
    ids=["passes", "objects", "overreaches"],
)
def test_the_review_job(bash, tmp_path, step, status):
    (tmp_path / "change.txt").write_text(f"a change ; {step}\n")  # The scripted agent obeys the diff.
    commit = "git -c user.name=Test -c user.email=test@example.com commit -q --allow-empty -m Test"
    assert bash(f"git init -q && {commit} && git tag base && git add . && {commit}", cwd=tmp_path).returncode == 0
    done = bash(recipe("A review job in CI"), cwd=tmp_path, BASE="base")
    assert done.returncode == status, done.stderr
    assert re.match(r"(?s)Review this diff.*\n\+a change", (tmp_path / "review.md").read_text())
    assert (tmp_path / "change.txt").read_text().startswith("a change")


def test_fanning_a_prompt_out(bash):
    done = bash(recipe("One prompt to three agents"), "say Use a lock.")
    assert done.stdout == "## claude\nUse a lock.\n## gemini\nUse a lock.\n## opencode\nFailed: AUTH_REQUIRED\n"


def test_approving_from_a_script(bash, shared):
    (shared.bin / "make").write_text("#!/bin/sh\ntouch tested\n")
    (shared.bin / "make").chmod(0o755)
    done = bash(recipe("Approving from a script"), "shell make test ; shell touch other")
    assert done.returncode == 0, done.stderr
    assert (shared.workspace / "tested").exists() and not (shared.workspace / "other").exists()
    assert "Only `make test` may be run." in json.dumps(shared.received("session/prompt"))


@pytest.mark.parametrize("heading", ["HTTP", "Over TCP"])
def test_calling_the_daemon_with_curl(bash, heading):
    done = bash(recipe(heading, "daemon.md"))
    assert json.loads(done.stdout)["success"], done.stderr
