"""Installing, updating and removing."""

import asyncio
import json
from pathlib import Path

import pytest

from foredeck.backend.commands.acp_registry import InstallRuntime, ListRegistry, UninstallRuntime, UpdateRuntimes
from foredeck.backend.commands.runtimes import ListRuntimes
from foredeck.backend.commands.sessions import CreateSession, StopSession
from foredeck.backend.commands.turns import Run
from foredeck.backend.errors import Code
from support.deck import eventually, wait_until
from support.driver import failure
from support.registry import packed, script, stand_in


def on_disk(deck):
    """Each runtime's folder, with the versions in it."""
    homes = Path(deck.folders.data, "runtimes").glob("*")
    return {home.name: sorted(path.name.partition("-")[0] for path in home.iterdir()) for home in homes}


async def said(backend, agent, text):
    return (await backend.call(Run(text=text, agent=agent))).text


async def test_what_would_be_downloaded_and_run_is_shown_first(deck, registry, backend):
    registry.publish_binary("wren", args=["acp"], env={"NEST": "1"}, sha256=None)
    error = await failure(backend.call(InstallRuntime(id="wren")))
    assert (error.code, error.details["field"]) == (Code.MISSING_INPUT, "yes")
    assert all(part in error.message for part in (f"{registry.url}/wren-1.0.0", "NO checksum", "NEST=1 ./agent acp"))
    registry.publish_binary("wren", args=["other"])
    await backend.call(ListRegistry(refresh=True))
    error = await failure(backend.call(InstallRuntime(id="wren", yes=True, seen=error.details["seen"])))
    assert "has changed" in error.message and set(registry.asked) == {"/registry.json"} and on_disk(deck) == {}


async def test_an_installed_runtime_works_by_its_name(deck, registry, backend):
    registry.publish_binary("wren", args=["acp"], env={"NEST": "high"})
    registry.files |= {"/wren-1.0.0": "/moved", "/moved": registry.files["/wren-1.0.0"]}
    steps = []

    async def note(events):
        steps.extend(event.text.split()[0] for event in events)

    assert (await backend.stream(InstallRuntime(id="wren", yes=True), note)).status == "installed"
    assert list(dict.fromkeys(steps)) == ["Downloading", "Unpacking", "Starting"]
    assert "high" in await said(backend, "wren", "env NEST") and (deck.home / "args").read_text() == "acp\n"
    found = (await backend.call(ListRuntimes())).items[-1]
    assert (found.id, found.available, found.source, found.version) == ("wren", True, "registry", "1.0.0")
    assert (await backend.call(InstallRuntime(id="wren"))).status == "unchanged"


async def test_one_of_the_catalogue_keeps_its_name_and_is_made_to_ask(deck, registry, backend):
    stand_in(deck, "npm")
    registry.publish("qwen-code", npx={"package": "@qwen-code/qwen-code@1.0.0", "args": ["--acp"]})
    assert (await backend.call(InstallRuntime(id="qwen-code", yes=True))).runtime == "qwen"
    for name in ("qwen", "qwen-code"):
        assert json.loads(await said(backend, name, "values"))["mode"] == "default"
    assert (deck.home / "args").read_text() == "--acp --approval-mode default\n"


async def test_a_package_is_installed_by_the_tool_that_is_there(deck, registry, backend):
    registry.publish("wren", npx={"package": "wren@1.0.0"}, uvx={"package": "wren==1.0.0"})
    assert "npm or uv" in (await failure(backend.call(InstallRuntime(id="wren", yes=True)))).message
    stand_in(deck, "uv")
    await backend.call(InstallRuntime(id="wren", yes=True))
    assert await said(backend, "wren", "say hello") == "hello"


@pytest.mark.parametrize(
    ("entry", "code", "why"),
    [
        ({"sha256": "0" * 64}, Code.PACKAGE_CHECKSUM_MISMATCH, "checksum"),
        ({"sha256": "short"}, Code.INSTALL_FAILED, "sha256"),
        ({"cmd": "./other"}, Code.INSTALL_FAILED, "no ./other in it"),
        ({"content": script("dies")}, Code.INSTALL_FAILED, "does not start"),
        ({"package": "missing@1.0.0"}, Code.INSTALL_FAILED, "404 Not Found"),
        ({"package": "--global"}, Code.INSTALL_FAILED, "not the name of a package"),
        ({"package": "@google/gemini-cli@1.0.0", "args": ["--yolo"]}, Code.INSTALL_FAILED, "from asking"),
    ],
)
async def test_a_failed_install_leaves_nothing(deck, registry, backend, entry, code, why):
    stand_in(deck, "npm")
    registry.publish("wren", npx=entry) if "package" in entry else registry.publish_binary("wren", **entry)
    error = await failure(backend.call(InstallRuntime(id="wren", yes=True)))
    assert (error.code, on_disk(deck)) == (code, {}) and why in error.message


