"""The three lists of the Agents tab."""

from collections.abc import Collection, Sequence
from typing import NamedTuple, TypeVar

from rich.cells import cell_len
from rich.text import Text
from textual.binding import Binding

from ...backend.commands.acp_registry import RegistryEntry
from ...backend.commands.preferences import Profile
from ...backend.commands.runtimes import RuntimeCheck
from ...backend.model.boundaries import Drift
from ...backend.model.safe_text import one_line
from ...backend.model.sessions import Choice
from ...themes.palette import Palette
from ..dialogs.choices import matching
from ..drawing.agent_wording import UPDATE, entry_badge, runtime_badge
from ..drawing.wording import Badge
from ..records import RecordList
from ..rows import spread

_DEFAULT = Badge("★", "default", "accent")
_WIDEST_NAME = 24
_LONGEST_ABOUT = 300


class Named(NamedTuple):
    profile: Profile
    drift: Sequence[Drift]

    @property
    def id(self) -> str:
        return self.profile.name

    @property
    def has_drifted(self) -> bool:
        """So that a start would stop."""
        return any(not entry.kept for drift in self.drift for entry in drift.entries)

    @property
    def is_faulty(self) -> bool:
        return bool(self.profile.problem or any(drift.problem for drift in self.drift))


class Runtime(NamedTuple):
    check: RuntimeCheck
    entry: RegistryEntry | None
    is_default: bool

    @property
    def id(self) -> str:
        return self.check.id


class Row(NamedTuple):
    about: str
    badges: Sequence[Badge]


Record = TypeVar("Record")


class Roster(RecordList[Record]):
    """Records on one line each, which a filter narrows."""

    ROW_HEIGHT = 1

    def __init__(self, palette: Palette) -> None:
        super().__init__(palette)
        self.is_loaded = False
        self.typed = ""
        self._room = 0

    def row(self, record: Record) -> Row:
        raise NotImplementedError

    def show(self, records: Sequence[Record], busy: Collection[str] = ()) -> None:
        near = (self.cursor, self.neighbour(1), self.neighbour(-1))
        self.records, self.is_loaded = {self.key_of(record): record for record in records}, True
        self._room = min(max(map(cell_len, self.records), default=0), _WIDEST_NAME)
        self._list()
        self.point_at(next((key for key in (*near, *self.keys[:1]) if key in self.keys), None))

    def narrow(self, typed: str) -> None:
        self.typed = typed
        self._list()
        self.point_at(next(iter(self.keys), None))

    def action_want(self, action: str) -> None:
        if self.allows(action):
            super().action_want(action)
        elif self.record:
            self.notify(self.why_not(action, self.record), markup=False)

    def offers(self, action: str, record: Record) -> bool:
        return not self.why_not(action, record)

    def why_not(self, action: str, record: Record) -> str:
        """Empty if it can be done."""
        raise NotImplementedError

    def draw(self, key: str, part: int, width: int) -> Text:
        (about, badges), style = self.row(self.records[key]), self.palette.style
        gap = " " * (max(self._room - cell_len(key), 0) + 2)
        left = Text.assemble(one_line(key), gap, (one_line(about[:width]), style("quiet")))
        states = (Text.assemble((f"{badge.mark} {badge.word}", style(badge.tone))) for badge in badges)
        return spread(left, Text(" ").join(states), width)

    def _list(self) -> None:
        keys = list(self.records)
        if self.typed:
            choices = [Choice(id=key, name=key, description=self._searched(key)) for key in keys]
            keys = [choice.id for choice in matching(choices, self.typed)]
        self.set_rows(keys)
        count = f"{len(keys):,}/" * bool(self.typed) + f"{len(self.records):,}"
        self.border_title = f"{self.TITLE} {count}" if self.records else self.TITLE

    def _searched(self, key: str) -> str:
        about, badges = self.row(self.records[key])
        return " ".join([about[:_LONGEST_ABOUT], *(badge.word for badge in badges)])


