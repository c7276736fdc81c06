"""Past a limit the refusal is quick, and below it no input is slow: each case gets little memory and little CPU."""

import asyncio
import gzip
import json
import multiprocessing
import os
import resource
import tarfile
import threading
import zipfile
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import psutil
import pytest

from foredeck.app.common import slash
from foredeck.backend.acp.transport import Transport
from foredeck.backend.board.vault import task_file
from foredeck.backend.commands.base import build
from foredeck.backend.commands.tasks import CreateTask
from foredeck.backend.commands.teams import SendMessage
from foredeck.backend.commands.workers import RunUpkeep
from foredeck.backend.config.front_matter import front_matter, granting_matter
from foredeck.backend.config.json_text import load_json
from foredeck.backend.config.stored_json import StoredJson
from foredeck.backend.config.toml_file import TomlFile, lower_case
from foredeck.backend.config.yaml_file import YamlFile
from foredeck.backend.config.yaml_text import load_yaml
from foredeck.backend.cron.reading import settle
from foredeck.backend.errors import ForedeckError
from foredeck.backend.library.skills import read_skill
from foredeck.backend.model import server_variables
from foredeck.backend.model.comments import Comment
from foredeck.backend.model.proposals import Rule
from foredeck.backend.model.server_secrets import shown_args
from foredeck.backend.packages.reading import read_package
from foredeck.backend.proposals.policy import Action, Policy
from foredeck.backend.redaction import secrets_in
from foredeck.backend.registry.unpack import BadArchive, unpack
from foredeck.backend.remote.wire import Frame, Wire
from foredeck.backend.runtimes.catalogue import RUNTIMES
from foredeck.backend.runtimes.powers import powerful_files
from foredeck.backend.servers.importing import servers_in, servers_in_file
from foredeck.widgets.drawing.markdown_cuts import Cut, cuts, open_fence
from foredeck.widgets.drawing.patch import Patch

pytestmark = pytest.mark.soak

ROOM, CPU_SECONDS = 512 << 20, 10
MANY = 1_000_000
"""Characters: at the square of this, nothing ends within the seconds."""
REFUSALS = (ForedeckError, ValueError, BadArchive, task_file.Damaged, ConnectionResetError)


def capped(work, folder):
    """What a child process that did the work has to say. One that passes its CPU limit says nothing."""

    def child():
        os.chdir(folder)
        resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + ROOM,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS,) * 2)
        try:
            work()
            said = "accepted"
        except REFUSALS as error:
            said = f"refused: {type(error).__name__} {error}"
        except Exception as error:
            said = f"crashed: {type(error).__name__}"
        Path("said").write_text(said[:1000])

    (process := multiprocessing.get_context("fork").Process(target=child)).start()
    process.join()
    return (folder / "said").read_text() if process.exitcode == 0 else "too slow"


def file(name, text="", size=0):
    """With a size, the rest of it is a hole."""
    (path := Path(name).absolute()).parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    os.truncate(path, size or path.stat().st_size)
    return str(path)


