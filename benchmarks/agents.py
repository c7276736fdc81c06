"""Times `agent list` and its neighbours with 500 agents and 2,000 skills. Prints one JSON object.

Each `_adds_ms` is over a call that does nothing. `after_start` is the first call to a daemon that has just started, and
`never_read` the first listing of files that were written by hand.
"""

import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

from foredeck.backend.folders import Folders

AGENTS, SKILLS = 500, 2000
AGENT = """identity: {{description: Agent number {number}, role: reviewer}}
instructions:
  system: |
    {system}
skills:
{skills}
runtimes:
  - {{runtime: claude, default: true}}
  - runtime: codex
"""


def fill(folders, home, agent_count=AGENTS, skill_count=SKILLS):
    for number in range(skill_count):
        (folder := home / f".claude/skills/skill-{number}").mkdir(parents=True)
        matter = f"name: skill-{number}\ndescription: {'What it is for, and when to use it. ' * 5}"
        (folder / "SKILL.md").write_text(f"---\n{matter}\n---\n{'A line of advice. ' * 200}")
        (folder / "run.sh").write_text("echo")
    (agents := Path(folders.config, "agents")).mkdir(parents=True)
    for number in range(agent_count):
        skills = "\n".join(f"  - {{id: skill/skill-{(number * 4 + n) % skill_count}, kind: skill}}" for n in range(8))
        text = AGENT.format(number=number, system="Review with care. " * 50, skills=skills)
        (agents / f"agent-{number}.yaml").write_text(text)


def timed(*args):
    start = time.perf_counter()
    subprocess.run(["foredeck", *args], check=True, stdin=subprocess.DEVNULL, capture_output=True)
    return round((time.perf_counter() - start) * 1000)


def median(*args):
    return statistics.median(timed(*args) for _ in range(9))


def after_start(*args):
    def once():
        timed("daemon", "restart")
        return timed(*args)

    return statistics.median(once() for _ in range(5))


if __name__ == "__main__":
    folders, bare = Folders.find(os.environ), ("session", "list")
    if os.path.exists(folders.config) or (Path.home() / ".claude/skills").exists():
        sys.exit("Set HOME and FOREDECK_HOME to empty folders.")
    fill(folders, Path.home())
    timed(*bare)
    figures = {
        "discover_ms": timed("capability", "discover", "--json"),
        "bootstrap_ms": timed("capability", "bootstrap", "--runtime", "claude"),
        "never_read_ms": timed("agent", "list"),
    }
    for name, form in (("text", ()), ("json", ("--json",))):
        figures[f"list_{name}_adds_ms"] = median("agent", "list", *form) - median(*bare, *form)
        figures[f"list_{name}_after_start_adds_ms"] = after_start("agent", "list", *form) - after_start(*bare, *form)
    figures["edit_adds_ms"] = median("agent", "edit", "agent-1", "--skill", "skill-1") - median(*bare)
    figures["profiles_adds_ms"] = median("list") - median(*bare)
    figures["capability_list_adds_ms"] = median("capability", "list") - median(*bare)
    timed("daemon", "stop")
    print(json.dumps(figures))
