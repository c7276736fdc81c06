import json

import pytest

from foredeck.backend.library.store import Library
from support.kit import failure, skill, write

SECRET = "MARKER-9f8e7d6c"


@pytest.fixture
def own(deck):
    """What a user's runtimes have."""
    home = deck.home
    skill(home / ".claude/skills", "style", script="echo")
    skill(home / ".codex/skills", "style", "Use spaces.")
    skill(home / ".codex/skills/.system", "bundled")
    servers = {"db": {"command": "db", "args": ["--token", SECRET], "env": {"A": SECRET}}, "bad": {"args": []}}
    write(home / ".claude.json", json.dumps({"mcpServers": servers}))
    remote = f'[mcp_servers.web]\nurl = "https://example.com/?key={SECRET}"\nhttp_headers = {{ B = "{SECRET}" }}\n'
    write(home / ".codex/config.toml", remote)
    write(home / ".gemini/settings.json", "{not json")
    return contents(home)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


async def states(cli, *flags):
    found = (await cli("capability", "discover", *flags, "--json")).data
    return {one["id"]: next((s for s in ("problem", "conflict", "imported") if one[s]), "") for one in found}


async def test_importing_reads_each_runtime_changes_none_and_shows_no_secret(deck, cli, own):
    ran = [await cli("capability", "bootstrap", "--runtime", name, "--json") for name in ("claude-code", "codex")]
    assert [[one["name"] for one in done.data["skipped"]] for done in ran] == [["bad"], ["style"]]
    assert await states(cli) == {
        **dict.fromkeys(("skill/style", "mcp/db", "mcp/web"), ""),
        **dict.fromkeys(("claude:skill/style", "claude:mcp/db", "codex:mcp/web"), "imported"),
        **dict.fromkeys(("claude:mcp/bad", "gemini:mcp/settings.json"), "problem"),
        "codex:skill/style": "conflict",
    }
    for words in ("discover", "list", "show db", "show web"):
        ran += [await cli("capability", *words.split(), *form) for form in ((), ("--json",))]
    assert all(done.returncode == 0 and SECRET not in done.stdout for done in ran)
    assert Library(deck.folders).read().server("web").headers == {"B": SECRET}
    assert contents(deck.home) == own


async def test_a_different_skill_of_one_name_needs_a_choice(cli, own):
    async def bring(*flags):
        return await cli("capability", "import", "--name", "style", *flags, "--json")

    assert failure(await bring())["details"]["field"] == "runtime"
    assert (first := (await bring("--runtime", "claude")).data)["created"]
    assert not (await bring("--runtime", "claude")).data["created"]
    details = failure(await bring("--runtime", "codex"))["details"]
    assert {"kind", "name", "existing_checksum"} < details.keys() and details["existing_id"] == first["id"]
    assert not (await bring("--runtime", "codex", "--on-conflict", "skip")).data["replaced"]
    replaced = (await bring("--runtime", "codex", "--on-conflict", "overwrite")).data
    assert (replaced["id"], replaced["replaced"]) == (first["id"], True)
    details = failure(await bring("--runtime", "qwen", "--kind", "skill"))["details"]
    assert (details["runtime"], details["kind"], details["name"]) == ("qwen", "skill", "style")


async def test_a_skill_in_use_goes_only_by_force_and_its_agents_lose_it(deck, cli):
    folder = skill(deck.home, "style")
    await cli("config", "skills", "import", "--skill-path", folder / "SKILL.md")
    await cli("agent", "create", "--name", "alpha", "--runtime", "demo", "--skill", "style")
    assert failure(await cli("config", "skills", "delete", "--skill-name", "style"))["details"]["agents"] == ["alpha"]
    await cli("config", "skills", "delete", "--skill-name", "style", "--force")
    assert (await cli("agent", "show", "alpha", "--json")).data["agent"]["skills"] == []
    assert (folder / "SKILL.md").exists()


async def test_an_external_folder_is_searched_while_it_is_listed(deck, cli):
    skill(deck.home / "mine/deep", "style")
    await cli("config", "skills", "external-paths", "add", "--path", "~/mine")
    assert await states(cli) == {"external:skill/style": ""}
    assert (await cli("config", "skills", "import", "--skill-name", "style")).data["source"] == "external"
    await cli("config", "skills", "external-paths", "remove", "--path", "~/mine")
    assert await states(cli) == {"skill/style": ""}


async def test_the_market_is_fetched_updated_and_kept_inside_itself(deck, cli):
    market = ("config", "skills", "market")
    skill(deck.workspace / "skills", "style")
    (deck.workspace / "skills/private").symlink_to(skill(deck.home, "private"))
    deck.start_repository()
    assert failure(await cli(*market, "enable"))["code"] == "CONFIG_PAYLOAD_MISSING"
    await cli(*market, "enable", "--url", deck.workspace.as_uri())
    assert failure(await cli(*market, "enable", "--url", deck.home))["code"] == "GIT_FAILED"
    assert await states(cli) == {"market:skill/style": ""}
    await cli("capability", "import", "--runtime", "market", "--name", "style")
    skill(deck.workspace / "skills", "style", "Use spaces.")
    deck.git("commit", "-qam", "Change")
    assert (await cli(*market, "enable")).data["commit"] == deck.git("rev-parse", "HEAD").strip()
    assert (await states(cli))["market:skill/style"] == "conflict"
    await cli(*market, "disable")
    assert await states(cli) == {"skill/style": ""}


async def test_the_built_in_skills_are_listed_and_shown_but_cannot_be_deleted(cli):
    listed = (await cli("config", "skills", "list")).data
    assert [skill["name"] for skill in listed] == ["foredeck-config", "foredeck-troubleshoot"]
    shown = (await cli("config", "skills", "info", "--skill-name", "foredeck-config")).data
    assert shown["files"] == ["SKILL.md"] and shown == (await cli("capability", "show", listed[0]["id"], "--json")).data
    assert "built in" in (await cli("config", "skills", "delete", "--skill-name", "foredeck-config")).stderr
    fields = ("--name", "mine", "--agent-id", "demo", "--enabled-skills", "foredeck-config")
    assert (await cli("config", "assistants", "create", *fields)).data["enabled_skills"] == []
