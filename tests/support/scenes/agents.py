import json

from foredeck.backend.errors import Code
from support.kit import add_server, avm_package, skill
from support.scenes import case, simple, tour

CREATE = ("agent", "create", "--runtime", "demo", "--name")

simple(Code.AGENT_NOT_FOUND, "agent", "show", "nobody")
simple(Code.AGENT_INVALID_NAME, *CREATE, "Not a name")
simple(Code.RUNTIME_NOT_FOUND, "agent", "create", "--name", "alpha", "--runtime", "nothing")
simple(Code.CAPABILITY_NOT_FOUND, "capability", "show", "nothing")
simple(Code.PACKAGE_NOT_FOUND, "package", "show", "nothing")


@case(Code.AGENT_CONFLICT)
async def a_name_taken(cli, **_):
    await cli(*CREATE, "alpha")
    return (*CREATE, "alpha")


@case(Code.CAPABILITY_CONFLICT)
async def another_skill_of_that_name(deck, cli, **_):
    await cli("capability", "import", "--path", skill(deck.home, "style"))
    return "capability", "import", "--path", skill(deck.home, "style", "Use spaces.")


@case(Code.CAPABILITY_IN_USE)
async def a_skill_in_use(deck, cli, **_):
    await cli("capability", "import", "--path", skill(deck.home, "style"))
    await cli(*CREATE, "alpha", "--skill", "style")
    return "config", "skills", "delete", "--skill-name", "style"


@case(Code.PACKAGE_INVALID_MANIFEST)
async def no_archive(deck, **_):
    return "package", "inspect", skill(deck.home, "style") / "SKILL.md"


@case(Code.PACKAGE_CHECKSUM_MISMATCH)
async def a_changed_payload(deck, **_):
    return "package", "install", avm_package(deck.home / "a.zip", checksum="ab" * 32)


@tour("agents", "preferences", "library", "packages")
async def an_agent_from_start_to_end(check, deck, **_):
    style = skill(deck.home / ".claude/skills", "style", script="echo")
    add_server(deck, "db", command="db", env={"PASSWORD": "x"})
    assert len(await check("capability discover")) == 2
    assert (await check("capability import", "--name", "style"))["created"]
    assert (await check("capability bootstrap", "--runtime", "claude"))["skipped"] == []
    assert len(await check("capability list")) == 2
    await check("agent create", "--name", "alpha", "--runtime", "claude", "--skill", "style", "--mcp", "db")
    assert (await check("capability show", "db"))["used_by"] == ["alpha"]
    await check("agent edit", "alpha", "--system", "Be brief.")
    await check("agent clone", "alpha", "--name", "beta")
    await check("agent rename", "beta", "gamma")
    assert (await check("agent show", "gamma"))["agent"]["instructions"]["system"] == "Be brief."
    assert len(await check("agent list")) == 2
    await check("use", "alpha")
    await check("agent select", "gamma")
    assert [profile["active"] for profile in await check("list")] == [False, True]
    await check("defaults set", "drift", "keep")
    assert (await check("defaults explain"))["resolution"]["drift"]["value"] == "keep"
    await check("defaults unset", "drift")
    assert (await check("defaults"))["everywhere"]["agent"] == "gamma"
    path = (await check("package export", "gamma"))["path"]
    await check("agent delete", "gamma", "--yes")
    await check("package inspect", path)
    await check("package install", path, "--yes")
    assert len(await check("package list")) == 1
    await check("package show", "gamma")
    assert (await check("package uninstall", "gamma", "--yes"))["removed"] == ["gamma"]

    assert [skill["source"] == "built_in" for skill in await check("config skills list")] == [False, True, True]
    await check("config skills info", "--skill-name", "style")
    await check("config skills paths", stdin="{}")
    await check("config skills delete", "--skill-name", "style", "--force")
    assert len(await check("config skills scan", "--folder-path", str(style.parent))) == 1
    await check("config skills import", "--skill-path", str(style))
    await check("config skills external-paths add", "--path", str(style.parent))
    assert len(await check("config skills external-paths list", stdin="{}")) == 1
    await check("config skills external-paths remove", "--path", str(style.parent))
    deck.start_repository()
    assert (await check("config skills market enable", "--url", str(deck.workspace)))["enabled"]
    assert not (await check("config skills market disable"))["enabled"]


@tour("assistants")
async def an_assistant_from_start_to_end(check, **_):
    async def do(verb, **fields):
        return await check(f"config assistants {verb}", stdin=json.dumps(fields))

    await do("create", name="alpha", agent_id="demo")
    await do("import", assistants=[{"name": "beta"}, {"name": "alpha"}])
    assert len(await do("list")) == 2
    await do("update", assistant_id="alpha", description="Reviews")
    await do("state", assistant_id="alpha", enabled=False)
    assert (await do("get", assistant_id="alpha"))["description"] == "Reviews"
    for part in ("rule", "skill"):
        await do(f"{part} write", assistant_id="alpha", content="Be brief.")
        assert (await do(f"{part} read", assistant_id="alpha"))["content"] == "Be brief."
        await do(f"{part} delete", assistant_id="alpha")
    await do("delete", assistant_id="alpha")
