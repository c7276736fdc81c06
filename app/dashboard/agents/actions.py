"""What each key of the Agents tab does. It is imported at the first key, so that the tab opens without it."""

from collections.abc import Awaitable, Callable
from functools import partial

from ....backend.commands.acp_registry import InstallRuntime, UninstallRuntime, UpdateRuntimes
from ....backend.commands.agents import DeleteAgent
from ..desk import Desk
from ..palette import carry_out
from . import editing, using


async def act(desk: Desk, action: str, key: str, go_to: Callable[[str], None]) -> None:
    """`key` is the id of the row. `go_to` is given the name of an agent that has just got it."""
    naming: dict[str, Callable[[], Awaitable[str | None]]] = {
        "add": partial(editing.add, desk),
        "add_on": partial(editing.add, desk, key),
        "clone": partial(editing.name_anew, desk, key, copy=True),
        "rename": partial(editing.name_anew, desk, key, copy=False),
        "package": partial(using.install_package, desk),
    }
    others: dict[str, Callable[[], Awaitable[object]]] = {
        "open": partial(using.start, desk, key),
        "new": partial(using.start_by_form, desk, key),
        "use": partial(using.use, desk, key),
        "log_in": partial(using.log_in, desk, key),
        "drift": partial(using.settle_drift, desk, key),
        "launch": partial(using.launch, desk, key),
        "export": partial(using.export, desk, key),
        "edit": partial(editing.edit, desk, key),
        "toggle": partial(editing.toggle, desk, key),
        "instructions": partial(editing.write_instructions, desk, key),
        "skills": partial(editing.equip, desk, key, "skill"),
        "servers": partial(editing.equip, desk, key, "mcp"),
        "import": partial(editing.import_from_runtimes, desk),
        "delete": lambda: carry_out(desk, DeleteAgent(name=key)),
        "install": lambda: carry_out(desk, InstallRuntime(id=key)),
        "update": lambda: carry_out(desk, UpdateRuntimes(id=key)),
        "update_all": lambda: carry_out(desk, UpdateRuntimes()),
        "uninstall": lambda: carry_out(desk, UninstallRuntime(id=key)),
    }
    if action in others:
        await others[action]()
    elif name := await naming[action]():
        go_to(name)
        if action in ("add", "add_on"):
            await editing.write_instructions(desk, name)
