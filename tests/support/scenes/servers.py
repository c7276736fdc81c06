import json

from foredeck.backend.errors import Code
from support.provider_api import ProviderApi
from support.scenes import case, tour


@case(Code.MCP_FAILED)
async def server_is_gone(**_):
    with ProviderApi() as api:
        return "config", "mcp", "oauth", "login", api.url


@tour("servers", "server_logins")
async def mcp_servers(check, **_):
    import httpx

    from support.mcp_server import Authority, Served

    imported = await check("config mcp servers import", stdin=json.dumps({"mcpServers": {"db": {"command": "db"}}}))
    assert imported[0]["outcome"] == "added"
    assert (await check("config mcp servers update", "db", "--env", "-", stdin="A=1"))["transport"]["env"]["A"]
    assert not (await check("config mcp servers toggle", "db"))["enabled"]
    assert (await check("config mcp servers delete", "db"))["name"] == "db"
    with Served(authority=Authority()) as served:
        assert (await check("config mcp servers create", "sums", "--url", served.url))["id"] == "mcp/sums"
        link = (await check("config mcp oauth login", "sums", "--no-wait"))["link"]
        async with httpx.AsyncClient(follow_redirects=True, trust_env=False, verify=False) as browser:
            await browser.get(link)
        assert (await check("config mcp oauth check-status", "sums", "--wait"))["authenticated"]
        assert len((await check("config mcp test-connection", "sums"))["tools"]) == 2
        assert len(await check("config mcp oauth authenticated")) == 1
        assert (await check("config mcp servers get", "sums"))["login"] == "logged_in"
        assert (await check("config mcp servers list"))[0]["last_test"]["connected"]
        assert (await check("config mcp oauth logout", "sums"))["status"] == "logged_out"
