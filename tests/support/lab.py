"""Points a real agent, in a deck's own home, at the scripted model."""

import os
import socket

from .agent_recipes import RECIPES
from .fake_model import FakeModel


def use_lab(deck):
    """Put the real agents on the deck's PATH."""
    assert [name for _, name in socket.if_nameindex() if name.startswith(("lo", "e", "w"))] == ["lo"], (
        "Real agents call home: run this through tests/real_agents/offline."
    )
    deck.env |= {"PATH": f"{deck.bin}:{os.environ['FOREDECK_LAB']}/bin:/usr/bin:/bin", "SHELL": "/bin/bash"}
    (deck.workspace / "notes.txt").write_text("alpha\nbeta\ngamma\n")
    deck.start_repository()


def script_model(deck, name):
    """A running model for the agent. A prompt picks what it does, as in `[[step:write]]`."""
    model = FakeModel({}).start()
    recipe, notes = RECIPES[name](model.url), str(deck.workspace / "notes.txt")
    model.script = {
        "text": [{"thought": "Thinking it over.", "text": "Hello from the fake model."}],
        "write": [recipe.write(str(deck.workspace / "hello.txt"), "hello\nworld\n")],
        "edit": [recipe.read(notes), recipe.edit(notes, "beta", "BETA")],
        "shell": [recipe.shell("echo one; echo two >&2; touch ran.txt")],
        "endless": [recipe.shell("touch started.txt; tail -f notes.txt")],
        "slow": [{"text": "tick", "repeat": 30, "delay": 0.1}],
        "error": [{"status": 400}],
    }
    for path, text in recipe.files.items():
        (deck.home / path).parent.mkdir(parents=True, exist_ok=True)
        (deck.home / path).write_text(text)
    deck.env |= recipe.env
    return model