def archive(count, size, name="{}"):
    with zipfile.ZipFile("a.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as made:
        for number in range(count):
            with made.open(name.format(number), "w") as entry:
                for _ in range(size >> 20):
                    entry.write(bytes(1 << 20))
    return "a.zip"


def download(size, kind=tarfile.REGTYPE, followed_by=0):
    member = tarfile.TarInfo("run")
    member.size, member.type = size, kind
    with gzip.open("a.tgz", "wb", compresslevel=1) as made:
        made.write(member.tobuf(tarfile.GNU_FORMAT))
        for _ in range(followed_by >> 20):
            made.write(bytes(1 << 20))
    unpack("a.tgz", "out", "run", threading.Event())


def skill(count, size):
    for number in range(count):
        file(f"skill/{number}", size=size)
    read_skill(os.path.dirname(file("skill/SKILL.md")))


def endless_message():
    class Endless:
        async def read(self, size):
            return b"x" * size

    transport = Transport(Endless(), None, print, lambda _: asyncio.sleep(0))
    asyncio.run(transport.receive())
    raise transport.failure


def frame():
    wire = Wire(os.open(file("frame"), os.O_RDWR), -1)
    os.pwrite(wire.incoming, Frame(b"o").packed()[:-4] + b"\xff" * 4, 0)
    os.truncate("frame", 8 << 30)
    wire.receive()


def aliases(line):
    return load_yaml("a0: &a0 {x: y}\n" + "".join(line.format(n + 1, f"*a{n}") for n in range(30)))


def cloned(name, text):
    file(name, text)
    powerful_files(RUNTIMES.values(), os.getcwd(), "/nowhere")


def imported(entry):
    servers_in_file(file("a.json", '{"mcpServers": {"a": {"command": "a", ' + entry + "}}}"))


def judged(action):
    rules = [{"effect": "deny", "path": "**/a/**/b"}, {"effect": "deny", "command": "a b"}]
    rules += [{"effect": "allow", "command": "a *"}]
    Policy("edits", [Rule(id="r", **rule) for rule in rules], "/work").judge(action)


def toml(text="", size=0):
    TomlFile(file("a.toml", text, size), dict).read()


PAST = {
    "an agent's message": (endless_message, "64 MiB"),
    "a link's frame": (frame, "ConnectionResetError"),
    "TOML": (lambda: toml(size=8 << 30), "64 MiB"),
    "TOML's nesting": (lambda: toml("a = " + "[" * MANY), "nested"),
    "TOML's keys": (lambda: toml("a" + ".a" * MANY + " = 1"), "nested"),
    "stored JSON": (lambda: StoredJson(file("a.json", size=8 << 30), dict).read(), "64 MiB"),
    "stored JSON's nesting": (lambda: StoredJson(file("a.json", "[" * MANY), dict).read(), "nested"),
    "JSON's nesting": (lambda: load_json("[" * MANY), "nested"),
    "a server's nesting": (lambda: imported('"x": ' + "[" * 400 + "]" * 400), "nested"),
    "YAML": (lambda: YamlFile(file("a.yaml", size=8 << 30), dict).read(), "4 MiB"),
    "YAML's values": (lambda: load_yaml("a:\n" + "- b\n" * MANY), "200,000"),
    "YAML's nesting": (lambda: load_yaml("a: " + "[" * 100_000), "nested"),
    "YAML's aliases": (lambda: aliases("a{0}: &a{0} [{1}, {1}]\n"), "200,000"),
    "YAML's merges": (lambda: aliases("a{0}: &a{0} {{<<: [{1}, {1}]}}\n"), "200,000"),
    "YAML's repeated text": (lambda: load_yaml(f"a: &a {'x' * 500_000}\nb: [{'*a, ' * 5000}]"), "characters"),
    "a file to import": (lambda: servers_in_file(file("a.json", size=8 << 30)), "64 MiB"),
    "servers to import": (lambda: servers_in({str(n): {"command": "a"} for n in range(1001)}, ""), "1,000"),
    "one server": (lambda: imported(f'"args": "{"a" * 4 * MANY}"'), "characters"),
    "a skill's files": (lambda: skill(10_001, 0), "10,000 files"),
    "a skill's size": (lambda: skill(1, 8 << 30), "100 MiB"),
    "a package's files": (lambda: read_package(archive(20_001, 0)), "20,000 files"),
    "a package's size": (lambda: read_package(archive(1, 600 << 20)), "200 MiB"),
    "a package's YAML": (lambda: read_package(archive(1, 100 << 20, "manifest.yaml")), "4 MiB"),
    "a download's size": (lambda: download(5 << 30), "4 GiB"),
    "a download's names": (lambda: download(600 << 20, tarfile.GNUTYPE_LONGNAME, 600 << 20), "header"),
    "a task's file": (lambda: task_file.read(file("1.json", size=8 << 30), "1", "pending"), "8 MiB"),
    "a task": (lambda: build(CreateTask, {"description": "a" * MANY}), "100"),
    "a slash command": (lambda: slash.parse("/task create " + "a" * MANY, slash.Place()), "200,000"),
    "a team's message": (lambda: build(SendMessage, {"text": "a" * MANY}), "10000"),
}


@pytest.mark.parametrize("name", PAST)
def test_what_is_past_a_limit_is_refused_quickly(name, tmp_path):
    work, words = PAST[name]
    said = capped(work, tmp_path)
    assert said.startswith("refused") and words in said, said


NOW = datetime(2027, 1, 1, tzinfo=UTC)
# Each is given a million characters of each of its pieces.
BELOW = {
    "commands": (lambda text: judged(Action("execute", command="a " + text)), ("a", "a ", "a/", "'", "[")),
    "paths": (lambda text: judged(Action.on("edit", [text], "/work")), ("a/", "a", "../")),
    "slash commands": (lambda text: slash.parse("/task create " + text, slash.Place()), ("a", " ", "a ", "-")),
    "their secrets": (lambda text: slash.without_secrets("/config providers create --api-key" + text), (" ", "-")),
    "Markdown": (lambda text: (list(cuts(text, Cut())), open_fence(text, Cut())), ("`", " ", "|-\n", "```\n", "1")),
    "patches": (lambda text: Patch(text).partner(0), ("-\n", "+\n", "-\n\\\n", "@")),
    "comments": (lambda text: Comment.read("a:1:" + text), (" ", ":1", ":1:")),
    "JSON": (load_json, ("/*", '"', '"\\', ", ", " ", "//\n")),
    "front matter": (lambda t: (front_matter(t := f"---\n{t}\n---\n"), granting_matter(t)), ("\n", "- \n", " ", "a")),
    "cloned skills": (lambda text: cloned(".claude/skills/a/SKILL.md", f"---{text}\n---"), ("\n", "-", "[")),
    "cloned TOML": (lambda text: cloned(".codex/config.toml", f"a{text} = 1"), (".a", '."\\""')),
    "cloned JSON": (lambda text: cloned(".mcp.json", text[:4500] + "1" + "}" * 900), ('{"a":',)),
    "keys": (lambda text: lower_case({str(n): 0 for n in range(len(text) // 5)} | {"a": 0, "A": 0}), ("a",)),
    "schedules": (lambda text: [settle(f"{word} {text}", "UTC", NOW) for word in ("in", "at")], ("1", "1m", "a")),
    "cron fields": (lambda text: settle(f"{text}1 * * * *", "UTC", NOW), ("1,", "1", "*/")),
    "durations": (lambda text: build(RunUpkeep, {"recovery_interval": text}), ("1", "1s", "1.")),
    "arguments": (lambda text: shown_args([text]), ("://", "a", "key=", "-a ", "?", "a.", "://a:", "://?&")),
    "variables": (lambda text: secrets_in({text: text}, by_look=True), ("://a:", "a", ":", "_")),
    "references": (server_variables._REFERENCE.findall, ("${a:-", "${a")),
    "servers": (lambda text: imported(f'"args": {json.dumps(text)}'), ("a", "a ", "\\")),
}


@pytest.mark.parametrize(("name", "piece"), [(name, piece) for name, (_, pieces) in BELOW.items() for piece in pieces])
def test_no_input_costs_more_than_its_length(name, piece, tmp_path):
    def work():
        with suppress(*REFUSALS):
            BELOW[name][0](piece * (MANY // len(piece)))

    assert capped(work, tmp_path) == "accepted"
