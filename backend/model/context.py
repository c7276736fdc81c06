"""The Active Context: what commands use when no flag says."""

from collections.abc import Mapping

from pydantic import Field

from .base import Model


class Context(Model):
    agent: str | None = None
    workspace: str | None = None
    session: str | None = None
    cwd: str | None = Field(default=None, description="Stands in for the current folder where no workspace is set.")
    selectors: dict[str, str] = Field(
        default={}, description="`model` and `mode` set up a new session. Other keys are kept for your scripts."
    )

    @property
    def folder(self) -> str:
        return self.workspace or self.cwd or "."

    @property
    def chosen(self) -> dict[str, str]:
        """The options of a new session."""
        return {key: value for key, value in self.selectors.items() if key in ("model", "mode")}

    def changed(self, changes: Mapping[str, str]) -> "Context":
        """A key is a field's name, or else a selector's. An empty value unsets it."""
        values = {**self.selectors, **self.model_dump(exclude={"selectors"}), **changes}
        values = {key: value for key, value in values.items() if value}
        own = {name: values.pop(name) for name in Context.model_fields if name != "selectors" and name in values}
        return Context(**own, selectors=values)
