import os
import subprocess

import pytest

from foredeck.app.common.describe import describe
from foredeck.backend.commands.files import Browse, Download, ListCode, MakeFolder, ReadCode, SearchCode, Upload
from foredeck.backend.errors import Code
from foredeck.backend.workspace import grep, reading, transfer
from support.driver import Driver, failure


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def git(deck, folder, *args):
    subprocess.run(["git", *args], cwd=folder, env=deck.env, check=True, capture_output=True)


async def ids(backend, command):
    result = await backend.call(command)
    assert "\x1b" not in describe(command, result, 80).plain
    return [item.id for item in result.items]


async def test_no_command_leaves_the_workspace(deck, backend):
    write(deck.root, {"outside/secret": "needle", "work-too/secret": "needle", "mine": "x"})
    for name, target in {"out": "../outside", "mine": "../outside/new", "loop": "loop", "s": "out/secret"}.items():
        (deck.workspace / name).symlink_to(target)
    for path in ("../outside/secret", "out/secret", "s", "../work-too/secret", "loop/../s", str(deck.root), "mine"):
        for command in (
            *(kind(path=path) for kind in (Browse, MakeFolder, ReadCode, ListCode, Download)),
            SearchCode(text="needle", path=path),
            Upload(source="../mine", path=path, overwrite=True),
        ):
            assert (await failure(backend.call(command))).code == Code.OUTSIDE_WORKSPACE, command
            assert not command.spec.agents
    assert (await failure(backend.call(Upload(source="../mine", overwrite=True)))).code == Code.OUTSIDE_WORKSPACE
    assert await ids(backend, SearchCode(text="needle")) == []
    assert {(e.kind, e.size) for e in (await backend.call(Browse())).items} == {("other", None)}
    assert os.listdir(deck.root / "outside") == ["secret"]


@pytest.mark.parametrize("kind", ["plain", "repository", "ignored by a repository above"])
async def test_what_gitignore_hides_is_left_out_and_odd_names_are_literal(deck, backend, kind):
    names = ["src/:a*.py", "src/new\nline\x1b.py", "src/日本.py"]
    write(deck.workspace, dict.fromkeys([*names, "src/x.log", "build/out"], "a needle\r\n"))
    write(deck.workspace, {".gitignore": "build/\r\n*.log\r\n", "src/binary": b"needle\0"})
    if kind == "repository":
        git(deck, deck.workspace, "init")
        git(deck, deck.workspace, "add", "src/日本.py")
        git(deck, deck.workspace, "config", "grep.fullName", "true")
    elif kind != "plain":
        git(deck, deck.root, "init")
        write(deck.root, {".gitignore": "*\n"})
    assert await ids(backend, Browse()) == ["src", ".gitignore"]
    assert "src/x.log" not in await ids(backend, Browse(path="src"))
    assert "src/x.log" in await ids(backend, Browse(path="src", all=True))
    assert await ids(backend, ListCode(path="src", glob="*.[pl]*")) == names
    assert await ids(backend, ListCode(page=2, page_size=1)) == names[:1]
    for path in (".", "src"):
        assert await ids(backend, SearchCode(text="needle", path=path)) == [f"{name}:1" for name in names]
    assert await ids(backend, SearchCode(text="needle", path=names[0])) == [f"{names[0]}:1"]


async def test_a_search_is_literal_unless_asked_and_bounded(deck, backend, monkeypatch):
    monkeypatch.setattr(grep, "_LARGEST", 100_000)
    write(deck.workspace, {"a": "-f(.)\nfoo FOO\n", "long": "x" * 9000 + "foo" + "x" * 9000, "huge": "foo\n" * 10**5})
    assert await ids(backend, SearchCode(text="-f(.)")) == ["a:1"]
    found = await backend.call(SearchCode(text="FO+", regex=True, ignore_case=True))
    assert [(m.id, m.match) for m in found.items] == [("a:2", "foo"), ("long:1", "foo")]
    assert (found.items[0].after, found.more, found.too_large) == (" FOO", False, ["huge"])
    assert len(found.items[1].model_dump_json()) < 500
    assert (await backend.call(SearchCode(text="foo", limit=1))).more
    for bad in (SearchCode(text="(", regex=True), SearchCode(text="a\0"), ReadCode(path="\0"), ReadCode(path=".")):
        assert (await failure(backend.call(bad))).code == Code.VALIDATION


async def test_reading_gives_lines_of_any_file_in_bounds(deck, backend, monkeypatch):
    monkeypatch.setattr(reading, "_LONGEST_LINE", 5)
    write(deck.workspace, {"a": "\ufeffone\n12345\n123456789\nend", "wide": "é\n".encode("utf-16"), "bin": b"\0\1"})
    os.mkfifo(deck.workspace / "pipe")
    whole = await backend.call(ReadCode(path="a"))
    assert (whole.text, whole.cut_lines, whole.next_line) == ("one\n12345\n12345\nend", [3], None)
    part = await backend.call(ReadCode(path="a", line=2, lines=1))
    assert (part.text, part.next_line) == ("12345\n", 3)
    assert (await backend.call(ReadCode(path="wide"))).text == "é\n"
    assert (await backend.call(ReadCode(path="bin"))).binary
    assert (await failure(backend.call(ReadCode(path="pipe")))).code == Code.VALIDATION
    assert (await failure(backend.call(ReadCode(path="none")))).code == Code.FILE_NOT_FOUND


async def test_a_copy_is_exact_and_replaces_only_on_request(deck, backend):
    write(deck.home, {"tool": (content := bytes(range(256)) * 9000), "project/kept": ""})
    (deck.home / "tool").chmod(0o755)
    session = await Driver.start(backend, workspace="~/project")
    assert (await session.call(MakeFolder, path="a/b")).kind == "folder"
    assert (await failure(session.call(MakeFolder, path="kept/b"))).code == Code.FILE_EXISTS
    await session.call(Upload, source="~/tool", path="a/b")
    copied = await session.call(Download, path="a/b/tool", target="new/")
    assert ((copy := deck.workspace / "new/tool").read_bytes(), copied.size) == (content, len(content))
    assert os.access(copy, os.X_OK)
    assert (await failure(session.call(Download, path="kept", target="new/tool"))).code == Code.FILE_EXISTS
    assert (await failure(session.call(Download, path="kept", target="-"))).code == Code.VALIDATION
    await session.call(Download, path="kept", target="new/tool", overwrite=True)
    assert (copy.read_bytes(), os.listdir(copy.parent)) == (b"", ["tool"])


def test_a_file_that_appears_meanwhile_is_not_replaced(tmp_path):
    with pytest.raises(Exception, match="exists"), transfer.new_file(str(tmp_path / "a"), overwrite=False) as file:
        file.write(b"ours")
        (tmp_path / "a").write_text("theirs")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a", "theirs")]


async def test_a_file_that_is_committed_though_ignored_is_searched(deck, backend):
    write(deck.workspace, {".gitignore": "*.log", "a.log": "needle", "b.log": "needle", "c": "needle"})
    git(deck, deck.workspace, "init")
    git(deck, deck.workspace, "add", "--force", "a.log")
    assert await ids(backend, SearchCode(text="needle")) == ["c:1", "a.log:1"]
    assert (await backend.call(SearchCode(text="needle", limit=1))).more
