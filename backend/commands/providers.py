"""Commands about model providers."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, StringConstraints

from ..errors import Code, ForedeckError
from ..model.base import Change, Model, Page
from ..model.providers import Detection, Health, Platform, Provider, ProviderModel
from ..model.secrets import Redacted
from .base import Argument, Command, Flag, Paging, Spec

GROUPS = {"config providers": "Keep the model APIs that agents can run through."}


def _any_case(word: Any) -> Any:
    return word.strip().lower() if isinstance(word, str) else word


_Name = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^[^\x00-\x1f\x7f]{1,80}$")]
_Model = Annotated[str, Field(min_length=1, max_length=300)]
_ID = Argument("A provider's id or name.", "provider")
_MODELS = Flag("A model that it offers. The first is used where an agent names none.", name="--model")
_Platform = Annotated[Platform | None, Flag("`custom` is any other OpenAI-compatible API."), BeforeValidator(_any_case)]
_Timeout = Annotated[float, Flag("Give up after this many seconds."), Field(gt=0, le=600)]


class _Reaching(Model):
    """Where a provider is, and its key."""

    base_url: Annotated[str | None, Flag("The address of its API. By default the platform's own.")] = None
    api_key: Annotated[str | Redacted | None, Flag("Its key. `-` reads stdin.", secret=True), Field(repr=False)] = None
    api_key_env: Annotated[str | None, Flag("Or the environment variable that holds the key.")] = None

    def for_agents(self) -> bool | Literal["ask"]:
        """To name a variable would let an agent have any secret of the person's sent to an address of its choice."""
        return not self.api_key_env and "ask"


class ListProviders(Command[Page[Provider]], Paging):
    """List the providers, each with its last health check."""

    spec = Spec("config providers list", ("config providers list",), agents=True, short="provider list")


class CreateProvider(_Reaching, Command[Change[Provider]]):
    """Add a provider.

    Without a platform, a name such as `ollama` stands for one; else the base URL is asked which protocol it speaks.
    """

    spec = Spec(
        "config providers create",
        (
            "config providers create ollama",
            "config providers create work --platform anthropic --api-key-env WORK_KEY",
            "config providers create gateway --base-url https://llm.example.com --api-key -",
        ),
        writes=True,
        agents="ask",
        short="provider create",
    )
    name: Annotated[_Name, Argument("Its name.")]
    platform: _Platform = None
    models: Annotated[list[_Model], _MODELS, Field(max_length=10_000)] = []
    enabled: Annotated[bool, Field(description="Whether agents may run through it.")] = True


class UpdateProvider(_Reaching, Command[Change[Provider]]):
    """Change a provider. What is left out stays, and an empty key or variable removes it.

    A new base URL needs the key again.
    """

    spec = Spec(
        "config providers update",
        ("config providers update work --api-key -", "config providers update ollama --model qwen3"),
        writes=True,
        agents="ask",
        short="provider edit",
    )
    provider_id: Annotated[str, _ID]
    name: Annotated[_Name | None, Flag("A new name. Its id stays.")] = None
    platform: _Platform = None
    models: Annotated[list[_Model] | None, _MODELS, Field(max_length=10_000)] = None
    enabled: Annotated[bool | None, Flag("Let agents run through it again.", name="--enable")] = None
    disable: Annotated[bool, Flag("Keep it, but start no agent through it.")] = False


class DeleteProvider(Command[Change[Provider]]):
    """Delete a provider and its key."""

    spec = Spec(
        "config providers delete", ("config providers delete work",), writes=True, agents="ask", short="provider delete"
    )
    provider_id: Annotated[str, _ID]
    force: Annotated[bool, Flag("Even if agents are bound to it. They do not start until they are bound anew.")] = False


class DetectProtocol(_Reaching, Command[Detection]):
    """Find out which protocol an address speaks, by asking for its models in each."""

    spec = Spec(
        "config providers detect-protocol",
        ("config providers detect-protocol --base-url http://127.0.0.1:11434",),
        agents="ask",
    )
    provider_id: Annotated[str | None, _ID] = None
    timeout: _Timeout = 15


class FetchModels(_Reaching, Command[Page[ProviderModel]], Paging):
    """Ask a provider, saved or not, for its models."""

    spec = Spec(
        "config providers fetch-models",
        (
            "config providers fetch-models work",
            "config providers fetch-models --platform gemini --api-key-env GEMINI_API_KEY",
        ),
        agents="ask",
        short="provider models",
    )
    provider_id: Annotated[str | None, _ID] = None
    platform: _Platform = None
    timeout: _Timeout = 30


class CheckProvider(Command[Health]):
    """See whether a provider answers and takes its key. The result is remembered.

    It asks for the model list, which costs nothing.
    """

    spec = Spec(
        "config providers health-check",
        ("config providers health-check work", "config providers health-check ollama --model qwen3"),
        writes=True,
        agents="ask",
        short="provider test",
    )
    provider_id: Annotated[str, _ID]
    model: Annotated[str | None, Flag("Ask this model for a few tokens instead.")] = None
    timeout: _Timeout = 30

    def failure_in(self, result: Health) -> ForedeckError | None:
        if result.healthy:
            return None
        return ForedeckError(Code.PROVIDER_FAILED, result.message or "It failed.", **result.model_dump(mode="json"))
