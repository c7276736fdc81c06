from foredeck.backend.errors import Code
from support.provider_api import KEY, ProviderApi
from support.scenes import case, simple, tour

simple(Code.PROVIDER_NOT_FOUND, "config", "providers", "delete", "absent")


@case(Code.PROVIDER_CONFLICT)
async def name_is_taken(cli, **_):
    await cli("config", "providers", "create", "ollama")
    return "config", "providers", "create", "ollama"


@case(Code.PROVIDER_FAILED)
async def provider_is_gone(**_):
    with ProviderApi() as api:
        return "config", "providers", "fetch-models", "--platform", "custom", "--base-url", api.url


@tour("providers")
async def providers(check, **_):
    with ProviderApi("anthropic") as api:
        created = await check("config providers create", "work", "--base-url", api.url, "--api-key", "-", stdin=KEY)
        assert created["platform"] == "anthropic"
        assert (await check("config providers update", "work", "--model", "beta"))["models"] == ["beta"]
        assert (await check("config providers detect-protocol", "work"))["protocol"] == "anthropic"
        assert len(await check("config providers fetch-models", "work")) == 3
        assert (await check("config providers health-check", "work"))["healthy"]
    assert (await check("config providers list"))[0]["health"]["model_count"] == 3
    assert (await check("config providers delete", "work"))["id"] == "work"
