"""Making and changing a named agent, and filling the library that it draws on."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import groupby

from ....backend.commands.agents import CloneAgent, EditAgent, RenameAgent, ShowAgent
from ....backend.commands.library import Bootstrap, Discover, ImportCapability, ListCapabilities
from ....backend.commands.providers import ListProviders
from ....backend.errors import Code, ForedeckError
from ....backend.model.agents import Agent
from ....backend.model.library import Candidate, Imported, Kind
from ....backend.model.proposals import FormField
from ....backend.model.providers import Provider
from ....backend.model.sessions import Choice
from ....widgets.agents.forms import InstructionsDialog, agent_form
from ....widgets.dialogs.form import FormDialog, Values
from ....widgets.dialogs.ticklist import TickDialog
from ....widgets.drawing.layout import lines
from ..creating import usable_runtimes
from ..desk import Desk
from ..editor import edit_file, in_editor

_KINDS: dict[Kind, str] = {"skill": "Skills", "mcp": "MCP servers"}


async def add(desk: Desk, runtime: str | None = None) -> str | None:
    runtimes = await usable_runtimes(desk)
    ticked = [runtime] if runtime else [one.id for one in runtimes if one.available][:1]
    form = agent_form(None, runtimes, await _providers(desk), desk.backend.call, ticked)
    values = await desk.dialogs.ask("Add an agent", form)
    return str(values["name"]).strip() if values else None


async def edit(desk: Desk, name: str) -> None:
    """A file that cannot be read has no form, so it is opened in $EDITOR if it is on this machine."""
    try:
        agent = await _read(desk, name)
    except ForedeckError as error:
        if error.code != Code.CONFIG_INVALID or "path" not in error.details or desk.window.opening.host:
            raise
        await edit_file(desk, error.details["path"])
        await _read(desk, name)  # It says what is still wrong.
        return
    form = agent_form(agent, await usable_runtimes(desk), await _providers(desk), desk.backend.call)
    await desk.dialogs.ask(f"Edit {name}", form)


async def toggle(desk: Desk, name: str) -> None:
    was_on = (await _read(desk, name)).enabled
    await desk.call(EditAgent(name=name, enable=not was_on, disable=was_on))


async def write_instructions(desk: Desk, name: str) -> None:
    """What was written comes back in the editor whenever it could not be saved."""
    had, part = (await _read(desk, name)).instructions, "system"
    if had.inline:
        parts = [Choice(id=id, name=id, description=getattr(had, id)[:200]) for id in ("system", "inline")]
        if not (part := await desk.dialogs.choose("Which instructions?", parts)):
            return
    title = f"Instructions of {name}"
    text = saved = getattr(had, part)
    while written := await desk.dialogs.ask(title, InstructionsDialog(title, text, saved)):
        try:
            text = written.text
            if (text := text if written.is_done else await in_editor(desk, text, "text")) == saved:
                return
            question = f"The instructions of {name} were changed elsewhere meanwhile. Replace them with yours?"
            if getattr((await _read(desk, name)).instructions, part) == saved or await desk.dialogs.confirm(question):
                await desk.call(EditAgent.model_validate({"name": name, part: text}))
                return
        except ForedeckError as error:
            desk.complain(error)


async def equip(desk: Desk, name: str, kind: Kind) -> None:
    held = (await desk.call(ListCapabilities(kind=[kind]))).items
    references = [one.id for one in (await _read(desk, name)).references if one.kind == kind]
    if not (held or references):
        await import_from_runtimes(desk, kind)
        if not (held := (await desk.call(ListCapabilities(kind=[kind]))).items):
            return
    ids = {one.name: one.id for one in held} | {one.id: one.id for one in held}
    had = [ids.get(reference, reference) for reference in references]
    choices = [Choice(id=id, name=id, description="✗ Not in the library") for id in had if id not in ids]
    choices += (Choice(id=c.id, name=c.name, description="(off) " * (not c.enabled) + c.description) for c in held)
    title, ticked, palette = f"{_KINDS[kind]} of {name}", had, desk.window.palette
    while (ticked := await desk.dialogs.ask(title, TickDialog(title, palette, choices, ticked))) is not None:
        try:
            if ticked != had:
                await desk.call(EditAgent.model_validate({"name": name, kind: ticked}))
            return
        except ForedeckError as error:
            desk.complain(error)


async def name_anew(desk: Desk, name: str, *, copy: bool) -> str | None:
    async def submit(values: Values) -> None:
        if (new := str(values["name"]).strip()) != name or copy:
            await desk.backend.call(CloneAgent(source=name, name=new) if copy else RenameAgent(old=name, name=new))

    title = f"{'Clone' if copy else 'Rename'} {name}"
    field = FormField(id="name", title="New name", type="string", required=True, default=name + "-copy" * copy)
    values = await desk.dialogs.ask(title, FormDialog(title, [field], submit=submit))
    return str(values["name"]).strip() if values else None


async def import_from_runtimes(desk: Desk, kind: Kind | None = None) -> None:
    desk.window.notify("Looking in your runtimes' folders…")
    found = (await desk.call(Discover(kind=[kind] if kind else []))).items
    desk.frame.key_bar.say("")
    fresh = {str(at): one for at, one in enumerate(found) if one.elsewhere and not (one.imported or one.problem)}
    faults = [f"✗ {one.problem}" for one in found if one.problem]
    if not fresh:
        how = "`/capability import --path FOLDER` takes a skill, and `/mcp create` a server."
        said = [f"Your runtimes have nothing new. {how}", *faults[:3]]
        raise ForedeckError(Code.CAPABILITY_NOT_FOUND, "\n".join(said))
    choices = [Choice(id=id, name=one.name, description=_about(one)) for id, one in fresh.items()]
    title, new = "Import into the library", [id for id, one in fresh.items() if not one.conflict]
    if ticked := await desk.dialogs.ask(title, TickDialog(title, desk.window.palette, choices)):
        left = {_place(fresh[id]) for id in set(new) - set(ticked)}
        count, skipped = await _import([fresh[id] for id in ticked], left, desk)
        if skipped:
            await desk.dialogs.read(title, lines([f"Imported {count:,}.", *skipped]))
        else:
            desk.window.notify(f"Imported {count:,} into the library.")


async def _import(chosen: Sequence[Candidate], partly: set[tuple[str, Kind]], desk: Desk) -> tuple[int, list[str]]:
    """All that is new in one place goes in one call, unless the place is in `partly`."""
    imported, skipped, singly = list[Imported](), list[str](), list[Candidate]()

    async def take(one: Candidate) -> None:
        try:
            imported.append(await desk.call(ImportCapability(name=one.name, runtime=_place(one)[0], kind=one.kind)))
        except ForedeckError as error:
            skipped.append(f"Skipped {one.name}: {error.message}")

    for (runtime, kind), grouped in groupby(sorted(chosen, key=_place), _place):
        group = list(grouped)
        together = {one.name for one in group if not one.conflict and (runtime, kind) not in partly}
        singly += (one for one in group if one.name not in together)
        if together:
            desk.window.notify(f"Importing from {runtime}…")
            imported += (done := await desk.call(Bootstrap(runtime=runtime, kind=[kind]))).imported
            skipped += (f"Skipped {one.name}: {one.reason}" for one in done.skipped if one.name in together)
    await desk.underway.counted("Importing", singly, take)
    return sum(one.created or one.replaced for one in imported), skipped


def _place(one: Candidate) -> tuple[str, Kind]:
    return one.elsewhere.runtime if one.elsewhere else "", one.kind


def _about(one: Candidate) -> str:
    what = f"{'skill' if one.kind == 'skill' else 'server'} of {_place(one)[0]}"
    return " · ".join(filter(None, (what, "! differs from the library's" * one.conflict, one.description)))


async def _read(desk: Desk, name: str) -> Agent:
    return (await desk.backend.call(ShowAgent(name=name))).agent


async def _providers(desk: Desk) -> list[Provider]:
    with suppress(ForedeckError):  # An agent needs none.
        return (await desk.backend.call(ListProviders())).items
    return []
