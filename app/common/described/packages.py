from collections.abc import Iterable, Sequence
from typing import cast

from rich.text import Text

from ....backend.commands.base import AnyCommand
from ....backend.commands.packages import ListPackages
from ....backend.model.base import Model, Page
from ....backend.model.packages import Blank, Exported, Installed, Manifest, PackageDetail, PackageSummary, Uninstalled
from ....backend.model.safe_text import one_line
from ....widgets.drawing.layout import Cell, facts, lines
from ..listings import Layout, paged


def describe(command: AnyCommand, result: Model, width: int) -> Text | None:
    if isinstance(command, ListPackages):
        return paged(_LAYOUT, cast("Page[PackageSummary]", result), width)
    match result:
        case PackageDetail():
            parts = [*_section("It would run:", result.runs), *_blanks("To fill in:", result.missing)]
            return lines([_contents(result.manifest), *parts, *_warnings(result.warnings)])
        case Exported():
            parts = [*_blanks("Left out:", result.left_out), *_warnings(result.warnings)]
            return lines([f"Wrote {result.path}", _contents(result.manifest), *parts])
        case Installed():
            return _installed(result)
        case Uninstalled():
            kept = (one_line(f"Kept {one.id}. {one.reason}") for one in result.kept)
            return lines(
                [one_line(f"Uninstalled {result.id}: deleted {', '.join(result.removed) or 'nothing'}."), *kept]
            )
        case _:
            return None


def _contents(manifest: Manifest) -> Text:
    skills, servers = (", ".join(c.name for c in manifest.capabilities if c.kind == kind) for kind in ("skill", "mcp"))
    return facts(
        [
            ("package", (f"{manifest.name} {manifest.version}", "bold")),
            ("about", manifest.description),
            ("author", manifest.author),
            ("agents", ", ".join(agent.name for agent in manifest.agents)),
            ("skills", skills),
            ("servers", servers),
        ]
    )


def _installed(done: Installed) -> Text:
    made = ", with ".join(", ".join(names) for names in (done.installed_agents, done.imported_caps) if names)
    return lines(
        [
            f"Installed {made}." if made else "Nothing was installed.",
            *(f"{old} was taken, so this one is {new}." for old, new in done.renamed.items()),
            *(f"Skipped {name}, which exists." for name in done.skipped),
            *_section("It can run:", done.runs),
            *_blanks("Fill these in with `mcp edit`:", done.missing),
            *_warnings(done.warnings),
        ]
    )


def _section(heading: str, items: Sequence[str]) -> list[Text | str]:
    return [Text(heading, "bold"), *(f"  {one_line(item)}" for item in items)] if items else []


def _blanks(heading: str, blanks: Iterable[Blank]) -> list[Text | str]:
    return _section(heading, [f"{blank.id}: {', '.join(blank.values)}" for blank in blanks])


def _warnings(warnings: Iterable[str]) -> list[Text]:
    return [Text(f"! {one_line(warning)}", "yellow") for warning in warnings]


def _row(package: PackageSummary) -> Sequence[Cell]:
    return package.name, (package.version, "dim"), ", ".join(package.agents), package.description


_LAYOUT = Layout("No packages are installed.", ("PACKAGE", "VERSION", "AGENTS", "ABOUT"), _row, ("VERSION",))
