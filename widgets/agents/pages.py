"""All about the agent, runtime or registry entry under the cursor."""

from collections.abc import Callable, Iterable, Sequence

from rich.cells import cell_len, set_cell_size

from ...backend.commands.acp_registry import RegistryEntry
from ...backend.commands.agents import AgentDetail, RuntimeMapping
from ...backend.model.boundaries import Drift
from ...backend.model.library import Capability
from ...backend.model.phrases import some
from ...backend.model.safe_text import one_line
from ...themes.palette import Palette
from ..drawing.agent_wording import distribution_facts
from ..drawing.diff import diff_parts
from ..drawing.lines import Line, led, wrap
from ..drawing.parts import GAP, Part, indented
from ..drawing.prose import text_parts
from .lists import Named, Runtime

KeyOf = Callable[[str], str]
"""The key of a binding, by its id."""

_LABEL_WIDTH, _STATUS_WIDTH, _NARROWEST_NOTE = 11, 15, 24
_LONGEST_ABOUT = 400
_FIRST_LINES = 12
_MAPS = {
    "native": ("✓ native", "good"),
    "rendered_as_instructions": ("≈ as text", "attention"),
    "ignored": ("· ignored", "quiet"),
    "unsupported": ("✗ unsupported", "bad"),
}
_SOURCES = {
    "custom": "your own command",
    "override": "your override",
    "registry": "the registry",
    "path": "PATH",
    "npx": "npx, at its first start",
}


def first_steps(key: KeyOf) -> list[Part]:
    steps = (
        ("agents.add", "Add your first agent."),
        ("agents.import", "Import the skills and MCP servers that your runtimes already have."),
        ("agents.package", "Install a package that someone has shared."),
        ("agents.runtimes", "See your runtimes. Each one also works as it is, with no named agent."),
    )
    about = "A named agent is instructions, skills and MCP servers, defined once and run on any runtime."
    room = max(len(key(id)) for id, _ in steps) + 2
    listed = (part for id, step in steps for part in text_parts(step, mark=key(id).ljust(room), mark_tone="accent"))
    return [GAP, *text_parts(about), GAP, *listed]


def agent_page(named: Named, detail: AgentDetail | None, key: KeyOf) -> list[Part]:
    """Without `detail`, what the list knows."""
    profile = named.profile
    problems = detail.problems if detail else filter(None, [profile.problem])
    several = len(profile.runtimes) > 1
    runtimes = (name + " (usual)" * (several and name == profile.runtime.value) for name in profile.runtimes)
    parts = [
        *faults(problems),
        *(part for drift in named.drift for part in _drift(drift, key("agents.drift"))),
        *_facts(
            ("about", " · ".join(filter(None, (profile.role, profile.description)))),
            ("runtimes", ", ".join(runtimes)),
            ("provider", profile.provider or ("each runtime's own login" if profile.runtimes else None)),
            ("model", profile.model),
            ("on drift", profile.drift.value),
            ("state", None if profile.enabled else f"off; {key('agents.toggle')} switches it on"),
        ),
    ]
    if not detail:
        is_unread = profile.problem and not profile.runtimes
        advice = f"{key('agents.edit')} opens its file. Once it is mended, {key('agents.refresh')} reads it again."
        return parts + text_parts(advice) * bool(is_unread)
    instructions = detail.agent.instructions
    written = "\n\n".join(filter(None, (instructions.system.strip(), instructions.inline.strip()))).split("\n")
    more = len(written) - _FIRST_LINES
    told = text_parts("\n".join(written[:_FIRST_LINES])) if any(written) else []
    told += text_parts(f"… and {more:,} more lines", "quiet") if more > 0 else []
    told += (part for file in instructions.files for part in text_parts(file, mark="reads ", mark_tone="quiet"))
    skills, servers = ([_capability(c) for c in detail.capabilities if c.kind == kind] for kind in ("skill", "mcp"))
    return [
        *parts,
        *_section("Instructions", f"{key('agents.instructions')} edits", told),
        *_section(f"Skills {len(skills) or ''}", f"{key('agents.skills')} chooses", skills),
        *_section(f"MCP servers {len(servers) or ''}", f"{key('agents.servers')} chooses", servers),
        *(part for mapping in detail.mapping for part in _mapping(mapping)),
        GAP,
        *text_parts(detail.source_path, "quiet"),
    ]


