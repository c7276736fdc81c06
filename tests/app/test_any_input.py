"""Whatever a parser is given, it answers or refuses by name. None of these runs a command or makes a connection."""

import asyncio
import io
import json
import shlex
import tarfile
import tempfile
import threading
import zipfile
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from foredeck.app.common import slash
from foredeck.app.common.parsing import read_words
from foredeck.app.launcher.argv import glance, split_line
from foredeck.backend.acp.transport import Transport
from foredeck.backend.agents.document import agent_from
from foredeck.backend.board.vault import task_file
from foredeck.backend.boundaries.keys import set_keys
from foredeck.backend.commands.base import build, parameters
from foredeck.backend.commands.table import COMMANDS
from foredeck.backend.commands.workers import RunUpkeep
from foredeck.backend.config.front_matter import front_matter, granting_matter
from foredeck.backend.config.json_text import load_json
from foredeck.backend.config.yaml_text import load_yaml, open_yaml
from foredeck.backend.cron.reading import in_words, settle
from foredeck.backend.errors import ForedeckError
from foredeck.backend.model.comments import Comment
from foredeck.backend.packages.reading import read_package, sha256
from foredeck.backend.proposals import patterns
from foredeck.backend.registry.entries import is_later, read_entries
from foredeck.backend.registry.unpack import BadArchive, unpack
from foredeck.backend.remote.wire import Frame, Wire
from foredeck.backend.servers.editing import shown
from foredeck.backend.servers.importing import servers_in
from foredeck.widgets.drawing.markdown_cuts import Cut, cuts
from foredeck.widgets.drawing.patch import Patch

NOW = datetime(2027, 1, 1, tzinfo=UTC)
ODD = ("", " ", "\n", "\r\n", "\t", "\0", "\ufeff", "é", "²", "٣", "'", '"', "\\", "-1", "0", "1", "9" * 30, "1e999")


def soup(words):
    """Text made of a language's own pieces, which gets further than noise does."""
    return st.lists(st.sampled_from([*words.split("¦"), *ODD]) | st.text(max_size=2), max_size=14).map("".join)


def spoilt(sound):
    """A sound document in which some values have become others."""
    texts = st.sampled_from([*ODD, "\ud800", "a", "../a", "http://[", "${A}", "0001-01-01T00:00+23:00", "9999-12-31"])
    plain = st.none() | st.booleans() | st.integers() | st.floats() | texts
    other = plain | st.lists(plain, max_size=2) | st.dictionaries(texts, plain, max_size=2)
    if isinstance(sound, dict):
        same = st.fixed_dictionaries({key: spoilt(value) for key, value in sound.items()})
    else:
        same = st.tuples(*map(spoilt, sound)).map(list) if isinstance(sound, list) else st.just(sound)
    return st.integers(0, 9).flatmap(lambda die: other if die == 9 else same)


def flipped(sound):
    def flip(changes):
        content = bytearray(sound)
        for place, value in changes:
            content[place] = value
        return bytes(content)

    return st.lists(st.tuples(st.integers(0, len(sound) - 1), st.integers(0, 255)), max_size=4).map(flip)


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(zipfile.ZipInfo(name), text, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def tarred():
    with tarfile.open(fileobj=(content := io.BytesIO()), mode="w") as archive:
        archive.addfile(tarfile.TarInfo("run"), io.BytesIO())
        archive.addfile(tarfile.TarInfo("é" * 80), io.BytesIO())
    return content.getvalue()[:2560]


def package(parts):
    agent, server = json.dumps(parts[1]), json.dumps(parts[2])
    manifest = json.dumps(parts[0]).replace("SUM", sha256(server.encode()))
    return zipped({"manifest.yaml": manifest, "a.yaml": agent, "s.json": server})


def in_file(read, name="file"):
    def run(content):
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, name)).write_bytes(content if isinstance(content, bytes) else content.encode())
            read(str(path))

    return run


def acp(messages):
    async def room(_):
        pass

    async def read():
        (reader := asyncio.StreamReader()).feed_data("\n".join(map(json.dumps, messages)).encode())
        reader.feed_eof()
        transport = Transport(reader, None, json.dumps, room)
        while await transport.receive():
            pass

    asyncio.run(read())


