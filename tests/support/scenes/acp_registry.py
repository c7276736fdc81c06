from foredeck.backend.errors import Code
from support.registry import Registry, serving
from support.scenes import case, tour


@case(Code.REGISTRY_UNAVAILABLE)
async def no_answer(deck, **_):
    Registry(deck).close()
    return "registry", "show", "wren"


@case(Code.INSTALL_FAILED)
async def no_build(deck, cli, **_):
    with serving(deck) as registry:
        registry.publish("wren", binary={})
        await cli("registry", "list")
    return "registry", "install", "wren", "--yes"


@tour("acp_registry")
async def from_the_registry(check, deck, **_):
    with serving(deck) as registry:
        registry.publish_binary("wren")
        assert [entry["id"] for entry in await check("registry search", "wren")] == ["wren"]
        assert (await check("registry show", "wren"))["distribution"]["kind"] == "binary"
        assert (await check("registry install", "wren", "--yes"))["status"] == "installed"
        assert (await check("registry update"))[0]["status"] == "unchanged"
        assert (await check("registry uninstall", "wren", "--yes"))["status"] == "removed"
