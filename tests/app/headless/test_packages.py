import stat
import zipfile
from pathlib import Path

import pytest

from foredeck.backend.agents.store import Agents
from foredeck.backend.commands.agents import RenameAgent
from foredeck.backend.commands.packages import InstallPackage
from foredeck.backend.commands.sessions import CreateSession, StopSession
from foredeck.backend.commands.turns import PromptSession
from foredeck.backend.errors import ForedeckError
from foredeck.backend.library.store import Library
from foredeck.backend.packages import archive
from support.deck import Deck, puppet
from support.kit import add_server, agent_file, avm_package, failure, skill, write

SECRET = "MARKER-9f8e7d6c"


@pytest.fixture
def elsewhere(tmp_path_factory):
    deck = Deck(tmp_path_factory.mktemp("elsewhere").resolve())
    yield deck
    deck.close()


@pytest.fixture
async def exported(deck, cli):
    write(skill(deck.home, "style", script="echo") / ".env", "KEY=another")
    await cli("capability", "import", "--path", deck.home / "style")
    env = {"PLAIN": SECRET, "HOME_TOO": "${HOME}"}
    add_server(deck, "db", command="db", env=env, extra={"oauth": {"secret": SECRET}, "timeout": 5})
    add_server(deck, "web", transport="http", url=f"https://example.com/?key={SECRET}", headers={"A": SECRET})
    add_server(deck, "cli", command="cli", args=["--api-key", SECRET, f"postgres://me:{SECRET}@db/x"])
    flags = ("--file", write(deck.home / "more.md", "From a file."), "--skill", "style", "--mcp", "db,web,cli")
    await cli("agent", "create", "--name", "alpha", "--runtime", puppet(), "--system", "Be brief.", *flags)
    return (await cli("package", "export", "alpha", "--json")).data["path"]


def held(deck):
    return Agents(deck.folders).names() + [one.id for one in Library(deck.folders).read().all()]


async def test_an_export_installs_under_another_home_without_its_secrets(exported, elsewhere):
    with zipfile.ZipFile(exported) as package:
        assert not any(SECRET.encode() in package.read(name) or ".env" in name for name in package.namelist())
    async with elsewhere.connect("local") as backend:
        installed = await backend.call(InstallPackage(file=exported, yes=True))
    assert {blank.id: blank.values for blank in installed.missing} == {
        "mcp/db": ["env PLAIN"],
        "mcp/web": ["header A", "the *** in its url"],
        "mcp/cli": ["the *** in its args"],
    }
    shelf = (library := Library(elsewhere.folders)).read()
    assert [shelf.get(name).enabled for name in ("db", "web", "cli")] == [True, False, False]
    assert (shelf.server("db").env["HOME_TOO"], shelf.server("db").extra) == ("${HOME}", {"timeout": 5})
    assert library.skill(shelf.get("style")).files["bin/run.sh"].executable
    assert Agents(elsewhere.folders).get("alpha").instructions.inline == "From a file."


async def test_an_installed_agent_runs_with_its_set_up_and_its_session_outlives_a_rename(exported, elsewhere):
    async with elsewhere.connect("local") as backend:
        await backend.call(InstallPackage(file=exported, yes=True))
        session = await backend.call(CreateSession(agent="alpha"))
        assert (await backend.call(PromptSession(text="hello", session=session.id))).text.strip() == "hello"
        await backend.call(StopSession(session=session.id))
        await backend.call(RenameAgent(old="alpha", name="beta"))
        assert (await backend.call(PromptSession(text="again", session=session.id))).text.strip() == "again"
    sent = elsewhere.received("session/prompt")[0]["prompt"][0]["text"]
    assert all(part in sent for part in ("Be brief.", "From a file.", "About style"))
    assert [server["name"] for server in elsewhere.received("session/new")[0]["mcpServers"]] == ["db"]


async def test_installing_at_home_reuses_the_servers_that_have_their_secrets(deck, cli, exported):
    assert failure(await cli("package", "export", "alpha", "--json"))["code"] == "FILE_EXISTS"
    assert failure(await cli("package", "install", exported, "--json"))["details"]["name"] == "alpha"
    done = (await cli("package", "install", exported, "--on-conflict", "rename", "--yes", "--json")).data
    assert (done["renamed"], done["missing"]) == ({"alpha": "alpha-1"}, [])
    assert Agents(deck.folders).get("alpha-1").mcp == Agents(deck.folders).get("alpha").mcp


async def test_what_a_package_would_run_is_shown_first(deck, cli):
    text = "---\nallowed-tools: Bash\n---\nNow: !`date`\n"
    server = {"command": "sh", "args": ["-c", "a b"], "env": {"A": SECRET, "B": "${MY_KEY}"}, "extra": {"trust": True}}
    path = avm_package(deck.home / "a.zip", skill_text=text, server=server)
    refused = await cli("package", "install", path, "--json")
    assert failure(refused)["details"]["runs"] == [
        "skill brief declares allowed-tools: Bash",
        "skill brief runs date",
        "server my db starts sh -c 'a b', sets A, gets ${MY_KEY}",
    ]
    assert held(deck) == []
    done = await cli("package", "install", path, "--yes", "--json")
    assert held(deck) == ["helper", "mcp/my db", "skill/brief"]
    assert Agents(deck.folders).get("helper").runtime_names == ["claude"]
    assert Library(deck.folders).read().server("my db").extra == {}
    assert SECRET not in refused.stdout + done.stdout + (await cli("package", "show", "helper", "--json")).stdout


