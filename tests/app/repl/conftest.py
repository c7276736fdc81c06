import re
import shutil
from pathlib import Path

import pytest

from support.deck import Deck, puppet
from support.tty import Tty


class Repl(Tty):
    def enter(self, line):
        self.type(line + "\r")

    def paste(self, text):
        self.type(f"\x1b[200~{text}\x1b[201~")

    def everything(self):
        """The scrollback and the screen."""
        return self.screen.contents()

    def proposal(self, about=""):
        return int(self.wait_for(rf"Proposal (\d+) waits for you{about}")[1])

    def finish(self, turns=1):
        self.wait_for(rf"(?s)(✓ completed.*){{{turns}}}· idle")

    def leave(self):
        self.type("\x04")
        assert self.wait_for_exit() == 0

    @property
    def session(self):
        return re.findall(r"── (\S+)", self.everything())[-1]


@pytest.fixture(scope="session")
def shared_deck(tmp_path_factory):
    deck = Deck(tmp_path_factory.mktemp("repl").resolve())
    yield deck
    deck.close()


@pytest.fixture
def deck(shared_deck, tmp_path):
    """Starting a daemon costs more than most of these tests, so they share one, and each clears up after itself."""
    deck = shared_deck
    deck.workspace = tmp_path.resolve() / "work"
    deck.workspace.mkdir()
    yield deck
    for session in deck.json("session", "list") if deck.daemon_pid else ():
        deck.cli("session", "delete", "--session", session["id"], "--yes")
    shutil.rmtree(deck.folders.config, ignore_errors=True)
    for file in (Path(deck.folders.state, "repl-history.jsonl"), deck.home / "puppet-login", deck.root / "puppet.log"):
        file.unlink(missing_ok=True)


@pytest.fixture
def start(deck):
    """Opens a REPL: with no arguments on a new session, which is up when this returns."""
    started = []

    def start(*args, **options):
        started.append(repl := Repl(deck, "repl", *(args or ("--agent", puppet())), **options))
        repl.wait_for("❯ Message|\\?" if args else "· idle")
        return repl

    yield start
    for repl in started:
        repl.process.kill()
        repl.process.wait()


@pytest.fixture
def editor(deck):
    """An $EDITOR that runs a line of shell on its file, `$1`."""

    def editor(script):
        (path := deck.workspace.parent / "editor").write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o700)
        return {"EDITOR": str(path)}

    return editor