def runtime_page(runtime: Runtime, users: Sequence[str], key: KeyOf) -> list[Part]:
    check, entry = runtime.check, runtime.entry
    is_missing = bool(check.install_command and not check.available and not check.binary and check.enabled)
    later = entry and entry.update_available and f"{entry.version}; {key('runtimes.update')} updates"
    how = f" {key('runtimes.install')} installs it." * bool(entry)
    return [
        *(_note(f"Not installed.{how}") if is_missing else faults(check.issues)),
        *_facts(
            ("runtime", check.title),
            ("version", check.version),
            ("latest", later or None),
            ("from", None if is_missing else _SOURCES.get(check.source or "")),
            ("program", check.binary),
            ("by hand", check.install_command if is_missing else None),
            ("agents", some(users, 20)),
        ),
    ]


def entry_page(entry: RegistryEntry) -> list[Part]:
    parts = _note(entry.obstacle) if entry.obstacle else []
    parts += _facts(
        ("agent", " ".join(filter(None, (entry.name, entry.version)))),
        ("about", entry.description),
        ("by", ", ".join(entry.authors)),
        ("licence", entry.license),
        ("source", entry.repository),
        ("installed", entry.installed_version and f"{entry.installed_version}, as {entry.runtime}"),
        ("asks first", "yes" if entry.made_to_ask else "unknown; check the mode of its first session"),
    )
    if what := entry.distribution:
        parts += _facts(*distribution_facts(what).items())
    return parts


def faults(problems: Iterable[str]) -> list[Part]:
    parts = [part for problem in problems for part in text_parts(problem, "bad", mark="✗ ")]
    return parts and [*parts, GAP]


def _note(text: str) -> list[Part]:
    return [*text_parts(text, "attention", mark="! "), GAP]


def _facts(*pairs: tuple[str, str | None]) -> list[Part]:
    given = ((label.ljust(_LABEL_WIDTH), value) for label, value in pairs if value)
    return [part for label, value in given for part in text_parts(value, mark=label, mark_tone="quiet")]


def _section(title: str, hint: str, parts: Sequence[Part], tone: str = "") -> list[Part]:
    def heading(width: int, palette: Palette) -> list[Line]:
        ink = f"bold {palette.style(tone)}" if tone else "bold"
        return wrap([(one_line(title).strip(), ink), (hint and f"  {hint}", palette.style("quiet"))], width)

    return [GAP, Part(heading), *indented(parts or text_parts("None.", "quiet"))]


def _capability(one: Capability) -> Part:
    def draw(width: int, palette: Palette) -> list[Line]:
        about = ("(off) " * (not one.enabled) + one_line(one.description[:_LONGEST_ABOUT]), palette.style("quiet"))
        return wrap([(one_line(one.name) + "  ", ""), about], width)[:1]

    return Part(draw, height=lambda width: 1)


def _mapping(mapping: RuntimeMapping) -> list[Part]:
    room = max((cell_len(field.field) for field in mapping.fields), default=0) + 2

    def line(field: str, status: str, note: str) -> Part:
        def draw(width: int, palette: Palette) -> list[Line]:
            word, tone = _MAPS[status]
            runs = [(set_cell_size(one_line(field), room), ""), (word.ljust(_STATUS_WIDTH), palette.style(tone))]
            said, margin = [(one_line(note), palette.style("quiet"))], min(room + _STATUS_WIDTH, width)
            if width - margin < _NARROWEST_NOTE:
                return wrap(runs, width) + (led(wrap(said, width - 2), ("  ", "")) if note else [])
            first, *others = wrap(said, width - margin)
            return [Line([*runs, *first.runs]), *led(others, (" " * margin, ""))]

        return Part(draw)

    lines = [line(field.field, field.status, field.note) for field in mapping.fields] + faults(mapping.warnings)[:-1]
    return lines and _section(f"On {mapping.runtime}", "", lines)


def _drift(drift: Drift, key: str) -> list[Part]:
    if drift.problem:
        return faults([f"{drift.runtime}: {drift.problem}"])
    parts: list[Part] = []
    for entry in drift.entries:
        if entry.kept:
            parts += text_parts(f"{entry.field}: a change is kept in its {drift.runtime} boundary.", "quiet", mark="· ")
        else:
            diffs = [part for diff in entry.diffs for part in diff_parts(diff)]
            body = [*text_parts(f"{entry.field}: {entry.reason}."), *diffs]
            parts += _section(f"! Drift on {drift.runtime}", f"{key} keeps, discards or merges", body, "attention")[1:]
        parts.append(GAP)
    return parts
