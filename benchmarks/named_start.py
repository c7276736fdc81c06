"""Times a start with no drift, beside a plain one, with 500 agents and 2,000 skills. Prints one JSON object."""

import json
import os
import shlex
import statistics
import subprocess
import sys
import time
from pathlib import Path

from foredeck.backend.agents.store import Agents
from foredeck.backend.folders import Folders
from foredeck.backend.library.skills import File, Skill
from foredeck.backend.library.store import Library
from foredeck.backend.model.agents import Agent, Identity, Instructions, Reference, RuntimeChoice

PUPPET = Path(__file__).resolve().parents[1] / "tests/support/puppet.py"
SKILLS_OF = {"agent-0": 20, "agent-1": 200, "agent-2": 2000}


def fill(folders):
    with Library(folders).edit() as draft:
        for number in range(2000):
            text = f"---\nname: s{number}\ndescription: Skill {number}\n---\n" + "A line of advice.\n" * 100
            draft.put(f"s{number}", Skill({"SKILL.md": File(text.encode()), "scripts/run.sh": File(b"true\n", True)}))
    for number in range(500):
        name = f"agent-{number}"
        agent = Agent(
            identity=Identity(name=name),
            instructions=Instructions(system="An instruction.\n" * 50),
            skills=[Reference(id=f"skill/s{skill}", kind="skill") for skill in range(SKILLS_OF.get(name, 4))],
            runtimes=[RuntimeChoice(runtime="claude")],
        )
        Agents(folders).save(agent)


def timed(agent):
    start = time.perf_counter()
    subprocess.run(["foredeck", "run", "hi", "--agent", agent], check=True, stdout=subprocess.DEVNULL)
    return (time.perf_counter() - start) * 1000


if __name__ == "__main__":
    (program := Path("../stand-ins/claude-agent-acp").resolve()).parent.mkdir()
    program.write_text(f"#!/bin/sh\nexec {shlex.join([sys.executable, '-I', '-S', str(PUPPET)])}\n")
    program.chmod(0o700)
    os.environ["PATH"] = f"{program.parent}:{os.environ['PATH']}"
    fill(Folders.find(os.environ))
    rounds = [{agent: timed(agent) for agent in ("claude", *SKILLS_OF)} for _ in range(12)][1:]
    figures = {"plain_ms": statistics.median(times["claude"] for times in rounds)}
    for agent, count in SKILLS_OF.items():
        figures[f"added_with_{count}_skills_ms"] = statistics.median(times[agent] - times["claude"] for times in rounds)
    print(json.dumps({name: round(value) for name, value in figures.items()}))