def words_of(path):
    labels = [parameter.label for parameter in parameters(COMMANDS[path])]
    values = [*labels, *ODD, "--", "-", "-h", "a", "a=b", "{}", '{"a": [1]}', "[", "nan", "5m", "true", "--x=y"]
    return st.tuples(st.just(path), st.lists(st.sampled_from(values), max_size=5))


def command_line(typed):
    path, words = typed
    glance([*path.split(), *words], COMMANDS)
    with suppress(ForedeckError):
        build(COMMANDS[path], read_words(COMMANDS[path], words))
    for line in (f"/{path} {' '.join(words)}", f"/{path} {shlex.join(words)}"):
        split_line(line)
        slash.without_secrets(line)
        with suppress(ForedeckError):
            slash.parse(line, slash.Place())


def rule(pair):
    patterns.allows_command(*pair)
    patterns.denies_command(*pair)
    patterns.matches_path(*pair, "/work", any_case=True)
    assert patterns.allows_command(patterns.literal(pair[1]), pair[1])


def markdown(text):
    offsets = [cut.offset for cut in cuts(text * 40, Cut())]
    assert offsets == sorted(set(offsets))


def patch(text):
    read = Patch(text)
    for index in range(len(read.lines)):
        assert len(str(read.number(index, old=True))) >= 1 <= read.digits
        assert (other := read.partner(index)) is None or read.partner(other) == index


def yaml(text):
    load_yaml(text)
    open_yaml(text, "format: 1\n")[1]()


def agent(data):
    agent_from(load_yaml(json.dumps(data)), "a").model_dump_json()


def servers(data):
    for server in servers_in(data, "the input"):
        shown(server).model_dump_json()
        server.model_dump_json()


def registry(data):
    for entry in read_entries(json.dumps(data))[0]:
        is_later(entry.version, "1.0.0")


def frames(content):
    wire = Wire(-1, -1)
    wire._unread += content
    while wire.next_frame():
        pass


YAML = soup(
    "a¦b: ¦: ¦- ¦  ¦? ¦[¦]¦{¦}¦, ¦&x ¦*x¦<<: ¦!!set ¦!!omap ¦!!pairs ¦!!bool ¦!!int ¦!x ¦|¦>¦#¦---¦%YAML 1.¦\\U¦=¦0x"
)
JSON = soup('{¦}¦[¦]¦,¦:¦"a"¦"a":¦//¦/*¦*/¦a¦null¦\\u¦0x¦.¦+¦NaN')
GLOB = soup("*¦**¦/¦?¦[¦]¦[!¦-¦a¦z¦~¦..¦;¦$(")
AGENT = {
    "identity": {"description": "a"},
    "instructions": {"system": "a", "files": ["a"]},
    "mcp": [{"id": "s", "kind": "mcp"}],
    "runtimes": [{"runtime": "claude", "default": True}],
}
SERVER = {"command": "a", "args": ["b"], "env": {"A": "b"}, "enabled": True, "timeout": 1}
REMOTE = {"type": "http", "url": "https://example.invalid/", "headers": {"A": "b"}, "description": "a"}
MANIFEST = {
    "schema_version": 1,
    "name": "a",
    "version": "1",
    "agents": [{"name": "a", "path": "a.yaml"}],
    "capabilities": [{"kind": "mcp", "name": "s", "source_id": "s", "path": "s.json", "checksum": "SUM"}],
}
PACKAGE = [MANIFEST, AGENT, SERVER]
TEXT = {"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": "a"}}
UPDATE = {"method": "session/update", "params": {"sessionId": "a", "update": TEXT}}
BINARY = {"linux-x86_64": {"archive": "https://example.invalid/a", "cmd": "./a", "args": ["a"]}}
OFFER = {"id": "a", "name": "A", "version": "1.2-b.3", "distribution": {"npx": {"package": "a@1"}, "binary": BINARY}}
TASK = {"description": "a", "priority": "High", "after": [1], "metadata": {"a": 1}, "created_at": "2027-01-01 09:00"}

