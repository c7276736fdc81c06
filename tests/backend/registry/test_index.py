"""The registry's list."""

import json

import pytest

from foredeck.backend.commands.acp_registry import InstallRuntime, ListRegistry, SearchRegistry, ShowRegistryEntry
from foredeck.backend.errors import Code
from foredeck.backend.registry import index
from foredeck.backend.registry.entries import is_later
from support.driver import failure


def ids(page):
    return [entry.id for entry in page.items]


async def test_the_list_is_kept_and_serves_while_the_registry_is_down(registry, backend):
    registry.publish_binary("wren")
    assert (await backend.call(ListRegistry())).source == "registry"
    registry.publish_binary("lark")
    assert ids(await backend.call(ListRegistry())) == ["wren"] and len(registry.asked) == 1
    assert ids(await backend.call(ListRegistry(refresh=True))) == ["lark", "wren"]
    registry.is_down = True
    page = await backend.call(ListRegistry(refresh=True))
    assert (ids(page), page.source) == (["lark", "wren"], "cache") and "503" in page.problem


async def test_with_no_answer_ever_there_is_the_built_in_list(registry, backend):
    assert {"claude-acp", "qwen-code", "goose"} < set(ids(await backend.call(ListRegistry(offline=True))))
    assert registry.asked == []
    registry.is_down = True
    assert (await backend.call(ShowRegistryEntry(id="claude"))).distribution.kind == "npx"
    for id in ("goose", "wren"):
        assert (await failure(backend.call(InstallRuntime(id=id, yes=True)))).code == Code.REGISTRY_UNAVAILABLE


@pytest.mark.parametrize(
    ("answer", "why"),
    [
        (b"<html>Log in</html>", "not a list"),
        (b'{"version": "2.0.0", "agents": []}', "later format"),
        (b" " * 3000, "larger than"),
        ("/registry.json", "without end"),
        ("file:///registry.json", "https"),
    ],
    ids=range(5),
)
async def test_a_bad_answer_does_not_replace_a_good_one(registry, backend, monkeypatch, answer, why):
    monkeypatch.setattr(index, "_MOST_BYTES", 2000)
    registry.publish_binary("wren")
    await backend.call(ListRegistry())
    registry.files["/registry.json"] = answer
    assert why in (await backend.call(ListRegistry(refresh=True))).problem
    assert ids(await backend.call(ListRegistry(offline=True))) == ["wren"]


async def test_a_faulty_entry_costs_only_itself(registry, backend):
    registry.publish_binary("wren")
    registry.publish_binary("../up")
    registry.publish_binary("lark", "../1")
    registry.publish("far", binary={"plan9-mips": {"archive": "x", "cmd": "y"}}, snap={"name": "far"})
    agents = [*registry.agents.values(), None]
    registry.files["/registry.json"] = json.dumps({"version": "1.2.0", "agents": agents}).encode("utf-8-sig")
    page = await backend.call(ListRegistry())
    assert (ids(page), page.skipped) == (["far", "wren"], 3) and "no build" in page.items[0].obstacle


async def test_search_puts_names_first_and_a_slip_is_corrected(registry, backend):
    for id in ("lark", "wren", "owl"):
        registry.publish_binary(id)
    registry.agents["lark"]["description"] = "Sings like a Wren."
    assert ids(await backend.call(SearchRegistry(query="WREN"))) == ["wren", "lark"]
    assert ids(await backend.call(SearchRegistry(query="sings wren"))) == ["lark"]
    assert "Did you mean wren?" in (await failure(backend.call(ShowRegistryEntry(id="wern")))).message


def test_versions_are_in_semantic_order():
    order = ["0.9.0", "0.10.0-beta.2", "0.10.0-beta.10", "0.10.0-rc", "0.10.0", "1.0.0"]
    assert all(is_later(b, a) == (j > i) for i, a in enumerate(order) for j, b in enumerate(order))
