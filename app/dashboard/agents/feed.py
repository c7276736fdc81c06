"""Fills the lists of the Agents tab, when they are on show. Only `browse` leads to the network."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any

from ....backend.commands.acp_registry import ListRegistry, RegistryEntry, RegistryPage
from ....backend.commands.agents import AgentDetail, ShowAgent
from ....backend.commands.drift import ListDrift
from ....backend.commands.preferences import ListProfiles, Profile, ShowDefaults
from ....backend.errors import ForedeckError
from ....backend.model.boundaries import Drift
from ....widgets.agents.lists import AgentList, Named, RegistryList, Roster, Runtime, RuntimeList
from ..creating import usable_runtimes, workspace
from ..desk import Desk


class AgentFeed:
    def __init__(self, desk: Desk, on_change: Callable[[], None]) -> None:
        palette = desk.window.palette
        self.agents, self.runtimes, self.registry = AgentList(palette), RuntimeList(palette), RegistryList(palette)
        self.lists: tuple[Roster[Any], ...] = (self.agents, self.runtimes, self.registry)
        self.shown: Roster[Any] = self.lists[0]
        self.listing: RegistryPage | None = None
        self.troubles: dict[Roster[Any], str] = {}
        self.is_browsing = False
        self.land_on: str | None = None
        """The agent to point at once it is listed."""
        self._desk, self._call, self._on_change = desk, desk.backend.call, on_change
        self._detail: AgentDetail | None = None
        self._stale: set[Roster[Any]] = set()
        self._is_detail_stale = False
        self._wanted = asyncio.Event()

    @property
    def detail(self) -> AgentDetail | None:
        """Of the agent under the cursor."""
        return self._detail if self._detail and self._detail.id == self.agents.cursor else None

    def reload(self) -> None:
        self._stale, self._is_detail_stale = set(self.lists), True
        self.follow()

    def follow(self) -> None:
        self._wanted.set()
        self._on_change()

    async def keep_loaded(self) -> None:
        """One question at a time, about what is on show now."""
        loads = dict(zip(self.lists, (self._load_agents, self._load_runtimes, self._load_registry), strict=True))
        while await self._wanted.wait():
            self._wanted.clear()
            if (rows := self.shown) in self._stale:
                self._stale.discard(rows)
                await self._load(rows, loads[rows])
            name = self.agents.cursor if self.shown is self.agents else None
            if name and (self._is_detail_stale or not self.detail):
                self._is_detail_stale, detail = False, None
                with suppress(ForedeckError):  # The list has said what is wrong with it.
                    detail = await self._call(ShowAgent(name=name))
                self._detail = detail
                self._on_change()

    async def browse(self, *, refresh: bool = False) -> None:
        """Until the registry answers, the list has what it said last."""
        if not self.is_browsing:
            self.is_browsing = True
            self._on_change()
            await self._load(self.registry, partial(self._ask_registry, refresh))

    async def _load(self, rows: Roster[Any], load: Callable[[], Awaitable[None]]) -> None:
        try:
            await load()
            self.troubles.pop(rows, None)
        except ForedeckError as error:
            self.troubles[rows] = error.message
        self._on_change()

    async def _load_agents(self) -> None:
        """The list does not wait for drift, which means reading every boundary."""
        wanted, is_first = self.land_on, not self.agents.is_loaded
        profiles = (await self._call(ListProfiles(workspace=workspace(self._desk)))).items
        self._list_agents(profiles, [drift for one in self.agents.records.values() for drift in one.drift])
        usual = next((one.name for one in profiles if one.active and is_first), None)
        if (name := wanted or usual) in self.agents.keys:
            self.agents.point_at(name)
        if wanted == self.land_on:
            self.land_on = None
        self._on_change()
        if profiles:
            self._list_agents(profiles, (await self._call(ListDrift())).items)

    def _list_agents(self, profiles: list[Profile], drifted: list[Drift]) -> None:
        drifts = defaultdict[str, list[Drift]](list)
        for drift in drifted:
            drifts[drift.agent].append(drift)
        self.agents.show([Named(one, drifts[one.name]) for one in profiles])

    async def _load_runtimes(self) -> None:
        checks, entries, usual = await usable_runtimes(self._desk), dict[str, RegistryEntry](), None
        with suppress(ForedeckError):  # The other lists report what is wrong with these.
            entries = {entry.runtime: entry for entry in (await self._call(ListRegistry(offline=True))).items}
            usual = (await self._call(ShowDefaults(workspace=workspace(self._desk)))).resolution.agent.value
        checks.sort(key=lambda check: not check.available)
        self.runtimes.show([Runtime(one, entries.get(one.id), one.id == usual) for one in checks])

    async def _load_registry(self) -> None:
        answered, kept = self.listing, await self._call(ListRegistry(offline=True))
        if self.listing is answered:
            self.registry.show(kept.items)

    async def _ask_registry(self, refresh: bool) -> None:
        try:
            self.listing = await self._call(ListRegistry(refresh=refresh))
        finally:
            self.is_browsing = False
        rows = self.registry
        was_at_the_top = rows.cursor in rows.keys[:1]
        rows.show(self.listing.items)
        if was_at_the_top:
            rows.narrow(rows.typed)