class AgentList(Roster[Named]):
    TITLE = "Agents"
    NEEDS_NONE = ("add", "import", "package")
    BINDINGS = [
        Binding("enter", "want('open')", "Start", tooltip="Start a session", id="agents.start"),
        Binding("f", "want('drift')", "Settle drift", tooltip="Keep, discard or merge its drift", id="agents.drift"),
        Binding("n,a", "want('add')", "New", tooltip="Add an agent", id="agents.add"),
        Binding("e", "want('edit')", "Edit", tooltip="Edit runtimes, provider, model", id="agents.edit"),
        Binding("i", "want('instructions')", "Instructions", tooltip="Edit its instructions", id="agents.instructions"),
        Binding("s", "want('skills')", "Skills", tooltip="Choose its skills", id="agents.skills"),
        Binding("m", "want('servers')", "Servers", tooltip="Choose its MCP servers", id="agents.servers"),
        Binding("u", "want('use')", "Default", tooltip="Make it the default", id="agents.use"),
        Binding("S", "want('new')", "", tooltip="Start a session, with options", id="agents.new"),
        Binding("c", "want('clone')", "Clone", tooltip="Clone it", id="agents.clone"),
        Binding("r", "want('rename')", "Rename", tooltip="Rename it", id="agents.rename"),
        Binding("d,delete", "want('delete')", "Delete", tooltip="Delete it", id="agents.delete"),
        Binding("space", "want('toggle')", "", tooltip="Switch it on or off", id="agents.toggle"),
        Binding("l", "want('log_in')", "Log in", tooltip="Log in", id="agents.log_in"),
        Binding("o", "want('launch')", "", tooltip="Open its runtime's own interface", id="agents.launch"),
        Binding("x", "want('export')", "", tooltip="Export it as a package", id="agents.export"),
        Binding("p", "want('package')", "Install a package", id="agents.package"),
        Binding("I", "want('import')", "Import", tooltip="Import skills and servers", id="agents.import"),
    ]

    def row(self, record: Named) -> Row:
        profile = record.profile
        states = (
            (record.is_faulty, Badge("✗", "faulty", "bad")),
            (record.has_drifted, Badge("!", "drift", "attention")),
            (not profile.enabled, Badge("·", "off", "quiet")),
            (profile.active, _DEFAULT),
        )
        runtimes = sorted(profile.runtimes, key=lambda name: name != profile.runtime.value)
        about = " · ".join(filter(None, (", ".join(runtimes), profile.description)))
        return Row(about, [badge for holds, badge in states if holds])

    def why_not(self, action: str, record: Named) -> str:
        return f"{record.id} has no drift." * (action == "drift" and not any(drift.entries for drift in record.drift))


class RuntimeList(Roster[Runtime]):
    TITLE = "Runtimes"
    BINDINGS = [
        Binding("enter", "want('open')", "Start", tooltip="Start a session", id="runtimes.start"),
        Binding("i", "want('install')", "Install", tooltip="Install it from the registry", id="runtimes.install"),
        Binding("U", "want('update')", "Update", tooltip="Look for a later version", id="runtimes.update"),
        Binding("d,delete", "want('uninstall')", "Uninstall", id="runtimes.uninstall"),
        Binding("u", "want('use')", "Default", tooltip="Make it the default", id="runtimes.use"),
        Binding("l", "want('log_in')", "Log in", id="runtimes.log_in"),
        Binding("n,a", "want('add_on')", "New agent", tooltip="Add an agent that runs on it", id="runtimes.add"),
    ]

    def row(self, record: Runtime) -> Row:
        check, has_update = record.check, bool(record.entry and record.entry.update_available)
        badges = [*[_DEFAULT] * record.is_default, *[UPDATE] * has_update, runtime_badge(check)]
        return Row(" ".join(filter(None, (check.title, check.version))), badges)

    def why_not(self, action: str, record: Runtime) -> str:
        check, entry = record.check, record.entry
        is_ours = check.source == "registry" or bool(entry and entry.installed_version)
        if action == "install":
            return f"{check.id} is installed." if check.binary else "" if entry else "It is not in the registry."
        if action in ("update", "uninstall"):
            return "" if is_ours else f"{check.id} did not come from the registry."
        return "" if action == "add_on" or check.available or check.source == "npx" else " ".join(check.issues)


class RegistryList(Roster[RegistryEntry]):
    TITLE = "Registry"
    NEEDS_NONE = ("update_all",)
    BINDINGS = [
        Binding("enter,i", "want('open')", "Install", tooltip="Install or update it", id="registry.install"),
        Binding("d,delete", "want('uninstall')", "Uninstall", id="registry.uninstall"),
        Binding("U", "want('update_all')", "Update all", id="registry.update"),
    ]

    def row(self, record: RegistryEntry) -> Row:
        return Row(record.description or record.name, [badge] if (badge := entry_badge(record)) else [])

    def why_not(self, action: str, record: RegistryEntry) -> str:
        if action == "uninstall":
            return "" if record.installed_version else f"{record.id} is not installed."
        is_current = bool(record.installed_version) and not record.update_available
        return f"{record.id} is up to date." if is_current else record.obstacle or ""
