from collections.abc import Sequence
from typing import cast

from rich.text import Text

from ....backend.commands.base import AnyCommand
from ....backend.commands.providers import CreateProvider, DeleteProvider, FetchModels, ListProviders, UpdateProvider
from ....backend.model.base import Change, Model, Page
from ....backend.model.providers import Detection, Health, Provider, ProviderModel
from ....widgets.drawing.connections import health_badge, health_text, key_text, provider_badge, provider_facts
from ....widgets.drawing.layout import Cell, badge, lines
from ....widgets.drawing.wording import age, plural
from ..listings import Layout, paged


def describe(command: AnyCommand, result: Model, width: int) -> Text | None:
    match command, result:
        case ListProviders(), _:
            page = cast("Page[Provider]", result)
            troubles = ((p.id, p.problem or (p.health and p.health.message)) for p in page.items)
            notes = [Text.assemble(lines([f"{name}: {why}"]), style="dim") for name, why in troubles if why]
            return lines([paged(_PROVIDERS, page, width), *notes])
        case FetchModels(), _:
            return paged(_MODELS, cast("Page[ProviderModel]", result), width)
        case CreateProvider() | UpdateProvider() | DeleteProvider(), _:
            return _changed(cast("Change[Provider]", result))
        case _, Health() as health:
            state = Text.assemble(badge(health_badge(health)), ": ", lines([health_text(health)]))
            return lines([state])
        case _, Detection() as found:
            also = f" It also speaks {' and '.join(found.also)}." if found.also else ""
            return lines(
                [f"{found.base_url} speaks {found.protocol}, with {plural(found.model_count, 'model')}.{also}"]
            )
        case _:
            return None


def _changed(change: Change[Provider]) -> Text:
    if change.after:
        return provider_facts(change.after)
    assert change.before
    users = ", ".join(change.before.used_by)
    return lines(
        [f"Deleted {change.before.id}.", f"These agents now need another provider: {users}." if users else None]
    )


def _provider(provider: Provider) -> Sequence[Cell]:
    checked = age(provider.health.checked_at) if provider.health else ""
    state, users = badge(provider_badge(provider)), ", ".join(provider.used_by)
    return provider.id, state, (checked, "dim"), provider.platform, key_text(provider), users, provider.base_url


def _model(model: ProviderModel) -> Sequence[Cell]:
    return model.id, (model.name or "", "dim")


_PROVIDERS = Layout(
    "No providers. Add one with `provider create`.",
    ("ID", "STATE", "AGE", "PLATFORM", "KEY", "AGENTS", "BASE URL"),
    _provider,
    spare=("AGE", "AGENTS", "KEY", "PLATFORM"),
)
_MODELS = Layout("It lists no models.", ("MODEL", "NAME"), _model, whole="MODEL")
