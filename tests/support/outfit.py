"""Named agents for a deck, and stand-ins for the runtimes that have boundaries."""

from pathlib import Path

import pytest

from foredeck.backend.agents.store import Agents
from foredeck.backend.boundaries.settling import settle
from foredeck.backend.boundaries.terms import Terms
from foredeck.backend.errors import ForedeckError
from foredeck.backend.library.skills import File, Skill
from foredeck.backend.library.store import Library
from foredeck.backend.model.agents import Agent, Identity, Instructions, Reference, RuntimeChoice
from foredeck.backend.model.library import McpServer
from foredeck.backend.runtimes.catalogue import RUNTIMES

from .deck import puppet

SYSTEM = "Review the code.\nNever edit.\nBe brief."
SKILL = "---\nname: style\ndescription: Checks the marmalade style.\n---\nUse short names.\nAvoid globals.\n"
SECRET = "marker0secret1of2the3server"


def skill(text=SKILL):
    return Skill({"SKILL.md": File(text.encode()), "scripts/check.sh": File(b"#!/bin/sh\necho fine\n", True)})


def server(**fields):
    return McpServer(**{"name": "words", "command": "echo", "args": ["one"], "env": {"API_TOKEN": SECRET}, **fields})


def shelve(deck, *contents):
    """Skills, each named `style`, and servers. One that has the name of another replaces it."""
    with Library(deck.folders).edit() as draft:
        found = [draft.put(getattr(content, "name", "style"), content, replace=True) for content in contents]
    return [Reference(id=capability.id, kind=capability.kind) for capability in found]


def reviewer(deck, *runtimes, name="reviewer", has=None, instructions=None, **fields):
    """With instructions, a skill and a server, unless `has` says otherwise."""
    agent = Agent(
        identity=Identity(name=name),
        instructions=Instructions(**{"system": SYSTEM} if instructions is None else instructions),
        runtimes=[RuntimeChoice(runtime=runtime) for runtime in runtimes],
        **fields,
    )
    references = shelve(deck, *((skill(), server()) if has is None else has))
    return Agents(deck.folders).save(agent.equipped(references), overwrite=True)


def stand_in(deck, *runtimes, script=None):
    """The scripted agent, or a shell script, under the name of each runtime's program."""
    for runtime in runtimes:
        (program := deck.bin / RUNTIMES[runtime].program).write_text(f"#!/bin/sh\n{script or f'exec {puppet()}'}\n")
        program.chmod(0o700)


class Housed:
    """The files of one boundary."""

    def __init__(self, deck, runtime, uid="reviewer"):
        home, self.folder = RUNTIMES[runtime].home, Path(deck.folders.data, "boundaries", uid, runtime)
        places = home.places(home.moved_to(str(self.folder)))
        self.instructions, self.skills, self.servers = map(Path, (places.instructions, places.skills, places.servers))


def edit(path, old, new):
    text = path.read_bytes().decode()
    assert old in text, text
    path.write_bytes(text.replace(old, new).encode())


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def start(deck, runtime="claude", policy=None, name="reviewer", **terms):
    """Bring a boundary up to date, as a start does. It gives what was done about drift."""
    agent = Agents(deck.folders).get(name)
    return settle(agent, RUNTIMES[runtime], deck.folders, Terms(policy, **terms), {})[1]


def refusal(*args, **options):
    """The error of a `start` that must fail."""
    with pytest.raises(ForedeckError) as raised:
        start(*args, **options)
    return raised.value