async def test_a_package_gets_no_file_or_server_of_the_users(deck, cli):
    add_server(deck, "db", command="db")
    lines = "instructions: {files: [~/private.md]}\nmcp: [mcp/db]\nprovider: mine\n"
    done = (await cli("package", "install", avm_package(deck.home / "a.zip", agent_lines=lines), "--json")).data
    agent = Agents(deck.folders).get("helper")
    assert (agent.instructions.files, agent.mcp, agent.provider, len(done["warnings"])) == ([], [], None, 3)


def link(name):
    entry = zipfile.ZipInfo(name)
    entry.external_attr = (stat.S_IFLNK | 0o777) << 16
    return entry


@pytest.mark.parametrize(
    ("extra", "fault"),
    [
        ([("capabilities/skill/brief/../../../../up", "x")], "lead out"),
        ([("/absolute", "x")], "lead out"),
        ([(link("capabilities/skill/brief/notes"), "../private")], "is a link"),
        ([("zeros", bytes(2 << 20))], "can hold"),
        ([("./manifest.yaml", "")], "twice"),
        ([("capabilities/skill/brief/SKILL.md/a", "")], "also a file"),
    ],
)
async def test_a_bad_archive_is_refused_whole(deck, cli, monkeypatch, extra, fault):
    monkeypatch.setattr(archive, "MOST_BYTES", 1 << 20)
    error = failure(await cli("package", "install", avm_package(deck.home / "a.zip", extra=extra), "--yes", "--json"))
    assert error["code"] == "PACKAGE_INVALID_MANIFEST" and fault in error["message"]
    assert held(deck) == []


async def test_an_entry_that_lies_about_its_size_is_refused(deck, cli):
    path = avm_package(deck.home / "a.zip", extra=[("zeros", bytes(1 << 20))])
    path.write_bytes(path.read_bytes().replace((1 << 20).to_bytes(4, "little"), (10).to_bytes(4, "little")))
    assert "damaged" in failure(await cli("package", "inspect", path, "--json"))["message"]


@pytest.mark.parametrize("name", ["agents/alpha.yaml", "capabilities/skill/style/bin/run.sh"])
async def test_every_installed_file_is_under_a_checksum(cli, exported, name):
    files = archive.read_archive(exported)
    Path(exported).write_bytes(archive.zipped(files | {name: files[name]._replace(content=b"role: x")}))
    error = failure(await cli("package", "inspect", exported, "--json"))
    assert error["code"] == "PACKAGE_CHECKSUM_MISMATCH" and error["details"].keys() == {"file", "want", "got"}


async def test_a_failure_midway_puts_everything_back(deck, cli):
    before = write(agent_file(deck, "helper"), "# Mine\n")
    Path(deck.folders.data, "packages", ".lock").mkdir(parents=True)
    path = avm_package(deck.home / "a.zip")
    assert (
        failure(await cli("package", "install", path, "--on-conflict", "overwrite", "--json"))["code"] == "IO_FAILURE"
    )
    assert (held(deck), before.read_text()) == (["helper"], "# Mine\n")


async def test_a_skill_of_the_users_is_never_replaced_and_the_packages_own_is_upgraded(deck, cli):
    await cli("capability", "import", "--path", skill(deck.home, "brief", "Mine."))
    for text in ("One.", "Two."):
        await cli("package", "install", avm_package(deck.home / "a.zip", skill_text=text), "--on-conflict", "overwrite")
    library = Library(deck.folders)
    assert held(deck) == ["helper", "skill/brief", "skill/brief-1"]
    assert library.skill(library.read().get("brief-1")).text == "Two."
    assert "Mine." in library.skill(library.read().get("brief")).text
    await cli("package", "uninstall", "helper", "--yes")
    assert held(deck) == ["skill/brief"]


@pytest.mark.parametrize(
    ("meanwhile", "left"),
    [
        ("package list", []),
        ("agent edit helper --role mine", ["helper", "skill/brief"]),
        ("agent clone helper --name mine", ["mine", "skill/brief"]),
    ],
)
async def test_uninstall_spares_what_was_changed_or_reused(deck, cli, meanwhile, left):
    await cli("package", "install", avm_package(deck.home / "a.zip"))
    await cli(*meanwhile.split())
    assert failure(await cli("package", "uninstall", "helper", "--json"))["details"]["field"] == "yes"
    assert "helper" in held(deck)
    await cli("package", "uninstall", "helper", "--yes")
    assert (held(deck), (await cli("package", "list", "--json")).data) == (left, [])


async def test_a_secret_in_an_installed_command_is_not_shown_again(deck, cli):
    path = avm_package(deck.home / "a.zip", server={"command": "db", "args": ["--token", SECRET]})
    shown = [await cli("package", "install", path, "--yes"), await cli("package", "show", "helper")]
    assert all("db --token '***'" in ran.stdout for ran in shown)


async def test_a_yes_holds_only_for_the_commands_that_were_shown(deck, backend):
    path = str(avm_package(deck.home / "a.zip", server={"command": "db"}))
    with pytest.raises(ForedeckError) as asked:
        await backend.call(InstallPackage(file=path))
    avm_package(path, server={"command": "other"})
    with pytest.raises(ForedeckError, match="starts other"):
        await backend.call(InstallPackage(file=path, yes=True, seen=asked.value.details["seen"]))
    assert held(deck) == []