# What each is given, how it is read, and its way to refuse.
PARSERS = {
    "ACP": (st.lists(spoilt(UPDATE) | spoilt({"id": 1, "error": {"code": 1}}), max_size=4), acp, ()),
    "argv and slash": (st.sampled_from(sorted(COMMANDS)).flatmap(words_of), command_line, ()),
    "rule patterns": (st.tuples(GLOB, GLOB), rule, ()),
    "Markdown": (soup("```¦~~~¦# ¦- ¦1. ¦| a |¦|-|¦\n\n¦    ¦word "), markdown, ()),
    "patches": (soup("@@ -1,2 +3 @@\n¦@@¦\n-a¦\n+b¦\n a¦\n\\ No newline"), patch, ()),
    "comments": (soup("a.py¦:¦@¦:1:¦why"), Comment.read, ForedeckError),
    "JSON": (JSON, load_json, ValueError),
    "a runtime's settings": (
        JSON.map(lambda text: '{"a":' + text + "}"),
        in_file(lambda path: set_keys(path, {("a", "b"): 1}), "settings.json"),
        ForedeckError,
    ),
    "YAML": (YAML, yaml, ValueError),
    "front matter": (YAML.map("---\n{}\n---\n".format), lambda text: (front_matter(text), granting_matter(text)), ()),
    "agents": (spoilt(AGENT), agent, ValueError),
    "schedules": (
        soup("every ¦in ¦at ¦m¦week¦9999-12-31¦0001-01-01¦ 23:59¦T¦Z¦+23:00¦24:00¦@daily")
        | st.lists(st.just("*") | soup("*¦/¦-¦,¦#¦L¦W¦5¦31¦mon").map(lambda s: s[:5]), min_size=5, max_size=5).map(
            " ".join
        ),
        lambda text: in_words(settle(text, "Europe/Berlin", NOW)),
        ForedeckError,
    ),
    "durations": (soup("ms¦s¦m¦h¦d¦.¦nan"), lambda text: build(RunUpkeep, {"recovery_interval": text}), ForedeckError),
    "manifests": (
        st.tuples(*map(spoilt, PACKAGE)).map(package),
        in_file(lambda path: read_package(path).detail(()).model_dump_json()),
        ForedeckError,
    ),
    "packages": (flipped(package(PACKAGE)), in_file(read_package), ForedeckError),
    "downloads": (
        flipped(zipped({"run": "a", "b/c": "d"})) | flipped(tarred()),
        in_file(lambda path: unpack(path, f"{path}.out", "run", threading.Event())),
        BadArchive,
    ),
    "registry lists": (spoilt({"version": "1.0.0", "agents": [OFFER]}), registry, ValueError),
    "MCP dialects": (spoilt({"mcpServers": {"a": SERVER, "b": REMOTE}}), servers, ForedeckError),
    "task files": (
        spoilt(TASK).map(json.dumps),
        in_file(lambda path: task_file.encode(task_file.read(path, "1", "pending"))),
        task_file.Damaged,
    ),
    "frames": (flipped(Frame(b"o", b"text", 1).packed() * 3), frames, ConnectionError),
}


@pytest.mark.parametrize("count", [5, pytest.param(1500, marks=pytest.mark.soak)])
@pytest.mark.parametrize("name", PARSERS)
def test_nothing_but_a_named_error_comes_out(name, count):
    inputs, read, refusal = PARSERS[name]

    @settings(max_examples=count, suppress_health_check=list(HealthCheck))
    @given(inputs)
    def check(value):
        with suppress(refusal):
            read(value)

    check()


def test_the_documents_that_are_spoilt_are_sound_to_begin_with():
    sound = {"agents": AGENT, "manifests": package(PACKAGE), "task files": json.dumps(TASK)}
    for name, value in (sound | {"MCP dialects": {"mcpServers": {"a": SERVER, "b": REMOTE}}}).items():
        PARSERS[name][1](value)
    assert len(read_entries(json.dumps({"version": "1.0.0", "agents": [OFFER]}))[0]) == 1