async def test_the_old_version_stays_until_the_new_one_answers(deck, registry, backend):
    for id in ("lark", "wren"):
        registry.publish_binary(id, env={"AGE": "old"})
        await backend.call(InstallRuntime(id=id, yes=True))
    registry.publish_binary("lark", "2.0.0", packed("zip", {"agent": script("dies")}))
    registry.publish_binary("wren", "2.0.0", env={"AGE": "new"})
    assert "1.0.0 → 2.0.0" in (await failure(backend.call(UpdateRuntimes()))).message
    error = await failure(backend.call(UpdateRuntimes(yes=True)))
    assert (error.code, error.details["updated"]) == (Code.INSTALL_FAILED, ["wren"])
    assert on_disk(deck) == {"lark": ["1.0.0", "current"], "wren": ["2.0.0", "current"]}
    assert "old" in await said(backend, "lark", "env AGE") and "new" in await said(backend, "wren", "env AGE")
    registry.publish_binary("wren", "1.5.0")
    assert [done.status for done in (await backend.call(UpdateRuntimes(id="wren"))).items] == ["unchanged"]
    registry.is_down = True
    assert (await failure(backend.call(UpdateRuntimes()))).code == Code.REGISTRY_UNAVAILABLE


async def test_a_running_session_keeps_its_files(deck, registry, backend):
    registry.publish_binary("wren")
    await backend.call(InstallRuntime(id="wren", yes=True))
    session = await backend.call(CreateSession(agent="wren"))
    registry.publish_binary("wren", "2.0.0")
    await backend.call(UpdateRuntimes(yes=True))
    assert (await failure(backend.call(UninstallRuntime(id="wren", yes=True)))).code == Code.SESSION_BUSY
    assert on_disk(deck) == {"wren": ["1.0.0", "2.0.0", "current"]}
    await backend.call(StopSession(session=session.id))
    assert (await failure(backend.call(UninstallRuntime(id="wren")))).code == Code.MISSING_INPUT
    assert (await backend.call(UninstallRuntime(id="wren", yes=True))).previous_version == "2.0.0"
    assert on_disk(deck) == {}


async def test_a_cancelled_install_leaves_nothing_and_lets_the_next_go_on(deck, registry, backend):
    registry.publish_binary("wren")
    registry.publish_binary("lark")
    registry.flowing.clear()
    first = asyncio.create_task(backend.call(InstallRuntime(id="wren", yes=True)))
    await eventually(lambda: "/wren-1.0.0" in registry.asked)
    second = asyncio.create_task(backend.call(InstallRuntime(id="lark", yes=True)))
    first.cancel()
    await eventually(lambda: "/lark-1.0.0" in registry.asked)
    registry.flowing.set()
    await second
    assert on_disk(deck) == {"lark": ["1.0.0", "current"]}


async def test_a_killed_install_is_not_installed_and_the_next_clears_it(deck, registry):
    registry.publish_binary("wren")
    registry.publish_binary("lark")
    registry.flowing.clear()
    process = deck.spawn("registry", "install", "wren", "--yes", "--via", "local")
    wait_until(lambda: "/wren-1.0.0" in registry.asked)
    process.kill()
    process.wait()
    registry.flowing.set()
    async with deck.connect("local") as backend:
        assert (await backend.call(ListRegistry(installed=True))).items == []
        await backend.call(InstallRuntime(id="lark", yes=True))
    assert list(on_disk(deck)) == ["lark"]


async def test_a_damaged_record_is_named_and_installing_again_mends_it(deck, registry, backend):
    registry.publish_binary("wren")
    record = Path((await backend.call(InstallRuntime(id="wren", yes=True))).folder, "install.toml")
    record.write_text("format = 2\n")
    assert (await failure(backend.call(InstallRuntime(id="wren", yes=True)))).code == Code.STORE_TOO_NEW
    record.write_text("[")
    *others, wren = (await backend.call(ListRuntimes())).items
    assert others[-1].available and "install.toml" in wren.issues[0]
    await backend.call(InstallRuntime(id="wren", yes=True))
    assert await said(backend, "wren", "say hello") == "hello"
