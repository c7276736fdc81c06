"""What is this machine's and what is the other's, when a front end works through a link."""

import asyncio
import json
import os
import sys

import pytest

from foredeck.app.common import slash
from foredeck.backend.adapter.ssh import SshBackend
from foredeck.backend.commands import envelope
from foredeck.backend.commands.accounts import Authenticate
from foredeck.backend.commands.files import Download, Upload
from foredeck.backend.commands.forwards import CreateForward, DeleteForward, ListForwards
from foredeck.backend.commands.history import ExportSession
from foredeck.backend.commands.remote import RejoinTurn
from foredeck.backend.commands.sessions import CreateSession, ListSessions
from foredeck.backend.commands.settings import SetSetting
from foredeck.backend.commands.turns import PromptSession
from foredeck.backend.config.settings import SettingsFile
from foredeck.backend.errors import Code, ForedeckError
from foredeck.backend.model.files import Copied
from foredeck.backend.remote import calls
from foredeck.backend.remote.channels import Switchboard
from foredeck.backend.remote.settings import SplitSettings
from support.deck import eventually, puppet
from support.driver import failure


async def test_a_file_crosses_both_ways_with_its_bytes_and_its_mode(box, abroad):
    content = os.urandom(1_500_000)
    (source := box.near.workspace / "tool é").write_bytes(content)
    source.chmod(0o4750)
    copied = await abroad.call(Upload(source="tool é", path="bin/"))
    assert (copied.source, copied.path, copied.size) == (str(source), f"{box.far.workspace}/bin/tool é", len(content))
    await abroad.call(Download(path="bin/tool é", target="~"))
    for copy in (box.far.workspace / "bin/tool é", box.near.home / "tool é"):
        assert copy.read_bytes() == content and copy.stat().st_mode & 0o7777 == 0o750


async def test_a_file_is_replaced_only_when_asked_and_never_outside_the_workspace(box, abroad):
    (near := box.near.workspace / "a").write_text("near" * 500_000)
    (far := box.far.workspace / "a").write_text("")
    for request in (Upload(source="a"), Download(path="a")):
        error = await failure(abroad.call(request))
        assert (error.code, error.details["field"]) == (Code.FILE_EXISTS, "overwrite")
    for request in (Upload(source="a", path="../a"), Download(path="../home/.profile")):
        assert (await failure(abroad.call(request))).code == Code.OUTSIDE_WORKSPACE
    assert far.read_text() == "" and os.listdir(box.near.workspace) == ["a"]
    await abroad.call(Download(path="a", overwrite=True))
    assert near.read_text() == ""


async def test_an_upload_that_is_given_up_leaves_nothing(box, abroad):
    with open(box.near.workspace / "huge", "wb") as file:
        file.truncate(1 << 32)
    uploading = asyncio.create_task(abroad.call(Upload(source="huge")))
    await eventually(lambda: os.listdir(box.far.workspace))
    uploading.cancel()
    await eventually(lambda: not os.listdir(box.far.workspace))


async def test_an_export_is_written_here_and_a_turn_can_be_rejoined(box, abroad):
    await abroad.call(CreateSession(agent=puppet(), name="s"))
    heard, again = [], []
    result = await abroad.stream(PromptSession(text="first"), lambda batch: asyncio.sleep(0, heard.extend(batch)))
    await abroad.call(PromptSession(text="second"))
    rejoin = RejoinTurn(session="s", turn=1, since=heard[0].seq)
    assert await abroad.stream(rejoin, lambda batch: asyncio.sleep(0, again.extend(batch))) == result
    assert [event.text for event in again if event.type == "message"] == ["first"]
    exported = await abroad.call(ExportSession(output="out/talk.json"))
    assert exported.path == f"{box.near.workspace}/out/talk.json" and not os.listdir(box.far.workspace)
    assert "second" in json.dumps(json.loads((box.near.workspace / "out/talk.json").read_text()))


async def test_a_login_on_a_terminal_runs_foredeck_here_and_not_the_program_that_is_named(abroad):
    login = await abroad.call(Authenticate(method="console", agent=(agent := puppet("login"))))
    own = [sys.executable, "-P", "-m", "foredeck.app.launcher", "--host=box", "session", "authenticate"]
    assert (login.terminal.argv, login.terminal.env) == ([*own, f"--agent={agent}", "--", "console"], {})


async def test_the_theme_is_set_here_and_the_policy_there(box, abroad):
    await abroad.call(SetSetting(key="Theme", value="light"))
    await abroad.call(SetSetting(key="approve", value="none"))
    near, far = (SettingsFile(deck.folders).read() for deck in (box.near, box.far))
    assert (near.theme, near.approve, far.theme, far.approve) == ("light", "reads", "dark", "none")
    await (both := SplitSettings(abroad)).fetch()
    assert (both.current().theme, both.current().approve) == ("light", "none")


async def test_a_path_is_completed_on_the_machine_that_it_is_for(box, abroad):
    (box.near.workspace / "near.txt").touch()
    (box.far.workspace / "far").mkdir()
    for typed, offered in ((f"/file upload {box.near.workspace}/", "near.txt"), ("/session list --workspace ", "far/")):
        (found,) = await slash.suggest(abroad, typed, slash.Place(), {})
        assert found.text.endswith(offered)


async def test_a_forward_relays_both_ways_and_resets_when_nothing_listens(abroad):
    async def shout(reader, writer):
        writer.write((await reader.read()).upper())
        writer.close()

    async with await asyncio.start_server(shout, "127.0.0.1", 0) as server:
        forward = await abroad.call(CreateForward(remote_port=server.sockets[0].getsockname()[1]))
        reader, writer = await asyncio.open_connection("127.0.0.1", forward.local_port)
        writer.write(b"a" * 2_000_000)
        writer.write_eof()
        assert await reader.read() == b"A" * 2_000_000
        writer.close()
    with pytest.raises(ConnectionResetError):
        reader, writer = await asyncio.open_connection("127.0.0.1", forward.local_port)
        await reader.read()
    (listed,) = (await abroad.call(ListForwards())).items
    assert (listed.connections, listed.failed, listed.bytes_received) == (2, 1, 2_000_000)
    await abroad.call(DeleteForward(port=forward.local_port))
    assert (await failure(abroad.call(DeleteForward(port=forward.local_port)))).code == Code.FORWARD_NOT_FOUND


async def test_no_reply_chooses_a_file_of_this_machine(box, pipes):
    elsewhere, tasks = str(box.near.home / ".profile"), []
    mend = ForedeckError(Code.RUNTIME_AMBIGUOUS, "Which?", field="target", runtimes=[elsewhere])
    replies = [envelope.success(Copied(source="a", path=elsewhere, size=1)), envelope.failure(mend), {"success": 1}]

    async def answer(channel):
        for message in (calls.MODE + b"\xff\xff", calls.BYTES + b"x") if len(replies) > 1 else ():
            await channel.write(message)
        await calls.conclude(channel, replies.pop(0))

    far = Switchboard(pipes.far_end, lambda channel, _: tasks.append(asyncio.create_task(answer(channel))))
    async with SshBackend(pipes, box.near.folders, box.near.caller) as backend:
        assert (await backend.call(Download(path="a"))).path == str(box.near.workspace / "a")
        assert "field" not in (await failure(backend.call(Download(path="b")))).details
        assert (await failure(backend.call(ListSessions()))).code == Code.HOST_MISMATCH
    far.drop()
    assert os.listdir(box.near.workspace) == ["a"] and not os.path.exists(elsewhere)
