"""The Active Context is a file of the user's, so these run in the caller."""

import os

from ..commands.context import ActiveContext, ShowContext, UseContext
from ..config import selectors
from ..config.context import ContextFile, project
from ..config.settings import SettingsFile
from ..errors import Code, ForedeckError
from .dispatch import Here, in_caller


@in_caller.of(ShowContext)
async def show(request: ShowContext, here: Here) -> ActiveContext:
    contexts, folder = ContextFile(here.folders), here.caller.path(".")
    context = contexts.of(here.caller).changed(request.model_dump(exclude_none=True))
    defaults = {
        "agent": context.agent or SettingsFile(here.folders).read().default_agent,
        "workspace": here.caller.path(context.folder),
        "cwd": here.caller.path(context.cwd or "."),
    }
    return ActiveContext(
        project=project(folder), file=contexts.path, saved=contexts.at(folder), effective=context.changed(defaults)
    )


@in_caller.of(UseContext)
async def use(request: UseContext, here: Here) -> ActiveContext:
    from ..runtimes.launch import anchor

    changes = selectors.pairs(request.selector) | request.model_dump(exclude={"selector", "clear"}, exclude_none=True)
    if not (changes or request.clear):
        hint = "Give --agent, --workspace, --session, --cwd, --selector or --clear."
        raise ForedeckError(Code.MISSING_INPUT, hint, hint=hint, suggested_command="foredeck context use --help")
    # What is saved is used from anywhere in the project, so nothing in it may be relative.
    for key in ("workspace", "cwd"):
        if changes.get(key):
            changes[key] = here.caller.path(changes[key])
            if not os.path.isdir(changes[key]):
                raise ForedeckError(Code.VALIDATION, f"{changes[key]} is not a folder.", field=key)
    contexts, folder = ContextFile(here.folders), here.caller.path(".")
    if changes.get("agent"):
        changes["agent"] = anchor(changes["agent"], folder)
    if request.clear:
        contexts.clear(folder)
    contexts.update(folder, **changes)
    return await show(ShowContext(), here)
