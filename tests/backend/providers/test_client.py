"""What is sent to a provider, and what is made of its answers."""

import pytest

from foredeck.backend.errors import ForedeckError
from foredeck.backend.network import client_options
from foredeck.backend.providers import client
from foredeck.backend.providers.client import connect
from support.provider_api import KEY, MODELS, ProviderApi

PROTOCOLS = pytest.mark.parametrize("protocol", ["openai", "anthropic", "gemini"])


async def listed(api, key=KEY, seconds=30, path=""):
    async with connect(api.url + path, key, {}, seconds) as connected:
        return [model.id for model in (await connected.models(api.protocol)).models]


async def refusal(api, **options):
    with pytest.raises(ForedeckError) as raised:
        await listed(api, **options)
    return raised.value


@PROTOCOLS
async def test_a_protocol_is_detected_and_all_its_pages_are_read(protocol):
    with ProviderApi(protocol) as api:
        async with connect(api.url, KEY, {}, 30) as connected:
            found = await connected.detect()
            assert await connected.ask(protocol, "beta") == found.base_url
        assert (found.protocol, found.also, found.model_count) == (protocol, [], 3)
        assert await listed(api) == await listed(api, path="/v1") == MODELS
        assert not any(KEY in request.path for request in api.requests)


@PROTOCOLS
async def test_a_refused_key_is_named_without_the_key_or_the_answer(protocol):
    with ProviderApi(protocol) as api:
        error = await refusal(api, key="sk-wrong")
    assert error.details["trouble"] == "refused" and "refused the key" in error.message
    assert "sk-wrong" not in str(error.to_json()) and "is bad" not in str(error.to_json())


async def test_an_openai_api_is_found_with_or_without_its_version():
    with ProviderApi(key=None, root="") as api:
        assert await listed(api, key=None) == MODELS
        assert not api.saw("Authorization")


@pytest.mark.parametrize(("body", "models"), [({"object": "list", "data": None}, []), ([{"id": "a"}], ["a"])])
async def test_the_lists_of_other_openai_compatible_services_are_read(body, models):
    with ProviderApi() as api:
        api.answer = lambda _: (200, body)
        assert await listed(api) == models


async def test_a_key_does_not_follow_a_redirect():
    with ProviderApi() as api, ProviderApi() as elsewhere:
        api.answer = lambda _: (307, b"", ("Location", f"{elsewhere.url}/v1/models"))
        assert (await refusal(api)).details["trouble"] == "redirected"
        assert not elsewhere.requests


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ((200, b"<html>raw answer</html>"), "did not answer with OpenAI's model list"),
        ((200, b"[" * 100_000), "did not answer with OpenAI's model list"),
        ((429, {"error": {"code": "insufficient_quota"}}), "no credit"),
        ((429, b"raw answer"), "limiting the rate"),
        ((503, b"raw answer"), "HTTP 503"),
        ((200, {"data": [{"id": "a"}], "has_more": True}), "does not end"),
        ((200, b" " * 300_000), "sent more than"),
    ],
    ids=range(7),
)
async def test_a_bad_answer_has_its_cause_named(answer, words, monkeypatch):
    monkeypatch.setattr(client, "MAX_BYTES", 250_000)
    monkeypatch.setattr(client, "MAX_PAGES", 3)
    with ProviderApi() as api:
        api.answer = lambda _: answer
        error = await refusal(api)
    assert words in error.message and "raw answer" not in str(error.to_json())


async def test_a_silent_provider_times_out_and_one_that_is_gone_is_unreachable():
    with ProviderApi() as api:
        api.answer = lambda _: api.closed.wait() and (200, b"")
        assert (await refusal(api, seconds=0.05)).details["trouble"] == "timed_out"
    assert "Nothing listens at 127.0.0.1" in (await refusal(api)).message


def test_the_proxy_is_the_callers_and_never_for_loopback():
    env = {"HTTPS_PROXY": "proxy.example:3128", "http_proxy": "http://plain.example", "NO_PROXY": ".inside.example"}
    proxies = {
        "https://api.example/v1": "http://proxy.example:3128",
        "https://llm.inside.example": None,
        "http://127.0.0.1:11434": None,
    }
    assert {url: client_options(url, env)["proxy"] for url in proxies} == proxies
