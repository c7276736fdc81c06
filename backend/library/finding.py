"""The skills and MCP servers that are not in the library yet. Nothing here writes."""

import os
import shlex
from collections import deque
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import partial

from ..errors import Code, ForedeckError
from ..folders import Folders
from ..model.library import Candidate, Elsewhere, Kind, McpServer
from ..model.server_secrets import shown_args, shown_url
from ..paths import is_within, shown
from ..runtimes.catalogue import RUNTIMES
from ..runtimes.dialects import to_server
from ..runtimes.settings_files import read_entries
from .skills import about_folder, main_file, read_skill
from .sources import Sources
from .store import Content, Shelf, check_capability_name

_DEEPEST = 6
_MOST_FOLDERS = 50_000
_NEVER_SKILLS = {".git", ".system", ".venv", "node_modules", "__pycache__"}


@dataclass(frozen=True)
class Found:
    origin: str
    """A runtime's name, or external, or market."""
    kind: Kind
    name: str
    path: str
    read: Callable[[], Content]

    @property
    def source(self) -> str:
        return "runtime" if self.origin in RUNTIMES else self.origin

    @property
    def whence(self) -> str:
        return f"{self.origin}:{shown(self.path)}"


def origins() -> list[str]:
    return [*(name for name, runtime in RUNTIMES.items() if runtime.home), "external", "market"]


def skill_folders(runtime: str, env: Mapping[str, str]) -> list[str]:
    if not (home := RUNTIMES[runtime].home):
        return []
    shared = (name for name in home.still_reads if name.endswith("skills"))
    return [home.places(env).skills, *(os.path.join(env.get("HOME", "/"), name) for name in shared)]


def find(folders: Folders, env: Mapping[str, str], among: Collection[str], kinds: Collection[Kind]) -> list[Found]:
    """With nothing in `among` or `kinds`, all of them."""
    found: list[Found] = []
    for origin in (origin for origin in origins() if origin in among or not among):
        if "skill" in kinds or not kinds:
            found += (skill for root in _roots(origin, folders, env) for skill in skills_under(root, origin))
        if ("mcp" in kinds or not kinds) and origin in RUNTIMES:
            found += _servers(origin, env)
    return found


def skill_at(folder: str, name: str | None = None) -> Found:
    if os.path.isfile(folder) and os.path.basename(folder) == main_file(os.path.dirname(folder)):
        folder = os.path.dirname(folder)
    if not os.path.isdir(folder):
        raise ForedeckError(Code.FILE_NOT_FOUND, f"{shown(folder)} is not a folder.", path=shown(folder))
    return Found("user", "skill", name or shown(os.path.basename(folder)), folder, partial(read_skill, folder))


def skills_under(root: str, origin: str) -> list[Found]:
    """A user may link a skill in from anywhere. A stranger's repository may not reach outside itself."""
    fence = os.path.realpath(root) if origin == "market" else None
    found, waiting, seen = list[Found](), deque([(root, 0)]), set[str]()
    while waiting:
        folder, depth = waiting.popleft()
        if (real := os.path.realpath(folder)) in seen or (fence and not is_within(real, fence)):
            continue
        seen.add(real)
        if main_file(folder) and (depth or origin not in RUNTIMES):
            name = about_folder(folder).get("name") if real == fence else None
            read = partial(read_skill, folder, links_within=fence)
            found.append(Found(origin, "skill", name or shown(os.path.basename(folder)), folder, read))
        elif depth < _DEEPEST:
            waiting += ((inner, depth + 1) for inner in _folders_in(folder))
        if len(seen) + len(waiting) > _MOST_FOLDERS:
            message = f"{shown(root)} holds more than {_MOST_FOLDERS:,} folders. Name one nearer to the skills."
            raise ForedeckError(Code.VALIDATION, message, path=shown(root))
    return found


def candidate(found: Found, shelf: Shelf) -> Candidate:
    """A skill's whole folder is read only if the library has one of its name."""
    about: dict[str, str] = {}
    imported, problem, namesakes = False, None, shelf.namesakes(found.kind, found.name)
    try:
        if namesakes or found.kind == "mcp":
            imported = bool(shelf.twin(found.name, content := found.read()))
            about = {"description": what_it_runs(content)} if isinstance(content, McpServer) else content.about
        else:
            about = about_folder(found.path)
        check_capability_name(found.name, found.kind)
    except (ForedeckError, OSError) as error:
        problem = ForedeckError.of(error).message
    where = {"runtime": found.origin, "path": shown(found.path), "version": about.get("version", "")}
    return Candidate(
        id=f"{found.origin}:{found.kind}/{found.name}",
        kind=found.kind,
        name=found.name,
        description=about.get("description", ""),
        source=found.source,
        elsewhere=Elsewhere(kind=found.kind, name=found.name, **where),
        imported=imported,
        conflict=bool(namesakes) and not imported and not problem,
        problem=problem,
    )


def what_it_runs(server: McpServer) -> str:
    """Less its secrets."""
    if server.transport != "stdio":
        return shown_url(server.url)
    return shlex.join([server.command, *shown_args(server.args)])


def _roots(origin: str, folders: Folders, env: Mapping[str, str]) -> list[str]:
    if origin in RUNTIMES:
        return skill_folders(origin, env)
    sources = Sources(folders).external() if origin == "external" else [Sources(folders).market()]
    return [source.path for source in sources if source.enabled]


def _folders_in(folder: str) -> list[str]:
    try:
        with os.scandir(folder) as entries:
            return sorted(e.path for e in entries if e.name not in _NEVER_SKILLS and os.path.isdir(e.path))
    except OSError:
        return []


def _servers(runtime: str, env: Mapping[str, str]) -> Iterator[Found]:
    """A file that cannot be read counts as one server with that problem, so the rest are still listed."""
    home = RUNTIMES[runtime].home
    assert home
    path = home.places(env).servers
    try:
        entries = read_entries(path, home.servers_key)
    except (ForedeckError, OSError) as error:
        yield Found(runtime, "mcp", os.path.basename(path), path, partial(_fail, error))
        return
    for name, entry in entries.items():
        yield Found(runtime, "mcp", name, path, partial(to_server, name, entry, home.dialect))


def _fail(error: Exception) -> Content:
    raise error
