"""Keeping providers, and where their keys may go."""

import asyncio
from pathlib import Path

import pytest

from foredeck.backend import redaction
from foredeck.backend.agents.store import Agents
from foredeck.backend.commands.agents import CreateAgent
from foredeck.backend.commands.proposals import ApproveProposal
from foredeck.backend.commands.providers import (
    CheckProvider,
    CreateProvider,
    DeleteProvider,
    DetectProtocol,
    FetchModels,
    ListProviders,
    UpdateProvider,
)
from foredeck.backend.errors import Code, ForedeckError
from foredeck.backend.model.secrets import hidden
from foredeck.backend.providers.store import Providers
from support.driver import as_agent, failure
from support.provider_api import KEY, MODELS, ProviderApi


@pytest.fixture
def api():
    with ProviderApi() as api:
        yield api


@pytest.fixture
async def work(backend, api):
    return (await backend.call(CreateProvider(name="Work", base_url=api.url + "/", api_key=KEY + "\n"))).after


@pytest.fixture
def file(deck):
    return Path(deck.folders.config, "providers.toml")


async def test_a_key_is_kept_owner_only_and_apart_from_the_settings(backend, deck, api, work, file):
    assert (work.id, work.platform, work.base_url, work.api_key) == ("work", "openai", f"{api.url}/v1", hidden(KEY))
    (holder,) = [path for path in deck.root.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()]
    assert holder != file and holder.stat().st_mode & 0o777 == 0o600
    assert KEY not in redaction.scrub(f"it is {KEY}") + repr(Providers(deck.folders).endpoint("work", {}))
    assert (await backend.call(DeleteProvider(provider_id="WORK"))).before == work
    assert not holder.exists() and not (await backend.call(ListProviders())).items


async def test_the_last_check_is_remembered_until_the_key_changes(backend, work):
    await backend.call(UpdateProvider(provider_id="work", models=["alpha", "delta"], api_key=work.api_key))
    health = await backend.call(CheckProvider(provider_id="work"))
    assert (health.healthy, health.model_count, health.missing_models) == (True, 3, ["delta"])
    assert (await backend.call(UpdateProvider(provider_id="work", name="Job"))).after.health == health
    assert (await backend.call(CheckProvider(provider_id="job", model="delta"))).trouble == "not_found"
    assert (await backend.call(UpdateProvider(provider_id="work", api_key="sk-another"))).after.health is None
    assert (await backend.call(CheckProvider(provider_id="work"))).trouble == "refused"


@pytest.mark.parametrize("source", ["stored", "environment"])
async def test_a_key_goes_to_no_other_base_url_unless_it_is_given_again(backend, work, source):
    if source == "environment":
        backend.caller.env["WORK_KEY"] = KEY
        await backend.call(UpdateProvider(provider_id="work", api_key_env="WORK_KEY"))
    assert [model.id for model in (await backend.call(FetchModels(provider_id="work"))).items] == MODELS
    with ProviderApi() as other:
        for command in (UpdateProvider, FetchModels, DetectProtocol):
            for key in (None, hidden(KEY)):
                error = await failure(backend.call(command(provider_id="work", base_url=other.url, api_key=key)))
                assert error.details["field"] == "api_key"
        assert not other.requests
        await backend.call(UpdateProvider(provider_id="work", base_url=other.url, api_key=""))
        assert (await backend.call(CheckProvider(provider_id="work"))).trouble == "refused"
        assert other.requests and not other.saw(KEY)


async def test_editing_the_file_cannot_send_a_stored_key_elsewhere(backend, deck, api, work, file):
    with ProviderApi() as other:
        file.write_text(file.read_text().replace(api.url, other.url))
        assert (await failure(backend.call(CheckProvider(provider_id="work")))).code == Code.CONFIG_INVALID
        with pytest.raises(ForedeckError, match="give it again"):
            Providers(deck.folders).endpoint("work", {})
        await backend.call(UpdateProvider(provider_id="work", api_key=KEY))
        assert not other.requests and (await backend.call(CheckProvider(provider_id="work"))).healthy


async def test_an_agent_must_ask_and_cannot_name_a_variable(backend, session, work):
    agent = as_agent(backend, session.id)
    assert KEY not in (await agent.call(ListProviders())).model_dump_json()
    for command in (CreateProvider(name="x", api_key_env="HOME"), FetchModels(api_key_env="HOME")):
        assert (await failure(agent.call(command))).code == Code.FORBIDDEN
    with ProviderApi() as other:
        call = asyncio.ensure_future(failure(agent.call(FetchModels(provider_id="work", base_url=other.url))))
        await backend.call(ApproveProposal(id=(await session.proposal()).id))
        assert (await call).details["field"] == "api_key" and not other.requests


async def test_deleting_a_provider_names_the_agents_that_are_bound_to_it(backend, deck, work):
    await backend.call(CreateAgent(name="writer", runtime=["claude"]))
    Agents(deck.folders).edit("writer", lambda agent: agent.model_copy(update={"provider": "work"}))
    error = await failure(backend.call(DeleteProvider(provider_id="work")))
    assert error.code == Code.PROVIDER_CONFLICT and "writer" in error.message
    assert (await backend.call(DeleteProvider(provider_id="work", force=True))).before.used_by == ["writer"]


async def test_an_agent_is_sent_to_where_the_api_answered(backend, deck):
    with ProviderApi(key=None, root="") as api:
        await backend.call(CreateProvider(name="local", platform="custom", base_url=api.url, models=["beta"]))
        await backend.call(CheckProvider(provider_id="local"))
    endpoint = Providers(deck.folders).endpoint("local", {})
    assert (endpoint.base_url, endpoint.key, endpoint.model) == (api.url, None, "beta")
    await backend.call(UpdateProvider(provider_id="local", disable=True))
    with pytest.raises(ForedeckError, match="switched off"):
        Providers(deck.folders).endpoint("local", {})


@pytest.mark.parametrize(
    "fields",
    [
        {"base_url": "http://me:marker@127.0.0.1"},
        {"base_url": "http://127.0.0.1/?key=marker"},
        {"base_url": "marker"},
        {"api_key": "marker\r\nHost: x"},
        {"api_key_env": "gsk_marker0123456789abcdefABCDEF"},
        {"api_key": "marker", "api_key_env": "KEY"},
    ],
)
async def test_bad_input_is_refused_and_not_repeated(backend, file, fields):
    error = await failure(backend.call(CreateProvider(name="openai", **fields)))
    assert error.details["field"] in fields and "marker" not in str(error.to_json()) and not file.exists()


async def test_a_file_that_a_person_edited_keeps_its_comments_and_its_good_entries(backend, file):
    file.parent.mkdir(parents=True, exist_ok=True)
    written = '# Mine\n[providers.home]\nPlatform = "Ollama" # fast\nbase-url = "http://127.0.0.1:1/"\n'
    written += '\n[providers.bad]\napi_key = "marker"\n'
    file.write_bytes(written.replace("\n", "\r\n").encode("utf-8-sig"))
    home, bad = (await backend.call(ListProviders())).items
    assert (home.platform, home.problem) == ("ollama", None) and bad.problem and "marker" not in bad.problem
    await backend.call(UpdateProvider(provider_id="home", models=["a"]))
    await backend.call(DeleteProvider(provider_id="bad"))
    assert b"# Mine\r\n" in file.read_bytes() and b"# fast" in file.read_bytes()
    assert (await failure(backend.call(CreateProvider(name="HOME", platform="openai")))).code == Code.PROVIDER_CONFLICT
