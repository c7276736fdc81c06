"""A stored file that cannot be read is named, stops nothing else, and is left as it is."""

import random
import re
import shlex
import shutil
from pathlib import Path

import pytest

from support.outfit import start

SETUP = (
    "config skills import --skill-path skill",
    "config skills external-paths add --path skill",
    "config mcp servers create tools -- cat",
    "config providers create local --platform openai --base-url http://127.0.0.1:9 --stdin",
    "agent create --name first --runtime demo",
    "agent rename first mine",
    "agent create --name boxed --runtime claude --system Careful",
    "agent set-executable --agent claude cat",
    "defaults set drift keep",
    "team create pair --member coder=demo",
    "config cron jobs create --name nightly --schedule @daily --tz UTC --message Look --agent demo",
    "task create Something",
    "package export mine --output mine.zip",
    "package install mine.zip --on-conflict rename --yes",
)
# The file, a command that must name it, and one that would write it.
FILES = {
    "config/agents/mine.yaml": ("agent show mine", "agent edit mine --role other"),
    "config/preferences.yaml": ("defaults", "defaults set drift discard"),
    "config/providers.toml": ("config providers list", "config providers create other --platform ollama"),
    "config/runtimes.toml": ("agent status --agent claude", "agent set-args --agent claude --none"),
    "config/teams/pair.toml": ("team show pair", "team start pair"),
    "data/agents/identities.json": ("agent show mine", "agent rename boxed third"),
    "data/library/index.json": ("capability list", "config mcp servers create other -- cat"),
    "data/skill-sources/sources.json": ("config skills paths", "config skills external-paths add --path ."),
    "data/packages/installed.json": ("package list", "package install mine.zip --on-conflict rename --yes"),
    "data/provider-keys/*.json": ("config providers list", "config providers update local --disable"),
    "data/jobs/*.json": ("diagnose cron summary", "config cron jobs update nightly --pause"),
    "data/boards/*/tasks/pending/*.json": ("board", "task edit 1 --role other"),
    "data/boundaries/boxed/claude/.foredeck/*.json": ("drift show boxed", "drift resolve boxed discard"),
}
UNRELATED = ("session list", "team list", "task list", "config cron jobs list", "runtime list", "diagnose health")


def newer(content):
    changed, count = re.subn(rb'(format"?\s*[:=] ?)1', rb"\g<1>99", content, count=1)
    return changed if count else content.replace(b"{", b'{"format": 99,', 1)


DAMAGE = {
    "noise": lambda content: random.Random(1).randbytes(len(content)),
    "cut short": lambda content: content[: len(content) // 2] + b'\n["',
    "emptied": lambda content: b"",
    "nested": lambda content: b"a = " * content.startswith(b"format =") + b"[" * 50_000,
    "a folder": None,
    "newer": newer,
}


@pytest.fixture
async def run(deck, cli):
    async def run(*lines):
        """What each printed, from a host that has just started."""
        async with deck.connect("local") as backend:
            results = []
            for line in lines:
                key = '{"api_key": "damage-marker-1"}' * ("--stdin" in line)
                ran = await cli("--json", *shlex.split(line), stdin=key, backend=backend)
                results.append((line, ran.returncode, ran.stdout + ran.stderr))
            return results

    (deck.workspace / "skill").mkdir()
    (deck.workspace / "skill/SKILL.md").write_text("---\nname: skill\n---\n")
    for line, code, printed in await run(*SETUP):
        assert code == 0, (line, printed)
    start(deck, name="boxed")
    return run


@pytest.mark.parametrize(
    "how", [how if how == "noise" else pytest.param(how, marks=pytest.mark.soak) for how in DAMAGE]
)
async def test_a_damaged_file_is_named_and_kept_and_stops_nothing_else(deck, run, how):
    root, faults = Path(deck.env["FOREDECK_HOME"]), []
    for pattern, (reading, writing) in FILES.items():
        if how == "emptied" and pattern.startswith("config/"):
            continue  # A person may empty a file of theirs, and then it sets nothing.
        (path,) = root.glob(pattern)
        sound = path.read_bytes()
        path.unlink()
        path.write_bytes(damaged := DAMAGE[how](sound)) if DAMAGE[how] else path.mkdir()

        read, written, *others = await run(reading, writing, *UNRELATED, "doctor")
        faults += [(pattern, "not named", read)] * (path.name not in read[2])
        faults += [(pattern, "stopped", other) for other in others[:-1] if other[1]]
        faults += [(pattern, "a bug", ran) for ran in (read, written, *others) if "INTERNAL_ERROR" in ran[2]]
        faults += [(pattern, "unknown to doctor", others[-1][2][-200:])] * (path.name not in others[-1][2])
        is_kept = path.is_dir() if how == "a folder" else path.exists() and path.read_bytes() == damaged
        faults += [(pattern, "not kept", written)] * (not is_kept)

        shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
        path.write_bytes(sound)
    assert not faults, "\n".join(str(fault)[:400] for fault in faults)


async def test_moving_a_damaged_index_aside_costs_the_library_no_skill(deck, run):
    library = Path(deck.folders.data, "library")
    (library / "index.json").rename(library / "aside.json")
    assert (await run("config mcp servers create other -- cat"))[0][1] == 0
    assert len(list(library.glob("skills/*/SKILL.md"))) == 1
